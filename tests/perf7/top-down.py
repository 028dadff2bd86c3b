#!/usr/bin/env python3
"""Run under `pmufs run`: holds perf's top-down tree to its own rules.

Usage: top-down.py PERF GROUP...

Prints each metric of the groups that lies outside 0 to 100% or exceeds its parent, and then
how many metrics there were.
"""

import json
import math
import re
import subprocess
import sys

# The events of one formula are read at slightly different times.
TOLERANCE = 0.2

BUSY_LOOP = "for ((i = 0; i < 10000; i++)); do :; done"


def read_parents(perf: str) -> dict[str, str]:
    """perf puts the children of metric NAME in the group NAME_group."""
    listing = subprocess.check_output([perf, "list", "--json", "metrics"], text=True)
    rows = json.loads(listing, strict=False)
    names = {row["MetricName"] for row in rows}
    parents = {}
    for row in rows:
        parent = row["MetricGroup"].removesuffix("_group")
        if parent in names and parent != row["MetricGroup"]:
            parents[row["MetricName"]] = parent
    return parents


def measure(perf: str, groups: list[str]) -> dict[str, float]:
    command = [perf, "stat", "-x", ";", "--log-fd", "1", "-M", ",".join(groups)]
    report = subprocess.check_output([*command, "bash", "-c", BUSY_LOOP], text=True)
    return {name: float(value) for value, name in re.findall(r";([^;]+);%\w* +(\w+)", report)}


def main() -> None:
    perf, *groups = sys.argv[1:]
    parents = read_parents(perf)
    shares = measure(perf, groups)
    for name, share in sorted(shares.items()):
        parent = parents.get(name, "")
        if not -TOLERANCE <= share <= 100 + TOLERANCE:
            print(f"{name} is {share}%")
        elif share > shares.get(parent, math.inf) + TOLERANCE:
            print(f"{name} is {share}%, but its parent {parent} is {shares[parent]}%")
    print(f"{len(shares)} metrics")


if __name__ == "__main__":
    main()
