"""Passages with suggestions, as the labelling tools import them."""

from enum import Enum
from pathlib import Path
from typing import Any

from ..files.writing import write_json, write_json_lines
from ..predict.outputs import label_studio_task
from .selection import Passage


class Tool(str, Enum):
    LABEL_STUDIO = "label-studio"
    PRODIGY = "prodigy"
    DOCCANO = "doccano"


def write_tasks(passages: list[Passage], path: Path, tool: Tool) -> None:
    if tool == Tool.LABEL_STUDIO:
        records = ({"text": p.text, "passage": p.id, "spans": p.spans} for p in passages)
        write_json(path, list(map(label_studio_task, records)))
    else:
        write_json_lines(
            path, map(_prodigy if tool == Tool.PRODIGY else _doccano, passages)
        )


def _prodigy(passage: Passage) -> dict[str, Any]:
    spans = [
        {k: span[k] for k in ("start", "end", "text", "label")} for span in passage.spans
    ]
    return {"text": passage.text, "spans": spans, "meta": {"passage": passage.id}}


def _doccano(passage: Passage) -> dict[str, Any]:
    def units(offset: int) -> int:
        """doccano counts as JavaScript does."""
        return len(passage.text[:offset].encode("utf-16-le")) // 2

    labels = [[units(s["start"]), units(s["end"]), s["label"]] for s in passage.spans]
    return {"text": passage.text, "label": labels, "passage": passage.id}
