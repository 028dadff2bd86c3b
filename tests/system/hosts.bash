# Hosts that offer less than this one, and what a test needs of this one.

# without_fuse COMMAND...: /dev/fuse is hidden, so that stand-ins are sockets.
without_fuse() {
	local user=()
	[ "$(id -u)" = 0 ] || user=(--map-root-user)
	# shellcheck disable=SC2016
	unshare "${user[@]}" --mount sh -c '[ ! -e /dev/fuse ] || mount --bind /dev/null /dev/fuse; exec "$@"' - "$@"
}

needs_fuse() {
	[ -w /dev/fuse ] || skip "/dev/fuse can't be opened"
}

# pmufs fills a ring of its own only through a FUSE file that is both read directly and mapped.
needs_rings() {
	needs_fuse
	printf '%s\n' 6.6 "$(uname -r)" | sort -CV || skip "the kernel lacks FUSE_DIRECT_IO_ALLOW_MMAP"
}

needs_root() {
	[ "$(id -u)" = 0 ] || skip "the kernel lacks $1 for this user"
}
