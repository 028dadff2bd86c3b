#!/usr/bin/env bats
# The files that follow from a profile: powercap, cpufreq, the nodes' memory and /proc/meminfo.
# shellcheck disable=SC2016 # Inner shells expand their own words.
load helpers

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cat >box.ini <<-'END'
		[machine]
		sockets = 2
		cores = 2
		[node 0]
		memory = 4G
		[node 1]
		memory = 2G
		[cpus all]
		cpufreq/cpuinfo_max_freq = 3000000
		[pmu power]
		scope = socket
		format/event = config:0-7
		events/energy-pkg = event=2
		events/energy-pkg.scale = 1e-9
		events/energy-pkg.unit = Joules
		events/energy-ram = event=3
		events/energy-ram.scale = 1e-9
		count.energy-pkg = 40 * task-clock
		count.energy-ram = 10 * task-clock
	END
}

@test "powercap has a zone for each package, with its domains inside" {
	run -0 pmufs run box.ini -- sh -c 'cd /sys/class/powercap; grep . */name'
	assert_output "$(printf 'intel-rapl:%s\n' 0/name:package-0 0:0/name:dram 1/name:package-1 1:0/name:dram | sort)"
}

@test "powercap's energy is that of the power PMU" {
	# The zone is read around perf's count, and the clock around both, so load can't upset this.
	run -0 --separate-stderr pmufs run box.ini -- sh -c '
		zone=/sys/class/powercap/intel-rapl:0/energy_uj
		start=$(date +%s%6N) before=$(cat $zone)
		perf stat -x, -C 0 -o counted -e power/energy-pkg/ sleep 0.3
		echo $(($(cat $zone) - before)) $(($(date +%s%6N) - start))'
	read -r microjoules microseconds <<<"$output"
	counted=$(awk -F, '/Joules/ { printf "%d", $1 * 1000000 }' counted)
	((counted >= 40 * 300000 - 10000 && counted - 10000 <= microjoules))
	((microjoules <= 40 * microseconds))
}

@test "a mount's energy rises too" {
	mkdir sys
	pmufs mount box.ini sys
	before=$(cat sys/class/powercap/intel-rapl:1:0/energy_uj)
	sleep 0.1
	after=$(cat sys/class/powercap/intel-rapl:1:0/energy_uj)
	pmufs unmount sys
	((after - before >= 10 * 100000))
}

@test "a governor can be chosen from those that are offered" {
	run -0 pmufs run box.ini --set 'cpus 1:cpufreq/scaling_governor=schedutil' -- bash -c '
		cd /sys/devices/system/cpu
		cat cpu[01]/cpufreq/scaling_governor cpufreq/policy1/scaling_available_governors
		echo powersave >cpu0/cpufreq/scaling_governor
		echo turbo 2>/dev/null >cpu0/cpufreq/scaling_governor || echo refused
		cat cpu0/cpufreq/scaling_governor'
	assert_output $'performance\nschedutil\nschedutil performance powersave\nrefused\npowersave'
}

@test "numastat, lsmem, perf's header and free all show the nodes' memory" {
	run -0 pmufs run box.ini -- numastat
	assert_line --regexp '^ +node0 +node1$'
	assert_line --regexp '^numa_hit +0 +0$'
	run -0 pmufs run box.ini -- lsmem --noheadings --raw --summary=never --split NODE -o NODE,SIZE
	assert_output $'0 4G\n1 2G'
	pmufs run box.ini -- perf record -q -o perf.data -e task-clock:u true
	run -0 perf report --header-only -I
	assert_line --regexp '^# +0 \[4G\]: 0-1$'
	assert_line --regexp '^# +1 \[2G\]: 2$'
	run -0 pmufs run box.ini -- free -m
	assert_line --regexp '^Mem: +6144 '
}

@test "/proc/meminfo never offers more than the machine or the host has" {
	host=$(awk '/^MemTotal/ { print $2 }' /proc/meminfo)
	for size in 16M:32768 4T:$((8 << 30)); do
		run -0 pmufs run box.ini --set "node 0:memory=${size%:*}" --set "node 1:memory=${size%:*}" -- \
			awk '/^Mem(Total|Available)/ { printf "%s ", $2 }' /proc/meminfo
		read -r total available <<<"$output"
		assert_equal "$total" "${size#*:}"
		((available > 0 && available <= total && available <= host))
	done
}

@test "a profile that gives or removes such files has its way" {
	cat >own.ini <<-'END'
		[machine]
		include = ./box.ini
		[node 0]
		./numastat = mine
		./memory7 = !link ../node0
		[node 1]
		./numastat = !remove
		[sys]
		class/powercap/intel-rapl:0/energy_uj = 5
		devices/system/cpu/cpu0/cpufreq/scaling_governor = !remove
	END
	pmufs export own.ini sys
	cd sys
	run -0 find . -path '*powercap/*' -o -name 'memory*' -o -name numastat -o -path '*cpu0*governor*'
	assert_equal "$(sort <<<"$output")" "$(printf './%s\n' class/powercap/intel-rapl:0{,/energy_uj} \
		devices/system/node/node0/{memory7,numastat})"
	assert_equal "$(cat devices/system/node/node0/numastat)" mine
}
