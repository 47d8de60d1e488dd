"""`select`."""

from dataclasses import dataclass
from pathlib import Path

from ..evaluation.tables import Table
from ..files.paths import path_of
from ..labelling.selecting import Selecting
from ..labelling.selection import Passage
from ..labelling.tasks import Tool
from .arguments import (
    Corpora,
    Count,
    FilePath,
    Pipeline,
    Texts,
    choice,
    command,
    several_corpora,
)
from .results import Result, first_rows


@dataclass(frozen=True, kw_only=True, repr=False)
class Selection(Result):
    path: Path | None
    passages: list[Passage]  # the most useful first

    def parts(self) -> list[str | Table]:
        rows = (
            (p.text, ", ".join(s["text"] for s in p.spans), p.doubt) for p in self.passages
        )
        return [
            *first_rows(["text", "suggestions", "doubt"], rows),
            *super().parts(),
        ]


@command
def select(
    model: Pipeline,
    text: Texts,
    output: FilePath | None = None,
    *,
    count: Count | None = None,
    words: Count | None = None,
    labelled: Corpora = None,
    format: Tool | str | None = None,
    encoding: str = "utf-8",
    text_key: str = "text",
    gpu_id: int = -1,
) -> Selection:
    """Pick the passages that are most worth labelling next, with the model's suggestions.

    output: The output is a file of tasks for a labelling tool.
    count: Pick so many passages at most. By default that is 100, unless the words are limited.
    words: Stop once the passages have so many tokens.
    labelled: Pick no text that this gold has already.
    format: Write for this tool. By default it is Prodigy for .jsonl, and else Label Studio.
    """
    path = path_of(output)
    by_suffix = Tool.PRODIGY if path and path.suffix == ".jsonl" else Tool.LABEL_STUDIO
    passages, summary = Selecting(
        count=count,
        words=words,
        tool=choice(Tool, format or by_suffix, "format"),
        encoding=encoding,
        text_key=text_key,
        gpu_id=gpu_id,
    ).run(model, text, several_corpora(labelled), path)
    return Selection(path=path, passages=passages, summary=summary)
