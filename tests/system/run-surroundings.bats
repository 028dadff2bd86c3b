#!/usr/bin/env bats
# What a program under run keeps of its surroundings, and what it must not reach of the host's.
# shellcheck disable=SC2016,SC2154 # Inner shells expand their own words, and bats sets $stderr.
load helpers
load rootless

@test "relative paths show the machine when the working directory is in /sys" {
	for option in '' --no-fuse; do
		cd /sys/devices/system/cpu
		run -0 pmufs run zen4 $option -- cat online
		assert_output 0-31
		cd /sys/bus/event_source/devices/software
		run -0 pmufs run zen4 $option -- cat ../amd_l3/format/event
		assert_output config:0-7
	done
}

@test "a working directory that the machine lacks is refused by name" {
	printf '[sys]\ndevices/system/cpu/cpu0/topology = !remove\n' >flat.ini
	cd /sys/devices/system/cpu/cpu0/topology
	run -125 pmufs run "$BATS_TEST_TMPDIR/flat.ini" -- true
	assert_output --partial 'the machine has no /sys/devices/system/cpu/cpu0/topology'
}

@test "any other working directory stays, even one that was removed" {
	run -0 pmufs run no-pmu -- pwd -P
	assert_output "$(pwd -P)"
	mkdir gone && cd gone && rmdir ../gone
	run -0 pmufs run no-pmu -- stat -c %i .
	assert_output "$(stat -c %i .)"
}

@test "a profile's link that would lead to the host's files is left out" {
	cat >links.ini <<-'END'
		[sys]
		devices/system/cpu/cpu1/online = !link ../../../virtual/net/lo/mtu
		devices/system/cpu/cpu2 = !link ../../virtual/net/lo
		devices/system/cpu/cpu3/device = !link ../../../virtual/net/lo
		devices/system/cpu/cpu3/online = !link device/mtu
		devices/virtual/net/lo/mtu = 1
		devices/system/cpu/first = !link cpu0
		[machine]
		cores = 4
	END
	for option in '' --no-fuse; do
		run -0 --separate-stderr pmufs run links.ini $option -- sh -c '
			cd /sys/devices/system/cpu
			for file in cpu1/online cpu2/mtu cpu3/online first/online; do
				[ ! -e $file ] || echo $file
			done'
		assert_output first/online
		assert_regex "$stderr" 'the link /sys/devices/system/cpu/cpu1/online is left out'
	done
}

@test "a run inside a run has the inner machine's identity, and still the user's" {
	show=(sh -c 'echo $PERF_CPUID ${LIBPFM_FORCE_PMU-unset}')
	for inner in alder-lake no-pmu; do
		run -0 pmufs run skylake-sp -- pmufs run $inner --tree-only -- "${show[@]}"
		assert_output "$(pmufs run $inner --tree-only -- "${show[@]}")"
	done
	run -0 pmufs run skylake-sp -- env PERF_CPUID=mine pmufs run zen4 --tree-only -- printenv PERF_CPUID
	assert_output mine
}

@test "OpenMP's threads sleep instead of spinning when they share the host's CPUs" {
	printf '[machine]\ncores = %d\n' $(($(nproc) + 1)) >larger.ini
	printf '[machine]\ncores = 1\nthreads = 1\n' >single.ini
	# GCC's runtime prints its settings when it is loaded.
	settings=(env OMP_DISPLAY_ENV=verbose LD_PRELOAD=libgomp.so.1 true)
	run -0 pmufs run larger.ini -- "${settings[@]}"
	assert_line --partial "GOMP_SPINCOUNT = '0'"
	run -0 pmufs run single.ini -- "${settings[@]}"
	assert_line --regexp "GOMP_SPINCOUNT = '[1-9]"
	OMP_WAIT_POLICY=active run -0 pmufs run larger.ini -- "${settings[@]}"
	assert_line --partial "OMP_WAIT_POLICY = 'ACTIVE'"
}

@test "a container's own /proc and /sys can be mounted, with root or without" {
	need_user_namespaces
	container=(unshare -Urpfn --mount-proc sh -ec 'mount -t sysfs sysfs /sys; ls /sys/class/net; echo $$')
	for runner in pmufs rootless; do
		run -0 $runner run zen4 -- "${container[@]}"
		assert_line lo
		assert_line 1
	done
}

@test "the mount table shows each of the host's mounts once" {
	others='$2 !~ "^/(sys|proc)/" { print $2, $3 }'
	run -0 pmufs run zen4 -- awk "$others" /proc/self/mounts
	assert_equal "$(grep -E ' (proc|sysfs)$|^/ ' <<<"$output" | sort)" \
		"$(awk "$others" /proc/self/mounts | grep -E ' (proc|sysfs)$|^/ ' | sort)"
}

@test "a closed standard stream stays closed, and its messages stay out of the trace" {
	pmufs run no-pmu --explain --trace trace.json -- sh -c '
		for fd in 0 1 2; do [ ! -e /proc/$$/fd/$fd ] || touch open; done
		perf stat -e cycles true 2>/dev/null' <&- >&- 2>&-
	[ ! -e open ]
	run -0 jq -r .result trace.json
	assert_line ENOENT
}
