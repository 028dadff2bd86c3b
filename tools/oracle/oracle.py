#!/usr/bin/env python3
"""Compares pmufs with Linux's own x86 perf drivers, under QEMU. See docs/testing.md."""

import argparse
import re
import subprocess
import sys
from pathlib import Path

from answers import parse_output, read_recording, recording_path, write_recording
from common import GRIDS, KERNELS, RECORDED_GRIDS, OracleError
from cpuid_dump import spec_from_dump
from kernel import build_kernel
from qemu import GuestRun, grid_program, run_in_guest
from replay import ReplayOptions, replay
from spec import read_spec, spec_names

EXIT_DIFFERS = 1
EXIT_ERROR = 2


def print_warnings(guest: GuestRun) -> None:
    for warning in guest.warnings:
        print(f"oracle: the guest says: {warning}", file=sys.stderr)


def do_build(args: argparse.Namespace) -> None:
    for version in args.versions or KERNELS:
        build_kernel(version)


def do_ask(args: argparse.Namespace) -> None:
    spec = read_spec(args.machine)
    if args.what == "log":
        print(run_in_guest(args.version, spec, grid_program(), []).console, end="")
        return
    if args.what in GRIDS:
        guest = run_in_guest(args.version, spec, grid_program(), [*spec.grid_options, args.what])
    elif "/" in args.what:
        guest = run_in_guest(args.version, spec, Path(args.what), [])
    else:
        choices = f"a grid ({', '.join(GRIDS)}), 'log', or the path of a static program"
        raise OracleError(f"there is no grid '{args.what}'; give {choices}")
    print(guest.output, end="")
    print_warnings(guest)


def do_record(args: argparse.Namespace) -> None:
    for machine in args.machines or spec_names():
        spec = read_spec(machine)
        path = recording_path(machine)
        arguments = [*spec.grid_options, *(args.grid or RECORDED_GRIDS)]
        for version in args.kernel or KERNELS:
            print(f"oracle: recording {spec.name} on Linux {version}", file=sys.stderr)
            guest = run_in_guest(version, spec, grid_program(), arguments)
            print_warnings(guest)
            recording = read_recording(path)
            recording.setdefault(version, {}).update(parse_output(guest.output).grids)
            write_recording(path, recording)


def do_show(args: argparse.Namespace) -> None:
    recording = read_recording(recording_path(args.machine))
    if args.grid not in recording.get(args.version, {}):
        raise OracleError(f"{args.machine} has no recorded {args.grid} on Linux {args.version}")
    for question, answer in recording[args.version][args.grid].items():
        print(f"{question}: {answer}")


def do_replay(args: argparse.Namespace) -> None:
    options = ReplayOptions(
        kernels=args.kernel or KERNELS,
        grids=args.grid or GRIDS,
        profile=args.profile,
        capture=args.capture,
        show_known=args.known,
    )
    if not replay(args.machines or spec_names(), options):
        sys.exit(EXIT_DIFFERS)


def do_import(args: argparse.Namespace) -> None:
    print("\n".join(spec_from_dump(args.dump)))


def linux_version(text: str) -> str:
    if not re.fullmatch(r"\d+\.\d+", text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a version of Linux, such as 6.12")
    return text


def add_selection(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("machines", nargs="*", metavar="MACHINE", help="default: all")
    parser.add_argument("--kernel", action="append", type=linux_version, help="only this Linux")
    parser.add_argument("--grid", action="append", choices=GRIDS, help="only this grid")


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="oracle", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)

    command = commands.add_parser("replay", help="compare pmufs with the recorded answers")
    command.set_defaults(function=do_replay)
    add_selection(command)
    command.add_argument("--known", action="store_true", help="list the known differences too")
    subject = command.add_mutually_exclusive_group()
    subject.add_argument("--profile", help="ask this profile, not the bundled machine")
    subject.add_argument("--capture", action="store_true", help="ask a capture of Linux's tree")

    command = commands.add_parser("show", help="print recorded answers, one a line")
    command.set_defaults(function=do_show)
    command.add_argument("version", type=linux_version)
    command.add_argument("machine")
    command.add_argument("grid", choices=GRIDS)

    command = commands.add_parser("build", help="download and build kernels")
    command.set_defaults(function=do_build)
    command.add_argument("versions", nargs="*", type=linux_version, metavar="VERSION")

    command = commands.add_parser("ask", help="boot a built kernel and print its answers")
    command.set_defaults(function=do_ask)
    command.add_argument("version", type=linux_version)
    command.add_argument("machine", help="a name in machines/, or the path of a spec")
    command.add_argument("what", help=f"{', '.join(GRIDS)}, log, or the path of a static program")

    command = commands.add_parser("record", help="boot built kernels and store their answers")
    command.set_defaults(function=do_record)
    add_selection(command)

    command = commands.add_parser("import", help="print the start of a spec for a CPUID dump")
    command.set_defaults(function=do_import)
    command.add_argument("dump", type=Path)
    return parser


def main() -> None:
    args = make_parser().parse_args()
    try:
        args.function(args)
    except (OracleError, OSError, subprocess.CalledProcessError) as error:
        print(f"oracle: {error}", file=sys.stderr)
        sys.exit(EXIT_ERROR)


if __name__ == "__main__":
    main()
