"""`select`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from spacy.language import Language
from spacy.util import minibatch

from ..annotations.outputs import output_layers, scored_spans
from ..components.loading import load_pipeline
from ..corpus.loader import load_gold
from ..errors import InputError
from ..evaluation.systems import without_thresholds
from ..evaluation.tables import Table
from ..files.guard import guarded
from ..files.rows import without_surrogates
from ..labelling.sample import letters_of
from ..labelling.selection import Candidate, Passage, candidates, choose
from ..labelling.tasks import Tool, import_notes, write_tasks
from ..predict.inputs import Record, Reject, find_inputs, read_records
from ..progress import progress
from .arguments import (
    Corpora,
    FilePath,
    Pipeline,
    Texts,
    check_least,
    choice,
    command,
    path_of,
    several_corpora,
)
from .results import Result, first_rows

_PASSAGES = 100
_RECORDS_AT_ONCE = 64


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
    count: int | None = None,
    words: int | None = None,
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
    check_least(1, count=count, words=words)
    path, corpora = path_of(output), several_corpora(labelled)
    by_suffix = Tool.PRODIGY if path and path.suffix == ".jsonl" else Tool.LABEL_STUDIO
    tool = choice(Tool, format or by_suffix, "format")
    with guarded(inputs=map(path_of, (model, text, *corpora)), files=[path]):
        records = read_records(
            find_inputs(text, encoding, [path] if path else [], text_key), text_key
        )
        nlp = model if isinstance(model, Language) else load_pipeline(model, gpu_id)
        done = [doc for data in corpora for doc in load_gold(data, nlp, encoding)]
        letters = "\n".join(letters_of(doc.text) for doc in done)
        rejects: list[Reject] = []
        known_words = {token.lower_ for doc in done for token in doc}
        pool = list(_candidates(nlp, records, known_words, rejects))

        passages: list[Passage] = []
        taken, most = 0, count or (len(pool) if words else _PASSAGES)
        for candidate in choose(pool, lambda passage: letters_of(passage) in letters):
            passages.append(candidate.passage)
            taken += candidate.words
            if len(passages) >= most or (words and taken >= words):
                break
        summary = [
            f"Chose {len(passages):,} of {len(pool):,} passages, with {taken:,} tokens"
        ]
        if drawn := sum(passage.is_random for passage in passages):
            summary.append(f"{drawn:,} of them are drawn at random, for `train`'s dev set")
        if rejects:
            summary.append(
                f"Rejected {len(rejects):,} records. The first is {rejects[0].place}: "
                f"{rejects[0].reason}"
            )
        if not passages:
            raise InputError(". ".join(["No text is left to label", *summary[1:]]) + ".")
        if path:
            write_tasks(passages, path, tool)
            summary.append(
                f"Wrote {path} for {tool.value}, with model-labelled suggestions"
            )
            summary += import_notes(passages, tool)
    return Selection(path=path, passages=passages, summary=summary)


def _candidates(
    nlp: Language,
    records: Iterable[Record | Reject],
    known_words: set[str],
    rejects: list[Reject],
) -> Iterator[Candidate]:
    """Adds to `rejects` the records that cannot be read."""
    key, unlimited = output_layers(nlp)[0], without_thresholds(nlp)
    records = progress(records, "Reading the text", "records")
    for batch in minibatch(enumerate(records, 1), _RECORDS_AT_ONCE):
        rejects += [record for _, record in batch if isinstance(record, Reject)]
        batch = [pair for pair in batch if isinstance(pair[1], Record)]
        texts = [without_surrogates(record.document.text) for _, record in batch]
        loose = unlimited.pipe(texts)
        for (number, record), doc, all_ in zip(batch, nlp.pipe(texts), loose, strict=True):
            suggested = [(span, score) for span, score, _ in scored_spans(doc, key)]
            # A pipeline without scores is taken to be fairly sure.
            scored = [
                (span, 0.9 if score is None else score)
                for span, score, _ in scored_spans(all_, key)
            ]
            name = str(record.fields.get("id", number))
            yield from candidates(name, doc, scored, suggested, known_words)
