"""Asks pmufs the questions whose answers are recorded, and reports where it differs."""

import os
import subprocess
import tempfile
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from answers import Answers, GridOutput, parse_output, read_recording, recording_path
from common import SOURCE, OracleError, usable_cpus
from differences import Difference, compare, find_known, read_known_differences
from dump import write_dump
from spec import Spec, read_spec

BUILD = Path(os.environ.get("PMUFS_BUILD", SOURCE / "build"))
PROFILES = SOURCE / "profiles"
GRID = BUILD / "tests/oracle-grid"
DIRECT_GRID = BUILD / "tests/oracle-grid-direct"
# These make most of the opens and read nothing, so they go straight to pmufs's checks.
DIRECT_GRIDS = ("sweep", "uncore-sweep", "random")


@dataclass(frozen=True)
class ReplayOptions:
    kernels: Sequence[str]
    grids: Sequence[str]
    profile: str | None  # In place of the bundled machine.
    capture: bool
    show_known: bool


@dataclass
class Outcome:
    questions: int
    differences: list[Difference]
    comments: dict[str, str]


def pmufs(*arguments: str | Path) -> str:
    result = subprocess.run([BUILD / "pmufs", *arguments], capture_output=True, text=True)
    if result.returncode != 0:
        raise OracleError(f"pmufs {arguments[0]} failed: {result.stderr.strip()}")
    return result.stdout


def ask_profile(profile: str | Path, spec: Spec, kernel: str, grids: list[str]) -> GridOutput:
    trapped = [grid for grid in grids if grid not in DIRECT_GRIDS]
    direct = [grid for grid in grids if grid in DIRECT_GRIDS]
    run = ["run", str(profile), "--kernel", kernel, "--"]
    text = ""
    if trapped:
        text += pmufs(*run, GRID, *spec.grid_options, *trapped)
    if direct:
        machine = [f"ORACLE_PROFILE={profile}", f"ORACLE_KERNEL={kernel}", f"ORACLE_BUNDLED={PROFILES}"]
        text += pmufs(*run, "env", *machine, DIRECT_GRID, *direct)
    return parse_output(text)


def ask_capture(tree: Answers, spec: Spec, kernel: str, grids: list[str]) -> GridOutput:
    with tempfile.TemporaryDirectory() as name:
        root = Path(name, "root")
        profile = Path(name, "captured.ini")
        write_dump(root, spec, kernel, tree)
        pmufs("capture", root, "-o", profile)
        return ask_profile(profile, spec, kernel, grids)


def ask_pmufs(
    spec: Spec, kernel: str, recorded: dict[str, Answers], grids: list[str], options: ReplayOptions
) -> GridOutput:
    if options.profile:
        return ask_profile(options.profile, spec, kernel, grids)
    if not options.capture and (PROFILES / f"{spec.name}.ini").exists():
        return ask_profile(spec.name, spec, kernel, grids)
    if "tree" not in recorded:
        raise OracleError(f"{spec.name} has no recorded tree on Linux {kernel} to capture")
    return ask_capture(recorded["tree"], spec, kernel, grids)


def replay_machine(machine: str, options: ReplayOptions) -> list[Outcome]:
    spec = read_spec(machine)
    recording = read_recording(recording_path(machine))
    outcomes = []
    for kernel in options.kernels:
        recorded = recording.get(kernel, {})
        grids = [grid for grid in options.grids if grid in recorded]
        if not grids:
            continue
        output = ask_pmufs(spec, kernel, recorded, grids, options)
        outcome = Outcome(questions=0, differences=[], comments=output.comments)
        for grid in grids:
            outcome.questions += len(recorded[grid])
            outcome.differences += compare(spec.name, kernel, grid, recorded[grid], output.grids[grid])
        outcomes.append(outcome)
    return outcomes


def print_outcomes(outcomes: list[Outcome], show_known: bool) -> bool:
    known = read_known_differences()
    classes: Counter[str] = Counter()
    unexplained = 0
    for outcome in outcomes:
        for difference in outcome.differences:
            entry = find_known(known, difference)
            if entry:
                classes[entry.class_name] += 1
                if show_known:
                    print(f"{difference} [{entry.class_name}]")
                continue
            unexplained += 1
            print(difference)
            if difference.question in outcome.comments:
                print(f"    {outcome.comments[difference.question]}")

    questions = sum(outcome.questions for outcome in outcomes)
    print(f"{questions} answers replayed, {unexplained} unexplained differences")
    for class_name, count in sorted(classes.items()):
        print(f"{count:7} known: {class_name}")
    return unexplained == 0


def replay(machines: list[str], options: ReplayOptions) -> bool:
    """Says whether every difference is a known one."""
    for program in (GRID, DIRECT_GRID):
        if not program.exists():
            raise OracleError(f"{program} is missing; './dev oracle replay' builds it")
    with ThreadPoolExecutor(max_workers=usable_cpus()) as pool:
        by_machine = pool.map(lambda machine: replay_machine(machine, options), machines)
        outcomes = [outcome for outcomes in by_machine for outcome in outcomes]
    if not outcomes:
        raise OracleError("no such answers are recorded; './dev oracle record' records them")
    return print_outcomes(outcomes, options.show_known)
