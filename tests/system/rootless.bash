# Running pmufs without privilege.

# Runs pmufs as a user with no privilege and, on most hosts, no /dev/fuse. It gets a copy of the
# program, since such a user may not be let into the build's directory.
rootless() {
	[ "$(id -u)" = 0 ] || { pmufs "$@"; return; }
	local home status=0
	home=$(mktemp -d /tmp/pmufs-test.XXXXXX)
	cp -RL "$PMUFS_BUILD/pmufs" "$PMUFS_SOURCE/profiles" "$home"
	chown -R 65534 "$home"
	(cd "$home" && HOME=$home setpriv --reuid 65534 --regid 65534 --clear-groups ./pmufs "$@") || status=$?
	rm -r "$home"
	return $status
}

need_user_namespaces() {
	[ "$(id -u)" != 0 ] || setpriv --reuid 65534 unshare -Urm true ||
		skip 'the kernel lacks unprivileged user namespaces'
}
