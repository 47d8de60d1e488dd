"""What a teacher has made of a shard of text, as it is kept on disk."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from ...spans.records import FIRST_NAME, KINDS, Found, Scored

# It is part of each shard's name, so a shard of another version is made again.
FORMAT_VERSION = 1


class TeacherOutput(NamedTuple):
    """One segment."""

    words: list[str]
    gaps: NDArray[np.int64]  # (words,) what stands before each
    states: NDArray[np.float16]  # (words, width), the teacher's
    # For each extent, the labels that the teacher thinks possible. It may have found none.
    extents: list[list[Scored]]


@dataclass(frozen=True, kw_only=True)
class OutputShard:
    """The words of all segments stand end to end."""

    words: list[str]
    lengths: NDArray[np.int64]  # (segments,)
    gaps: NDArray[np.int64]  # (words,)
    states: NDArray[np.float16]  # (words, width)
    found: Found  # for each segment

    def to_bytes(self) -> bytes:
        rows = [
            (segment, *span[:4], KINDS.index(span.kind) if span.kind else -1)
            + (-1 if span.head is None else span.head,)
            for segment, spans in enumerate(self.found)
            for span in spans
        ]
        arrays: dict[str, NDArray[Any]] = {
            "words": np.frombuffer(json.dumps(self.words).encode(), np.uint8),
            "lengths": self.lengths,
            "gaps": self.gaps.astype(np.uint8),
            "states": self.states,
            "spans": np.array(rows, np.float32).reshape(-1, 7),
        }
        return safetensors.numpy.save(arrays)

    @classmethod
    def read(cls, path: Path) -> "OutputShard":
        arrays = safetensors.numpy.load_file(path)
        found: Found = [[] for _ in arrays["lengths"]]
        table, kinds = arrays["spans"], (*KINDS, None)
        rows = zip(table.astype(np.int64).tolist(), table[:, 4].tolist(), strict=True)
        for (segment, start, end, label, _, kind, head), score in rows:
            found[segment].append(
                Scored(start, end, label, score, kinds[kind], None if head < 0 else head)
            )
        return cls(
            words=read_words(path),
            lengths=arrays["lengths"],
            gaps=arrays["gaps"].astype(np.int64),
            states=arrays["states"],
            found=found,
        )

    def outputs(self) -> Iterator[TeacherOutput]:
        ends = self.lengths.cumsum().tolist()
        for start, end, spans in zip([0, *ends], ends, self.found, strict=False):
            extents = groupby(sorted(spans, key=_extent), _extent)
            yield TeacherOutput(
                self.words[start:end],
                self.gaps[start:end],
                self.states[start:end],
                [list(labelled) for _, labelled in extents],
            )


def read_words(path: Path) -> list[str]:
    with safetensors.safe_open(path, "np") as file:
        return json.loads(file.get_tensor("words").tobytes())


def _extent(span: Scored) -> tuple[int, int, bool]:
    """A bare name is no rival of the mention that has the same words."""
    return span.start, span.end, span.label <= FIRST_NAME
