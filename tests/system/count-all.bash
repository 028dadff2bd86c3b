#!/bin/bash
# Run under `pmufs run`: has perf list and count every event of every PMU.
# Prints a line for each event that perf leaves out or does not count, then a total.
set -euo pipefail
shopt -s nullglob

declare -A batches=() listed=()
declare -i total=0

read -ra names <<<"$(perf list --raw-dump pmu)"
for name in "${names[@]}"; do
	name=${name%/}
	listed[${name%%,*}]=yes
done

# Sorts the events of the PMU in directory $1 into one batch for each first CPU.
add_events() {
	local pmu=${1##*/} cpu=0 file event terms term
	for file in "$1"/cpu{s,mask}; do
		if [[ -e $file ]]; then cpu=$(<"$file"); fi
	done
	for file in "$1"/events/*; do
		[[ $file =~ \.(scale|unit|per-pkg|snapshot)$ ]] && continue
		event=$pmu/${file##*/}
		[[ -v listed[$event] ]] || echo "not listed: $event/"
		IFS=, read -ra terms <"$file" || true
		for term in "${terms[@]}"; do
			if [[ $term == *'=?' ]]; then event+=,${term%'?'}1; fi
		done
		batches[${cpu%%[,-]*}]+=,$event/
	done
}

for directory in /sys/bus/event_source/devices/*; do
	add_events "$directory"
done

for cpu in "${!batches[@]}"; do
	perf stat -x ';' -o counts --no-merge -C "$cpu" -e "${batches[$cpu]#,}" sleep 0.05
	while IFS=';' read -r value _ event _; do
		[[ -n $event ]] || continue
		total+=1
		[[ $value == [0-9]* ]] || echo "$value: $event"
	done <counts
done
echo "$total events"
