"""Measured figures: their file, and the tables of the docs that show them."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
RESULTS, RUNS = ROOT / "benchmarks/results.json", ROOT / "benchmarks/runs"
PAGES = [*sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("pipelines/*/README.md"))]

# By column. The texts say what was measured, and all else is a number or a `spread`.
Row = dict[str, Any]
Figures = Iterator[tuple[str, Row]]  # each row after the name of its table

# A page names a table in a comment, and chooses its columns by the header.
_TABLE = re.compile(r"(<!-- results: (\S+) -->\n)\|(.+)\|\n(?:\|.*\n)*")


def spread(figures: Iterable[float], digits: int = 1) -> float | dict[str, float]:
    """The mean over the seeds, with their standard deviation if there are several."""
    values = list(figures)
    mean = round(fmean(values), digits)
    return {"mean": mean, "sd": round(stdev(values), digits)} if values[1:] else mean


def percent(share: float) -> float:
    return round(100 * share, 1)


def hundreds(rate: float) -> int:
    return int(round(rate, -2))


@dataclass
class Results:
    tables: dict[str, list[Row]] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> "Results":
        return cls(json.loads(path.read_text("utf-8")) if path.exists() else {})

    def write(self, path: Path) -> None:
        """A row a line, so that a new figure is a small change."""
        parts = []
        for table, rows in self.tables.items():
            lines = ",\n".join(f"  {json.dumps(row, ensure_ascii=False)}" for row in rows)
            parts.append(f'"{table}": [\n{lines}\n]')
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("{\n" + ",\n".join(parts) + "\n}\n", encoding="utf-8")

    def add(self, table: str, row: Row) -> None:
        """Add a row, in the place of an earlier measurement of the same thing."""
        rows = self.tables.setdefault(table, [])
        subjects = list(map(_subject, rows))
        if _subject(row) in subjects:
            rows[subjects.index(_subject(row))] = row
        else:
            rows.append(row)

    def markdown(self, table: str, columns: list[str]) -> str:
        rows = [
            [_cell(row.get(column)) for column in columns] for row in self.tables[table]
        ]
        lines = [
            f"| {' | '.join(cells)} |".replace("  ", " ") for cells in (columns, *rows)
        ]
        return "\n".join([lines[0], "|---" * len(columns) + "|", *lines[1:], ""])

    def pages(self) -> dict[Path, str]:
        """The text of each page, with these figures in its tables."""

        def filled(match: re.Match[str]) -> str:
            columns = [column.strip() for column in match[3].split("|")]
            return match[1] + self.markdown(match[2], columns)

        return {page: _TABLE.sub(filled, page.read_text("utf-8")) for page in PAGES}

    def __str__(self) -> str:
        return "\n".join(
            f"{table}\n\n{self.markdown(table, [*{c: None for row in rows for c in row}])}"
            for table, rows in self.tables.items()
        )


def _subject(row: Row) -> Row:
    return {column: value for column, value in row.items() if isinstance(value, str)}


def _cell(value: Any) -> str:
    if isinstance(value, dict):
        return f"{value['mean']} ± {value['sd']}"
    return f"{value:,}" if isinstance(value, int | float) else value or ""
