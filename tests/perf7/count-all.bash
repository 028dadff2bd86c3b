#!/bin/bash
# Run under `pmufs run`: has $PERF7 list and count every event that a PMU has a file for.
# Prints a line for each event that perf leaves out or does not count, then both totals.
set -euo pipefail
shopt -s nullglob

# perf calls an event either NAME or PMU/NAME/, and gives its PMU beside that.
"$PERF7" list --json pmu |
	jq -r '.[] | select(.EventName) | "\(.Unit)/\(.EventName | split("/") | .[1] // .[0] | split(",")[0])"' |
	sort -u >listed

declare -A batches=()
: >files
for directory in /sys/bus/event_source/devices/*; do
	cpus=0
	for file in "$directory"/cpu{s,mask}; do
		if [[ -e $file ]]; then cpus=$(<"$file"); fi
	done
	for file in "$directory"/events/*; do
		[[ $file =~ \.(scale|unit|per-pkg|snapshot)$ ]] && continue
		event=${directory##*/}/${file##*/}
		echo "$event" >>files
		IFS=, read -ra terms <"$file" || true
		for term in "${terms[@]}"; do
			if [[ $term == *'=?' ]]; then event+=,${term%'?'}1; fi
		done
		batches[${cpus%%[,-]*}]+=,$event/
	done
done
sort files | comm -23 - listed | sed 's/^/not listed: /'

for cpu in "${!batches[@]}"; do
	"$PERF7" stat -x ';' --no-aggr -C "$cpu" -e "${batches[$cpu]#,}" --log-fd 1 sleep 0.05 2>>warnings
done | awk -F ';' -v files="$(wc -l <files)" '
	$4 == "" { next }
	$2 ~ /^[0-9]/ { counted++; next }
	{ print $2 ": " $4 }
	END { print files " events, " counted + 0 " counted" }'
