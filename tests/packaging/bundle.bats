# The archive of "./dev bundle", in a root that holds nothing else but busybox.
# shellcheck disable=SC2016 # Inner shells expand their own words.
load ../system/helpers

setup_file() {
	export ROOT=$BATS_FILE_TMPDIR/root
	mkdir -p "$ROOT"/{bin,dev,proc,sys,tmp,old,'any place'}
	cp /bin/busybox "$PMUFS_BUILD/tests/probe-static" "$ROOT/bin"
	for applet in $(/bin/busybox --list); do
		[ "$applet" = busybox ] || ln -s busybox "$ROOT/bin/$applet"
	done
	tar -xf "$PMUFS_SOURCE"/build-bundle/pmufs-*.tar.gz --strip-components=1 -C "$ROOT/any place"
	ln -s '/any place/bin/pmufs' "$ROOT/bin"
}

# Runs a script there. It is not chroot, in which Linux refuses user namespaces.
in_bare_root() {
	local as_root=(--map-root-user)
	[ "$(id -u)" != 0 ] || as_root=()
	unshare "${as_root[@]}" --mount sh -ec '
		mount --bind "$ROOT" "$ROOT"
		for directory in dev proc sys; do mount --rbind "/$directory" "$ROOT/$directory"; done
		cd "$ROOT"
		pivot_root . old
		/bin/umount -l /old
		cd /tmp
		exec /bin/env -i PATH=/bin /bin/sh -ec "$1"' - "$1"
}

@test "it finds all its machines, with no library in sight" {
	run -0 in_bare_root 'test ! -e /lib; test ! -e /usr; test ! -e /etc; pmufs list'
	assert_output "$(pmufs list)"
}

@test "a program counts on a machine" {
	for option in '' --no-fuse; do
		run -0 in_bare_root "pmufs run skylake-sp $option --set cpu:count.instructions=12345 -- \
			sh -c 'nproc; probe-static \"open a type=0 config=1 exclude_kernel\" \"read a\"'"
		assert_line 32
		assert_line 'read a: 8 12345'
	done
}

@test "a program's CPUID is the machine's" {
	[ "$(uname -m)" = x86_64 ] || skip "only an x86-64 has the instruction"
	cc -O2 -static -o "$ROOT/bin/vendor" "$PMUFS_SOURCE/tests/data/cpu/vendor.c"
	run -0 in_bare_root 'pmufs run skylake-sp -- vendor; pmufs run zen4 -- vendor'
	assert_output $'GenuineIntel\nAuthenticAMD'
}

@test "it mounts and unmounts, with no fusermount3" {
	run -0 in_bare_root 'mkdir sys; pmufs mount zen4 sys; cat sys/devices/cpu/type
		pmufs unmount sys; rmdir sys'
	assert_output 4
}

@test "it writes and reads archives" {
	run -0 in_bare_root 'pmufs export zen4 tree.tar.gz; pmufs capture tree.tar.gz -o copy.ini
		pmufs encode copy.ini cpu/event=0x1c2/'
	assert_output --partial config=0x1000000c2
}

@test "verify judges a parser" {
	cc -D_GNU_SOURCE -static -o "$ROOT/bin/event-parser" "$PMUFS_SOURCE/tests/tools/event-parser.c"
	run -0 in_bare_root 'pmufs verify wire-speed -- event-parser correct {}'
	run -1 in_bare_root 'pmufs verify wire-speed -- event-parser always-raw {}'
}

@test "it holds the manual, the bats library and its libraries' licences" {
	cd "$ROOT/any place"
	ls share/man/man1/pmufs.1 lib/bats/pmufs/load.bash share/doc/pmufs/LICENSE \
		share/doc/pmufs/libraries/{libc6-dev,libfuse3-dev,libarchive-dev}.txt
}
