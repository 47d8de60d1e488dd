"""The one sampler: seeded passages of the user's text, without any held-out document."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np

from ..corpus.source import Source
from ..errors import InputError
from ..files.writing import write_json_lines
from ..predict.inputs import Record, Reject, find_inputs, read_records
from ..progress import logger, progress
from ..text.segmenter.passages import PASSAGE_CHARACTERS, cut_text

# A shared run of _WINDOW + _STRIDE letters, about twenty words, is always found.
_WINDOW, _STRIDE = 64, 16


class HeldOut:
    """Recognises the texts that share a stretch with a dev or a test document.

    Only letters and digits count, so tokens, case and line breaks may differ.
    """

    def __init__(self, texts: Iterable[str]) -> None:
        self._hashes = {hash(window) for text in texts for window in _windows(text, 1)}

    def overlaps(self, text: str) -> bool:
        return bool(self._hashes) and not self._hashes.isdisjoint(
            map(hash, _windows(text, _STRIDE))
        )


def letters_of(text: str) -> str:
    """Gives a text's letters and digits, without their case."""
    return re.sub(r"[\W_]+", "", normalize("NFKC", text).casefold())


def _windows(text: str, stride: int) -> Iterable[str]:
    """A text that is shorter than a window is one."""
    letters = letters_of(text)
    starts = range(0, max(len(letters) - _WINDOW, 0) + 1, stride) if letters else ()
    return (letters[start : start + _WINDOW] for start in starts)


REJECTS = "rejects.jsonl"


class TextPassage(NamedTuple):
    id: str  # its record's, and after @ its offset there
    text: str


@dataclass(kw_only=True)
class Sample:
    """The text is read twice, and never held whole. A larger sample holds each smaller one."""

    sources: list[Source]
    text_key: str
    held_out: HeldOut
    words: int | None
    seed: int
    characters: int
    words_taken: int = 0

    def texts(self) -> Iterator[str]:
        """Gives the texts of all the records that can be read, and not of the sample alone."""
        records = read_records(self.sources, self.text_key)
        return (record.document.text for record in records if isinstance(record, Record))

    def take(self, rejects: Path) -> Iterator[TextPassage]:
        """Gives the passages in the text's order.

        The records that cannot be read are listed in `rejects`.
        """
        return (passage for _, passage in self._ranked(rejects))

    def shuffled(self, rejects: Path) -> list[TextPassage]:
        """Gives the passages in an order that a larger sample only goes on from."""
        return [passage for _, passage in sorted(self._ranked(rejects))]

    def _ranked(self, rejects: Path) -> Iterator[tuple[int, TextPassage]]:
        left_out, sizes = self._count(rejects)
        ranks = np.random.default_rng(self.seed % 2**32).permutation(len(sizes))
        taken = np.cumsum(np.array(sizes)[ranks.argsort()])
        last = min(int(taken.searchsorted(self.words or taken[-1])), len(sizes) - 1)
        self.words_taken = int(taken[last])
        logger.info(f"Took {self.words_taken:,} of {taken[-1]:,} words")
        passages = (
            passage
            for number, record in self._records("Sampling the text")
            if isinstance(record, Record) and number not in left_out
            for passage in _passages(record, number, self.characters)
        )
        return (
            (int(r), passage)
            for r, passage in zip(ranks, passages, strict=True)
            if r <= last
        )

    def _count(self, rejects: Path) -> tuple[set[int], list[int]]:
        """Gives the records that share text with held-out data, and the words in each other
        passage.
        """
        left_out: dict[int, str] = {}
        refused: list[Reject] = []
        sizes: list[int] = []
        for number, record in self._records("Counting the text"):
            if isinstance(record, Reject):
                refused.append(record)
            elif self.held_out.overlaps(record.document.text):
                left_out[number] = record.place
            else:
                passages = _passages(record, number, self.characters)
                sizes += [count_words(text) for _, text in passages]
        notes = []
        if left_out:
            notes.append(
                f"Left out {len(left_out):,} documents that share text with held-out data. "
                f"The first is {left_out[min(left_out)]}"
            )
        if refused:
            write_json_lines(rejects, (record._asdict() for record in refused))
            notes.append(
                f"Rejected {len(refused):,} records, which {rejects.name} in the output will "
                f"list. The first is {refused[0].place}: {refused[0].reason.rstrip('.')}"
            )
        if not sizes:
            raise InputError(". ".join(["There is no text to label", *notes]) + ".")
        for note in notes:
            logger.info(note)
        return set(left_out), sizes

    def _records(self, stage: str) -> Iterator[tuple[int, Record | Reject]]:
        records = read_records(self.sources, self.text_key)
        return enumerate(progress(records, stage, "records"), 1)


def _passages(record: Record, number: int, characters: int) -> Iterator[TextPassage]:
    text, name = record.document.text, record.fields.get("id", number)
    for start, end in cut_text(text, characters=characters):
        if text[start:end].strip():
            yield TextPassage(f"{name}@{start}", text[start:end])


def count_words(text: str) -> int:
    """Between spaces, or by its length for a script that has none."""
    return max(len(text.split()), len("".join(text.split())) // 12)


@dataclass(frozen=True, kw_only=True)
class PlainText:
    """The text that a command is given, and how much of it to take."""

    data: Any  # whatever `predict` reads
    encoding: str
    text_key: str
    words: int | None
    seed: int
    characters: int = PASSAGE_CHARACTERS  # A passage is not cut before it has so many.

    def sample(self, output: Path, held_out: Iterable[str] = ()) -> Sample:
        """Gives the sample. The command's `output` is not read, should it lie in the text."""
        return Sample(
            sources=find_inputs(self.data, self.encoding, [output], self.text_key),
            text_key=self.text_key,
            held_out=HeldOut(held_out),
            words=self.words,
            seed=self.seed,
            characters=self.characters,
        )
