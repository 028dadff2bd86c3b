"""The grid program's output, and the compact form in which answers/ keeps it.

A machine has thousands of questions and few distinct answers. In answers/MACHINE.txt, questions that
have the same answer share a line, with the words in which they differ in braces. A section names a
grid and the kernels that give its answers, so what differs between kernels stands apart.

    [sweep 6.12 7.3]
    cpu sweep event={0xd0..0xd3,0xe0} umask={0..2,4,8} precise=0: fits 4
"""

import itertools
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from common import GRIDS, HERE, OracleError, read_lines

# The answer to each question of one grid.
Answers = dict[str, str]
# A machine's answers, by kernel and then by grid.
Recording = dict[str, dict[str, Answers]]
# A question, split at its separators. Each part has the alternatives that share the line.
Parts = tuple[tuple[str, ...], ...]

SEPARATOR = re.compile(r"([ /=,+]|_(?=\d+(?:[ /]|$)))")
BRACES = re.compile(r"\{([^{}]*)\}")
NUMBER = re.compile(r"0x[0-9a-f]+|[1-9][0-9]*|0")
SHORTEST_RANGE = 3


@dataclass
class GridOutput:
    grids: dict[str, Answers] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)  # By question.


def parse_output(text: str) -> GridOutput:
    output = GridOutput()
    answers: Answers = {}
    comment = ""
    for line in text.splitlines():
        if line.startswith("["):
            answers = output.grids.setdefault(line.strip("[]"), {})
        elif line.startswith("#"):
            comment = line.lstrip("# ")
        else:
            question, _, answer = line.partition(": ")
            answers[question] = answer
            if comment:
                output.comments[question] = comment
            comment = ""
    return output


def natural_order(text: str) -> list[tuple[str, int]]:
    """A key that sorts the numbers in a text by their value."""
    key = []
    for word, number in re.findall(r"(\D*)(0x[0-9a-f]+|\d+|$)", text):
        if number.startswith("0x"):
            key.append((word, int(number, 16)))
        else:
            key.append((word, int(number or "-1")))
    return key


def successor(number: str) -> str:
    """The next number, written in the same way."""
    if number.startswith("0x"):
        return f"{int(number, 16) + 1:#0{len(number)}x}"
    return str(int(number) + 1)


def fold_words(words: tuple[str, ...]) -> str:
    if len(words) == 1:
        return words[0]
    runs: list[list[str]] = []
    for word in words:
        if runs and NUMBER.fullmatch(runs[-1][-1]) and word == successor(runs[-1][-1]):
            runs[-1].append(word)
        else:
            runs.append([word])
    terms = []
    for run in runs:
        if len(run) >= SHORTEST_RANGE:
            terms.append(f"{run[0]}..{run[-1]}")
        else:
            terms += run
    return "{" + ",".join(terms) + "}"


def unfold_words(terms: str) -> list[str]:
    words = []
    for term in terms.split(","):
        first, _, last = term.partition("..")
        words.append(first)
        if last:
            for _ in range(int(last, 0) - int(first, 0)):
                words.append(successor(words[-1]))
    return words


def unfold(line: str) -> list[str]:
    """Every text that a text with braces stands for."""
    pieces = BRACES.split(line)
    choices = [[piece] for piece in pieces]
    choices[1::2] = [unfold_words(terms) for terms in pieces[1::2]]
    return ["".join(choice) for choice in itertools.product(*choices)]


def merge_part(rows: list[Parts], index: int) -> list[Parts]:
    """Joins the rows that differ in this part alone."""
    merged: dict[tuple[Parts, Parts], list[str]] = defaultdict(list)
    for row in rows:
        merged[row[:index], row[index + 1:]] += row[index]
    return [
        (*before, tuple(sorted(words, key=natural_order)), *after)
        for (before, after), words in merged.items()
    ]


def fold(answers: Answers) -> list[str]:
    # Only questions of one shape share a line: those with the same separators and the same kind,
    # which is the word after the PMU's name.
    shapes: dict[tuple[str, ...], list[Parts]] = defaultdict(list)
    for question, answer in answers.items():
        parts = SEPARATOR.split(question)
        kind = question.partition(" ")[2].partition(" ")[0]
        shapes[(answer, kind, *parts[1::2])].append(tuple((part,) for part in parts))

    lines = []
    for (answer, *_), rows in shapes.items():
        for index in range(len(rows[0]) - 1, -1, -2):
            rows = merge_part(rows, index)
        for row in rows:
            first_question = "".join(words[0] for words in row)
            text = "".join(fold_words(words) for words in row)
            lines.append((natural_order(first_question), f"{text}: {answer}"))
    return [line for _, line in sorted(lines)]


def sections_of(recording: Recording, grid: str) -> dict[tuple[str, ...], Answers]:
    """A grid's answers, by the kernels that give them. The commonest come first."""
    kernels_of: dict[tuple[str, str], list[str]] = defaultdict(list)
    for kernel in sorted(recording, key=natural_order):
        for question_and_answer in recording[kernel].get(grid, {}).items():
            kernels_of[question_and_answer].append(kernel)
    sections: dict[tuple[str, ...], Answers] = defaultdict(dict)
    for (question, answer), kernels in kernels_of.items():
        sections[tuple(kernels)][question] = answer
    order = sorted(sections, key=lambda kernels: (-len(kernels), natural_order(" ".join(kernels))))
    return {kernels: sections[kernels] for kernels in order}


def recording_path(machine: str) -> Path:
    """The answers of a spec in machines/ are in answers/. Those of any other lie beside it."""
    if "/" in machine or machine.endswith(".spec"):
        return Path(machine).with_suffix(".txt")
    return HERE / "answers" / f"{machine}.txt"


def write_recording(path: Path, recording: Recording) -> None:
    lines = [f"# Linux's answers on {path.stem}, written by './dev oracle record'."]
    for grid in GRIDS:
        for kernels, answers in sections_of(recording, grid).items():
            lines += ["", f"[{grid} {' '.join(kernels)}]", *fold(answers)]
    draft = path.with_suffix(".new")
    draft.write_text("".join(f"{line}\n" for line in lines))
    draft.replace(path)


def read_recording(path: Path) -> Recording:
    """A file that does not exist has no answers."""
    recording: Recording = {}
    section: list[Answers] = []
    if not path.exists():
        return recording
    for where, line in read_lines(path):
        if line.startswith("["):
            grid, *kernels = line.strip("[]").split(" ")
            section = [recording.setdefault(kernel, {}).setdefault(grid, {}) for kernel in kernels]
            continue
        questions, separator, answer = line.partition(": ")
        if not separator or not section:
            raise OracleError(f"{where}: expected 'QUESTION: ANSWER' under '[GRID KERNEL...]'")
        unfolded = dict.fromkeys(unfold(questions), answer)
        for answers in section:
            answers.update(unfolded)
    return recording
