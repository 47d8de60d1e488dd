"""A seeded sample of the user's text, in passages."""

import json
import random
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..batch.inputs import read_records
from ..batch.records import Reject
from ..batch.shards import json_line
from ..corpus.source import Source
from ..errors import InputError
from ..files.rows import without_surrogates
from ..files.writing import written_whole
from .held_out import HeldOut

_CHARACTERS = 1500
# Where a passage ends once it has that many: at a paragraph's end if one is near.
_ENDS = [
    re.compile(r"\n\s*\n"),
    re.compile(r"(?<=[a-z]{3}[.!?])\s+(?=[A-Z])|[。！？]"),
    re.compile(r"\s"),
]


@dataclass(kw_only=True)
class Sample:
    """Words are counted between spaces. The text is read twice, and never held whole."""

    sources: list[Source]
    text_key: str
    held_out: HeldOut
    words: int | None
    seed: int

    def read(self, rejects: Path) -> tuple[list[str], list[str]]:
        """The passages themselves, and the lines of a summary."""
        with tempfile.TemporaryDirectory() as scratch:
            summary = self.write(path := Path(scratch, "passages.jsonl"), rejects, {})
            records = map(json.loads, path.read_bytes().splitlines())
        return [without_surrogates(record["text"]) for record in records], summary

    def write(self, path: Path, rejects: Path, fields: dict[str, Any]) -> list[str]:
        """Each passage gets the `fields` too. Gives the lines of a summary."""
        skipped: set[int] = set()
        total, refused, first = 0, 0, ""
        with written_whole(rejects) as partial, partial.open("wb") as stream:
            for number, record in enumerate(read_records(self.sources, self.text_key)):
                if isinstance(record, Reject):
                    stream.write(json_line(record._asdict()))
                    refused += 1
                elif self.held_out.overlaps(record.document.text):
                    skipped.add(number)
                    first = first or record.place
                else:
                    total += len(record.document.text.split())
        notes = []
        if skipped:
            notes.append(
                f"Left out {len(skipped):,} documents that share text with held-out data. "
                f"The first is {first}"
            )
        if refused:
            notes.append(f"Rejected {refused:,} records, which {rejects} lists")
        else:
            rejects.unlink()
        if not total:
            raise InputError(". ".join(["There is no text to label", *notes]) + ".")

        draw, wanted, left, taken = random.Random(self.seed), self.words or total, total, 0
        with written_whole(path) as partial, partial.open("wb") as stream:
            for number, record in enumerate(read_records(self.sources, self.text_key)):
                if isinstance(record, Reject) or number in skipped:
                    continue
                for start, text in cut(record.document.text):
                    size = len(text.split())
                    # Selection sampling, which makes up for its own luck as it goes.
                    if wanted >= total or draw.random() * left < wanted - taken:
                        name = f"{record.fields.get('id', number + 1)}@{start}"
                        stream.write(json_line({"id": name, "text": text, **fields}))
                        taken += size
                    left -= size
        return [f"Took {taken:,} of {total:,} words", *notes]


def cut(text: str) -> Iterator[tuple[int, str]]:
    """Passages with their offsets. Together they hold all but blank stretches."""
    start = 0
    while start < len(text):
        least, most = start + _CHARACTERS, start + 4 * _CHARACTERS
        ends = _ENDS if most < len(text) else _ENDS[:1]
        found = (pattern.search(text, least, most) for pattern in ends)
        end = next((match.end() for match in found if match), most)
        if text[start:end].strip():
            yield start, text[start:end]
        start = end
