#!/usr/bin/env bats
# The host's devices under run. The "host" is made of plain files, in a namespace of the test's own.
# shellcheck disable=SC2016 # Inner shells expand their own words.
load helpers

# Runs a script on the machine, on a host with three PCI devices, MSRs, /dev/mem and RAPL.
on_staged_host() {
	cat >stage <<-'END'
		mkdir -p dev/cpu/0
		echo real | tee dev/cpu/0/msr dev/mem dev/port >dev/msr0
		for name in null fuse; do
			touch dev/$name
			mount --bind /dev/$name dev/$name
		done
		mount --rbind dev /dev
		for directory in devices class bus; do mount -t tmpfs tmpfs /sys/$directory; done
		mkdir -p /sys/bus/event_source /sys/bus/pci/devices /sys/class/powercap/intel-rapl:9
		for device in 01.0:-1 02.0:1 03.0:5; do
			path=devices/pci0000:00/0000:00:${device%:*}
			mkdir -p /sys/$path
			echo "${device#*:}" >/sys/$path/numa_node
			echo 99 | tee /sys/$path/local_cpulist /sys/$path/local_cpus >/sys/$path/config
			ln -s ../../../$path /sys/bus/pci/devices
		done
		exec pmufs run "$@"
	END
	printf '[machine]\nsockets = 2\ncores = 4\nthreads = 1\n' >box.ini
	unshare -Urm sh -e stage box.ini "${@:2}" -- sh -c "$1"
}

@test "the host's PCI devices name the machine's CPUs and nodes" {
	for option in --tree-only --no-fuse; do
		run -0 on_staged_host 'for device in /sys/bus/pci/devices/*; do
			echo $(cd $device && cat numa_node local_cpulist local_cpus)
		done' $option
		assert_output $'-1 0-7 ff\n1 4-7 f0\n0 0-3 0f'
	done
}

@test "a profile's own word on a PCI device stands" {
	run -0 on_staged_host 'cat /sys/bus/pci/devices/0000:00:01.0/local_cpulist' \
		--set 'sys:devices/pci0000:00/0000:00:01.0/local_cpulist=3'
	assert_output 3
}

@test "PCI config space can be read but not written" {
	run -0 on_staged_host 'config=/sys/bus/pci/devices/0000:00:01.0/config; echo 0 >$config; cat $config'
	assert_line --partial 'Read-only file system'
	assert_line 99
}

@test "the host's MSRs, memory, ports and power limits are out of reach" {
	run -0 on_staged_host 'for file in /dev/cpu/0/msr /dev/msr0 /dev/mem /dev/port; do
			cat $file; echo written >$file
		done 2>/dev/null
		ls /sys/class/powercap'
	assert_output ''
	assert_equal "$(cat dev/cpu/0/msr dev/{msr0,mem,port} | sort -u)" real
}

@test "no program can get CAP_SYS_RAWIO, which a device made later would need" {
	run -0 pmufs run no-pmu -- setpriv -dd
	assert_line --regexp '^Capability bounding set: .*sys_ptrace'
	refute_output --partial sys_rawio
}

@test "hwloc finds nothing invalid in the real host's devices" {
	run -0 pmufs run zen4 -- lstopo-no-graphics
	refute_output --partial 'invalid information'
	assert_line --partial 'PU L#31'
}
