# A program keeps its files and its calls, however busy it is and whenever pmufs dies.
# shellcheck disable=SC2016,SC2154 # An inner shell expands its own words, and setup sets $mark.
load helpers
load stress
load waiting

# An event's descriptor is a FUSE file, or else a socket. Each test tries both kinds.
# choose_host fuse|no-fuse: sets $pmufs_run to the words that start a program on m.ini.
choose_host() {
	pmufs_run=("${mark[@]}" prlimit --nofile=1024:)
	if [ "$1" = no-fuse ]; then
		pmufs_run+=(unshare --map-root-user --mount
			sh -c 'mount --bind /dev/null /dev/fuse && exec "$@"' -)
	fi
	pmufs_run+=(pmufs run m.ini --)
}

# Starts it in the background, and leaves pmufs's id in $pmufs.
start_bystander() {
	: >progress
	"${pmufs_run[@]}" bystander forever >progress 2>>errors 3>&- &
	pmufs=$!
}

# A child of pmufs ends the program. Stopping it draws that moment out.
kill_pmufs_long_before_the_program() {
	local children
	mapfile -t children < <(pgrep -P "$pmufs")
	kill -STOP "${children[@]}"
	kill -KILL "$pmufs"
	sleep 0.3
	kill -CONT "${children[@]}" || true
	wait "$pmufs" || assert_equal $? 137
}

assert_no_harm() {
	assert_nothing_left
	run grep -v '^pmufs: ' errors
	assert_output ''
}

@test "threads that use files, open events and fork under signals come to no harm" {
	for host in fuse no-fuse; do
		choose_host $host
		run -0 timeout -s KILL 300 "${pmufs_run[@]}" bystander 20
		assert_line --regexp '^[0-9]{2,} signals$'
	done
	assert_nothing_left
}

@test "they come to no harm when pmufs is killed at random, and nothing is left" {
	for host in fuse no-fuse; do
		choose_host $host
		for turn in {1..10}; do
			start_bystander
			# The other deaths fall into the start.
			((turn % 2)) || wait_until grep -q ready progress
			pause_at_random
			kill -KILL "$pmufs"
			wait "$pmufs" || assert_equal $? 137
			assert_no_harm
		done
	done
}

@test "their ordinary calls work in the time between pmufs's death and their own" {
	for host in fuse no-fuse; do
		choose_host $host
		for _ in {1..3}; do
			start_bystander
			wait_until grep -q ready progress
			pause_at_random
			kill_pmufs_long_before_the_program
			assert_no_harm
		done
	done
}

@test "a program that starts in that time, or makes a trapped call, meets no error" {
	for host in fuse no-fuse; do
		choose_host $host
		: >progress
		"${pmufs_run[@]}" sh -c 'while :; do taskset -p $$; done' >progress 2>>errors 3>&- &
		pmufs=$!
		wait_until grep -q affinity progress
		kill_pmufs_long_before_the_program
		assert_no_harm
	done
}

# many_events KEYS: a script that opens events until none is left, and then reads some of them.
many_events() {
	printf '%s\n' 'limit 10016' 'repeat 10020' "open a $1 exclude_kernel" end
	seq -f 'read %g' 20 5 10015
}

@test "10,000 events fit the program's own limit on descriptors, as in Linux" {
	many_events 'type=1 config=9 disabled' | probe | grep '^open' | uniq -c >linux
	assert_regex "$(xargs <linux)" '^100[0-9]{2} open a: ok [0-9]+ open a: EMFILE$'

	for host in fuse no-fuse; do
		choose_host $host
		many_events 'type=4 config=0x3c' | timeout -s KILL 300 "${pmufs_run[@]}" probe >answers
		assert_equal "$(grep '^open' answers | uniq -c)" "$(cat linux)"
		assert_equal "$(grep -c '^read [0-9]*: 8 1000$' answers)" 2000
	done
	assert_nothing_left
}
