# Many runs, many threads and sudden deaths leave no hang, leak, stale mount or stray process.
# shellcheck disable=SC2016,SC2154 # Inner shells expand their own words, and setup sets $mark.
load helpers
load stress

@test "32 runs at once each see their own machine" {
	local pids=() pid
	for i in {1..32}; do
		"${mark[@]}" timeout -s KILL 120 pmufs run m.ini --set "machine:cores=$i" -- \
			perf stat -a -x, -o "count-$i" -e cpu/cpu-cycles/ true 3>&- &
		pids+=($!)
	done
	for pid in "${pids[@]}"; do wait "$pid"; done
	for i in {1..32}; do grep -q "^${i}000,,cpu/cpu-cycles/" "count-$i"; done
	assert_nothing_left
}

@test "64 threads open, read and close under a signal storm, and pmufs keeps few descriptors" {
	run -0 "${mark[@]}" timeout -s KILL 120 sh -c \
		'exec pmufs run m.ini -- sh -c "storm && ls /proc/$$/fd | wc -l"'
	assert_line --regexp '^6400 rounds, [0-9]{2,} signals$'
	[ "${lines[-1]}" -lt 300 ]
	assert_nothing_left
}

@test "the storm passes without FUSE, and under a low limit on descriptors" {
	run -0 "${mark[@]}" timeout -s KILL 120 prlimit --nofile=1024 pmufs run --no-fuse m.ini -- storm
	assert_line --regexp '^6400 rounds'
	assert_nothing_left
}

@test "SIGKILL of the command at any moment ends the run with its status" {
	for _ in {1..15}; do
		run -137 "${mark[@]}" timeout -k 5 60 pmufs run m.ini -- \
			sh -c '{ sleep "$1"; kill -KILL $$; } & while :; do exec storm; done' - "$((RANDOM % 30))e-3"
	done
	assert_nothing_left
}

@test "SIGKILL of run at any moment takes the command along" {
	for option in --cache --no-fuse --unprivileged; do
		for program in storm 'sleep 600'; do
			for _ in {1..5}; do
				read -ra words <<<"$program"
				"${mark[@]}" pmufs run "$option" m.ini -- "${words[@]}" &>/dev/null 3>&- &
				pause_at_random
				kill -KILL $!
				wait $! || true
			done
		done
	done
	assert_nothing_left
}

@test "SIGKILL of a mount's server at any moment frees its readers and its mount point" {
	[ -w /dev/fuse ] || skip "no access to /dev/fuse"
	for _ in {1..15}; do
		"${mark[@]}" pmufs mount -f skylake-sp mnt 3>&- &
		server=$!
		"${mark[@]}" timeout 60 sh -c 'sleep 0.01; ls -lR mnt' &>/dev/null 3>&- &
		pause_at_random
		kill -KILL "$server"
		wait "$server" $! || [ $? != 124 ]
		assert_nothing_left
	done
}

@test "a daemon that was killed leaves a mount point that can be used again" {
	[ -w /dev/fuse ] || skip "no access to /dev/fuse"
	for _ in {1..5}; do
		"${mark[@]}" pmufs mount m.ini mnt 3>&-
		assert_equal "$(cat mnt/devices/cpu/type)" 4
		pause_at_random
		kill -KILL "$(cat mnt/.pmufs/pid)"
		assert_nothing_left
	done
}
