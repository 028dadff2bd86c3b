# Waiting for what another process brings about.

wait_until() {
	local _
	for _ in {1..600}; do
		! "$@" || return 0
		sleep 0.05
	done
	echo "still false: $*" >&2
	return 1
}

# A zombie counts as gone: reaping an orphan is up to init.
is_gone() {
	! grep -qs '^State:.[^Z]' "/proc/$1/status"
}

is_not_mounted() {
	! grep -qF " $1 " /proc/self/mounts
}
