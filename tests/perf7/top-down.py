#!/usr/bin/env python3
"""Run under `pmufs run`: holds perf's top-down tree to its own rules.

Usage: top-down.py PERF GROUP...

Prints each metric of the groups that has no value, lies outside 0 to 100% or exceeds its
parent, and then how many metrics there were.
"""

import json
import math
import os
import re
import subprocess
import sys

# The events of one formula are read at slightly different times.
TOLERANCE = 0.2

BUSY_LOOP = "for ((i = 0; i < 50000; i++)); do :; done"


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
    """The task has perf enable the events, or perf 7.3 would leave duration_time at 0."""
    command_in, command_out = os.pipe()
    answer_in, answer_out = os.pipe()
    control = ["--delay=-1", f"--control=fd:{command_in},{answer_out}"]
    task = f"echo enable >&{command_out}; read -r <&{answer_in}; {BUSY_LOOP}"
    report = subprocess.check_output(
        [perf, "stat", *control, "-x;", "--log-fd=1", "-M", ",".join(groups), "bash", "-c", task],
        pass_fds=(command_in, command_out, answer_in, answer_out),
        text=True,
    )
    rows = re.findall(r";([^;]*);%\w* +(\w+)", report)
    return {name: float(value or "nan") for value, name in rows}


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
