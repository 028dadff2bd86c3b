#!/usr/bin/env python3
"""usage: follow-page.py [--any-perf] PAGE

Does what a page of the manual tells its reader to do, in the current directory. A code block whose
first line is "# NAME.EXTENSION" is saved as that file. Each "$ " line of a console block is run, and must
print what follows it, where "..." stands for any lines. If the page shows none, it must succeed.

The pages show the output of perf 6.1. With --any-perf, what follows from perf is not checked.
"""
import re
import subprocess
import sys
from pathlib import Path


def steady(line):
    """Leaves out what differs from run to run: perf's counts, padding and tenths of a percent."""
    line = re.sub(r"^\s*\d{4,}\s", "COUNT ", line)
    line = re.sub(r"\d+\.\d+(?= ?%)", lambda share: str(round(float(share[0]))), line)
    return " ".join(line.split())


def is_shown(shown, output):
    pattern = ""
    for line in filter(None, map(steady, shown)):
        pattern += r"(.*\n)*" if line == "..." else re.escape(line) + r"\n"
    lines = filter(None, map(steady, output.splitlines()))
    return re.fullmatch(pattern, "".join(line + "\n" for line in lines))


def run_session(session, any_perf):
    for step in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
        command, *shown = step.splitlines()
        result = subprocess.run(["bash", "-c", command], stdout=subprocess.PIPE,
                                stderr=subprocess.STDOUT, text=True)
        if any_perf and ("perf " in command or "trace.jsonl" in command):
            continue
        fails_unseen = result.returncode != 0 and shown in ([], ["..."])
        if fails_unseen or not is_shown(shown, result.stdout):
            sys.exit(f"The page shows:\n$ {step}\nIts status is {result.returncode}, "
                     f"and it printed:\n{result.stdout}")


page = Path(sys.argv[-1]).read_text()
blocks = re.findall(r"^```(\w*)\n(.*?)^```$", page, flags=re.MULTILINE | re.DOTALL)
assert any(language == "console" for language, _ in blocks)
for language, text in blocks:
    name = re.match(r"# ([\w-]+\.\w+)\n", text)
    if name:
        Path(name[1]).write_text(text)
    elif language == "console":
        run_session(text, "--any-perf" in sys.argv)
