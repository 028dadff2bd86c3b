# The exported tree, as other tools read it, and what an export never does.
load helpers

write_machine() {
	printf '%s\n' '[machine]' 'sockets = 2' 'nodes = 4' 'cores = 6' 'threads = 2' "$@" >m.ini
}

# hwloc_count ROOT TYPE, without asking the host's CPU.
hwloc_count() {
	HWLOC_FSROOT=$PWD/$1 HWLOC_COMPONENTS=-x86 hwloc-calc --number-of "$2" all
}

@test "lscpu reads the sockets, cores, nodes and caches" {
	write_machine 'cpuid = GenuineIntel-6-55-4'
	pmufs export --root m.ini root
	run -0 lscpu --sysroot root
	assert_line --regexp '^CPU\(s\): +24$'
	assert_line --regexp 'Socket\(s\): +2$'
	assert_line --regexp 'Core\(s\) per socket: +6$'
	assert_line --regexp 'Thread\(s\) per core: +2$'
	assert_line --regexp 'Model: +85$'
	assert_line --regexp 'NUMA node3 CPU\(s\): +9-11,21-23$'
	assert_line --regexp 'L3.*: +32 MiB \(2 instances\)$'
}

@test "hwloc finds the same shape, without the offline CPU" {
	write_machine 'offline = 23'
	pmufs export --root m.ini root
	for pair in package=2 numanode=4 core=12 pu=23 l2cache=12 l3cache=2; do
		run -0 hwloc_count root "${pair%=*}"
		assert_output "${pair#*=}"
	done
}

@test "hwloc and lscpu agree on every bundled machine, without a complaint" {
	for name in $(machines); do
		pmufs export --root "$name" "root-$name"
		run -0 hwloc_count "root-$name" pu
		assert_output "$(lscpu --sysroot "root-$name" --online --parse=cpu | grep -vc '^#')"
	done
}

@test "perf finds PMUs that live in the nodes' directories" {
	pmufs export wire-speed tree
	SYSFS_PATH=tree run -0 perf list pmu
	assert_line --partial mem_ctlr_7/partial_cacheline_write_retried/
	assert_equal "$(readlink tree/bus/event_source/devices/mem_ctlr_7)" \
		../../../devices/system/node/node3/mem_ctlr1
	run -0 find tree -xtype l
	assert_output ""
}

@test "modes are those of sysfs, whatever the umask" {
	(umask 077 && pmufs export skylake-sp tree)
	run -0 stat -c %a tree/devices/cpu{,/type,/rdpmc,/perf_event_mux_interval_ms}
	assert_output $'755\n444\n600\n644'
}

@test "an archive holds the same tree, and the same bytes each time" {
	pmufs export wire-speed tree
	for name in a.tar a.tar.gz b.tar.gz; do
		pmufs export wire-speed "$name"
		mkdir "from-$name"
		tar -C "from-$name" -xf "$name"
		diff -r --no-dereference -x .pmufs-export tree "from-$name"
	done
	cmp a.tar.gz b.tar.gz
}

@test "an export replaces an earlier one whole" {
	write_machine
	for name in tree tree.tar; do
		pmufs export wire-speed "$name"
		pmufs export m.ini "$name"
		pmufs export m.ini "fresh-$name"
		diff -r --no-dereference "$name" "fresh-$name"
	done
}

@test "an export never overwrites what it did not write" {
	write_machine
	mkdir directory
	echo mine | tee directory/notes file >file.tar
	tar -cf real.tar directory
	pmufs export m.ini added
	echo mine >added/devices/notes
	pmufs export m.ini edited
	echo 9 >edited/devices/software/uevent
	before=$(tar -c --sort=name ./* | cksum)
	for name in directory file file.tar real.tar added edited absent/below; do
		run -2 pmufs export m.ini "$name"
		assert_output --partial "$name: "
	done
	assert_equal "$(tar -c --sort=name ./* | cksum)" "$before"
}

@test "a full disk leaves no partial output, and keeps the earlier export" {
	unshare -rm true || skip "no user namespaces"
	write_machine
	mkdir disk
	# shellcheck disable=SC2016
	run -0 unshare -rm bash -ec '
		mount -t tmpfs -o size=4m none disk
		pmufs export m.ini --set machine:cores=2 --set machine:threads=1 disk/old
		cp -a disk/old copy
		head -c 5M /dev/zero >disk/filler || truncate -s -8K disk/filler
		for name in new old new.tar new.tar.gz; do
			pmufs export skylake-sp "disk/$name" || echo "status $?"
		done
		diff -r --no-dereference copy disk/old
		ls -A disk | xargs'
	assert_equal "$(grep -c '^pmufs: .*No space left on device' <<<"$output")" 4
	assert_equal "$(grep -c '^status 2$' <<<"$output")" 4
	assert_line "filler old"
}

@test "a full standard output is an error" {
	run -2 sh -c 'pmufs list >/dev/full'
	assert_output --partial "can't write to standard output"
}

@test "an export that was killed at any step does not stop the next" {
	printf '[machine]\ncores = 1\n' >small.ini
	pmufs export small.ini fresh
	pmufs export small.ini out
	# strace kills pmufs while it writes the tree, moves the old one out, moves the new one in,
	# and removes the old one.
	renames='?rename,?renameat,renameat2'
	for step in symlinkat:when=2 "$renames:when=3" "$renames:when=7" '?unlink,unlinkat:when=5'; do
		run -137 strace -o /dev/null -e "inject=$step:signal=KILL" pmufs export small.ini out
		pmufs export small.ini out
		run -0 diff -r --no-dereference fresh out
	done
}

@test "two exports never write one directory at once" {
	mkdir out
	run -2 flock out pmufs export no-pmu out
	assert_output --partial 'out: another export is writing it'
}

@test "an export of an archive that was killed leaves no file" {
	mkdir out
	run -137 strace -o /dev/null -e inject=write:when=2:signal=KILL pmufs export no-pmu out/tree.tar
	assert_equal "$(ls -A out)" ''
}
