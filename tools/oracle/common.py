"""What the parts of the oracle share."""

import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parent.parent
CACHE = Path(os.environ.get("ORACLE_CACHE", SOURCE / "build-oracle")).resolve()

# The versions of Linux whose answers are recorded.
KERNELS = ("6.1", "6.12", "7.3")
RECORDED_GRIDS = ("tree", "core", "sweep", "random", "uncore", "uncore-sweep")
GRIDS = (*RECORDED_GRIDS, "wide")


class OracleError(Exception):
    """A failure whose message says all that the user needs."""


def run(*command: str | Path, cwd: Path | None = None) -> None:
    """Runs a command whose output is progress, not a result."""
    subprocess.run(command, cwd=cwd, check=True, stdout=sys.stderr)


def usable_cpus() -> int:
    return len(os.sched_getaffinity(0))


def read_lines(path: Path) -> list[tuple[str, str]]:
    """The lines of a file that are neither empty nor a comment, each after its FILE:LINE."""
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    lines = []
    for number, line in enumerate(text.splitlines(), start=1):
        line = line.strip()
        if line and not line.startswith("#"):
            lines.append((f"{path}:{number}", line))
    return lines
