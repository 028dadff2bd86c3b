"""The benchmark's figures: on the terminal as they come, and as the table of docs/performance.md."""
from pathlib import Path
from typing import Optional

TABLE_HEAD = "| Row | Work / baseline | Times | Result | Target |\n|---|---|---|--:|---|\n"


def spell(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.3g} s"
    if seconds >= 1e-3:
        return f"{seconds * 1e3:.3g} ms"
    return f"{seconds * 1e6:.3g} µs"


class Results:
    def __init__(self) -> None:
        self.row = ""
        self.lines: dict[str, list[str]] = {}

    def start_row(self, name: str) -> None:
        self.row = name

    def report(self, work: str, figures: str, result: str, target: str = "none", met: bool = True) -> None:
        verdict = target if met else f"{target}, MISSED"
        print(f"{self.row:<11}{work.replace('`', ''):<68}{figures:<20}{result:>7}  {verdict}", flush=True)
        line = f"| `{self.row}` | {work} | {figures} | {result} | {verdict} |"
        self.lines.setdefault(self.row, []).append(line)

    def report_ratio(self, work: str, ours: float, baseline: float, most: Optional[float] = None) -> None:
        ratio = ours / baseline
        figures = f"{spell(ours)} / {spell(baseline)}"
        if most is None:
            self.report(work, figures, f"{ratio:.2f}")
        else:
            self.report(work, figures, f"{ratio:.2f}", f"<= {most}", ratio <= most)

    def update_page(self, page: Path, rows: list[str]) -> None:
        """A row that has reported nothing keeps the lines that it has."""
        before, rest = page.read_text().split(TABLE_HEAD)
        table, after = rest.split("\n\n", 1)
        lines: list[str] = []
        for row in rows:
            old = [line for line in table.splitlines() if line.startswith(f"| `{row}` |")]
            lines += self.lines.get(row, old)
        page.write_text(before + TABLE_HEAD + "\n".join(lines) + "\n\n" + after)
