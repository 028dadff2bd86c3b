"""perf stands for the tool under test."""

import json
import os
import subprocess
from pathlib import Path

import pytest


def pmufs(*arguments: object) -> str:
    return subprocess.check_output(["pmufs", *map(str, arguments)], text=True)


@pytest.fixture(params=["skylake-sp", "zen4", "neoverse-n1"])
def sysfs(request: pytest.FixtureRequest, tmp_path: Path) -> Path:
    pmufs("export", request.param, tmp_path / "sys")
    return tmp_path / "sys"


def test_lists_the_machines_events(sysfs: Path) -> None:
    environment = {**os.environ, "SYSFS_PATH": str(sysfs)}
    listed = subprocess.check_output(["perf", "list", "--raw-dump", "pmu"], env=environment, text=True)
    events = [path.name for path in sysfs.glob("bus/event_source/devices/*/events/*") if not path.suffix]
    assert events
    assert [event for event in events if event not in listed] == []


def test_opens_the_right_config(tmp_path: Path) -> None:
    trace = tmp_path / "trace.jsonl"
    pmufs("run", "zen4", "--trace", trace, "--", "perf", "stat", "-e", "cpu/event=0x1c0/", "true")
    calls = [json.loads(line) for line in trace.read_text().splitlines()]
    # AMD keeps the top bits of an event's number in bits 32 to 35.
    assert {call["attr"]["config"] for call in calls if call["pmu"] == "cpu"} == {"0x1000000c0"}
