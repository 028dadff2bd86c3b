#!/usr/bin/env bats
# pmufs capture of real machines, with their own files, lscpu and perf as the judges.
load ../system/helpers

teardown() {
	[[ ! -d mounted ]] || fusermount3 -uqz mounted
}

# Unpacks an archive, and prints the folder that holds its "sys".
unpack() {
	local folder
	folder=$(mktemp -d -p .)
	tar -xf "$1" -C "$folder"
	dirname "$(find "$folder" -maxdepth 2 -name sys)"
}

@test "Broadwell mounts with every PMU file identical, from a few hundred lines" {
	run -0 pmufs capture "$PMUFS_DUMPS/trees/broadwell-ep.tar.gz" -o it.ini
	refute_output --regexp 'warning|skipped|invented|filled in'
	(($(wc -l <it.ini) < 400))
	root=$(unpack "$PMUFS_DUMPS/trees/broadwell-ep.tar.gz")
	mkdir mounted
	pmufs mount it.ini mounted
	assert_equal "$(find mounted/bus/event_source/devices -type l | wc -l)" 34
	for type in "$root"/sys/devices/*/type; do
		pmu=$(dirname "$type")
		diff -r -x subsystem -x autosuspend_delay_ms "$pmu" "mounted/devices/${pmu##*/}"
	done
}

@test "perf counts Broadwell's memory controllers on both sockets" {
	pmufs capture "$PMUFS_DUMPS/trees/broadwell-ep.tar.gz" -o it.ini
	run -0 pmufs run it.ini -- perf stat -a --per-socket -x, -e uncore_imc/cas_count_read/ sleep 0.1
	assert_line --regexp '^S0,[0-9]+,[0-9.]*[1-9][0-9.]*,MiB,'
	assert_line --regexp '^S1,[0-9]+,[0-9.]*[1-9][0-9.]*,MiB,'
}

@test "lscpu sees on each captured machine what it sees in the dump" {
	for dump in "$PMUFS_DUMPS"/topology/* "$PMUFS_DUMPS"/trees/{broadwell-ep,qemu-arm64}.tar.gz; do
		echo "$dump"
		pmufs capture "$dump" -o it.ini
		assert_equal "$(pmufs run it.ini -- lscpu -p)" "$(lscpu -p --sysroot "$(unpack "$dump")")"
	done
}

@test "an arm64 kernel's PMUs come back with their links and modes" {
	pmufs capture "$PMUFS_DUMPS/trees/qemu-arm64.tar.gz" -o it.ini
	pmufs export it.ini copy --root
	root=$(unpack "$PMUFS_DUMPS/trees/qemu-arm64.tar.gz")
	diff -r --no-dereference {"$root",copy}/sys/bus/event_source/devices
	diff -r --no-dereference {"$root",copy}/sys/devices/armv8_pmuv3
	cmp {"$root",copy}/proc/cpuinfo
	grep -x 'like = arm-core' it.ini
}

@test "an archive of many roots is refused, and each of them is captured as it is" {
	archive=$PMUFS_DUMPS/trees/pcp-fakefs.tar.gz
	run -2 pmufs capture "$archive"
	assert_output --partial 'choose with --root'
	tar -xf "$archive"
	for root in ${output##*one of: }; do
		echo "$root"
		pmufs capture "$archive" --root "$root" -o it.ini
		pmufs export it.ini copy
		while read -r file; do
			cmp "$file" "copy${file#"$root"}"
		done < <(find "$root" -type f -path '*/event_source/devices/*')
	done
}

@test "two PMUs of one type are both kept, with a warning" {
	run -0 pmufs capture "$PMUFS_DUMPS/trees/go-perfevent.tar.gz" -o it.ini
	assert_line --partial 'warning: fake has the type of cpu'
	pmufs export it.ini copy
	tar -xf "$PMUFS_DUMPS/trees/go-perfevent.tar.gz"
	diff -r -x power -x subsystem -x uevent -x 'perf_event_mux*' pmufs/fake copy/devices/fake
}

@test "each header's PMUs have its types, and its threads are siblings" {
	for header in "$PMUFS_DUMPS"/headers/*; do
		echo "$header"
		pmufs capture "$header" -o it.ini
		pmufs export it.ini copy
		assert_equal "$(cd copy/bus/event_source/devices && grep . -- */type | sed 's|/type:| = |' | sort)" \
			"$(sed -n 's/^# pmu mappings: //p' "$header" | sed 's/, /\n/g' | grep -vE '^(tool|hwmon_)' | sort)"
		assert_equal "$(sort -u copy/devices/system/cpu/cpu*/topology/thread_siblings_list)" \
			"$(sed -n 's/^# sibling threads *: //p' "$header" | sort)"
	done
}

@test "the pastes give their fields and events" {
	pmufs capture "$PMUFS_DUMPS"/pastes/* -o it.ini
	run -0 pmufs encode it.ini cpu_core/event=0xc4,umask=0x180/
	assert_output --partial 'config=0x100000080c4 '
	grep -x 'events/gt-c6-residency.unit = ms' it.ini
}
