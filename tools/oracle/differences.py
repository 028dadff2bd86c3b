"""Compares Linux's answers with pmufs's, and sorts out the differences that are known."""

import fnmatch
import re
from dataclasses import dataclass

from answers import Answers, natural_order, unfold
from common import HERE, OracleError, read_lines

NO_ANSWER = "(none)"
FIRST_DYNAMIC_TYPE = 6
LATER_INSTANCE = re.compile(r".*_[1-9][0-9]*")


@dataclass(frozen=True)
class Difference:
    machine: str
    kernel: str
    grid: str
    question: str
    linux: str
    pmufs: str

    def __str__(self) -> str:
        where = f"{self.machine} {self.kernel} {self.grid}"
        return f"{where} {self.question}: Linux {self.linux}, pmufs {self.pmufs}"


def comparable_files(tree: Answers, other_tree: Answers) -> Answers:
    """A tree without what follows from the size of the machine, since the guest is a small one."""
    files = {}
    for path, content in tree.items():
        pmu, _, name = path.partition("/")
        mode, _, value = content.removesuffix("\\n").partition(" ")
        if LATER_INSTANCE.fullmatch(pmu) and pmu not in other_tree:
            continue
        if name in ("cpus", "cpumask"):
            content = f"{mode} (CPUs)"
        elif name == "type" and value.isdigit() and int(value) >= FIRST_DYNAMIC_TYPE:
            content = f"{mode} (dynamic)"
        files[path] = content
    return files


def compare(machine: str, kernel: str, grid: str, linux: Answers, pmufs: Answers) -> list[Difference]:
    if grid == "tree":
        linux, pmufs = comparable_files(linux, pmufs), comparable_files(pmufs, linux)
    questions = {question for question, _ in linux.items() ^ pmufs.items()}
    return [
        Difference(
            machine=machine,
            kernel=kernel,
            grid=grid,
            question=question,
            linux=linux.get(question, NO_ANSWER),
            pmufs=pmufs.get(question, NO_ANSWER),
        )
        for question in sorted(questions, key=natural_order)
    ]


@dataclass(frozen=True)
class KnownDifference:
    """A line of differences.txt."""

    where: str
    class_name: str
    pattern: re.Pattern[str]


def read_known_differences() -> list[KnownDifference]:
    known = []
    class_name = ""
    for where, line in read_lines(HERE / "differences.txt"):
        if line.startswith("[") and line.endswith("]"):
            class_name = line[1:-1]
            continue
        if not class_name:
            raise OracleError(f"{where}: a pattern must come after its class, as in '[CLASS]'")
        pattern = re.compile("|".join(fnmatch.translate(glob) for glob in unfold(line)))
        known.append(KnownDifference(where=where, class_name=class_name, pattern=pattern))
    return known


def find_known(known: list[KnownDifference], difference: Difference) -> KnownDifference | None:
    text = str(difference)
    for entry in known:
        if entry.pattern.match(text):
            return entry
    return None
