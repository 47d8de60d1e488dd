"""Passages with suggestions, as the labelling tools import them."""

from bisect import bisect_left
from enum import Enum
from itertools import accumulate
from pathlib import Path
from typing import Any

from ..annotations.gold import RANDOM_ATTR
from ..files.writing import write_json, write_json_lines
from ..predict.outputs import label_studio_task
from .selection import Passage


class Tool(str, Enum):
    LABEL_STUDIO = "label-studio"
    PRODIGY = "prodigy"
    DOCCANO = "doccano"


def write_tasks(passages: list[Passage], path: Path, tool: Tool) -> None:
    if tool == Tool.LABEL_STUDIO:
        records = ({"text": p.text, **_origin(p), "spans": p.spans} for p in passages)
        write_json(path, list(map(label_studio_task, records)))
    else:
        write_json_lines(
            path, map(_prodigy if tool == Tool.PRODIGY else _doccano, passages)
        )


def _prodigy(passage: Passage) -> dict[str, Any]:
    """Gives a task with its tokens.

    Without them, Prodigy would make its own, which the spans may miss.
    """
    text, (starts, ends) = passage.text, zip(*passage.tokens, strict=True)
    tokens = [
        {
            "text": text[start:end],
            "start": start,
            "end": end,
            "id": index,
            "ws": end < following,
        }
        for index, (start, end, following) in enumerate(
            zip(starts, ends, [*starts[1:], 0], strict=True)
        )
    ]
    spans = [
        {key: span[key] for key in ("start", "end", "text", "label")}
        | {
            "token_start": bisect_left(starts, span["start"]),
            "token_end": bisect_left(ends, span["end"]),
        }
        for span in passage.spans
    ]
    return {"text": text, "tokens": tokens, "spans": spans, "meta": _origin(passage)}


def _doccano(passage: Passage) -> dict[str, Any]:
    def units(offset: int) -> int:
        """doccano counts as JavaScript does."""
        return len(passage.text[:offset].encode("utf-16-le")) // 2

    labels = [[units(s["start"]), units(s["end"]), s["label"]] for s in passage.spans]
    # The export passes the copy on, by which `convert` tells suggestions from a member's labels.
    return {"text": passage.text, "label": labels, "suggested": labels, **_origin(passage)}


def _origin(passage: Passage) -> dict[str, Any]:
    return {"passage": passage.id, RANDOM_ATTR: passage.is_random}


def import_notes(passages: list[Passage], tool: Tool) -> list[str]:
    """Gives what the user must do so that the tool takes all the suggestions."""
    overlapping = 0
    for passage in passages:
        extents = sorted((span["start"], span["end"]) for span in passage.spans)
        reach = accumulate((end for _, end in extents), max, initial=0)
        overlapping += sum(
            start < end for (start, _), end in zip(extents, reach, strict=False)
        )
    advice = {
        Tool.DOCCANO: 'doccano drops them, unless its project has "Allow overlapping spans"',
        Tool.PRODIGY: "Use the recipe spans.manual, as ner.manual cannot show them",
    }
    if not overlapping or tool not in advice:
        return []
    return [f"{overlapping:,} suggestions overlap another. {advice[tool]}"]
