"""`select`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from spacy.language import Language
from spacy.util import minibatch

from ..batch.inputs import find_inputs, read_records
from ..batch.records import Record, Reject
from ..corpus.loading import load_on
from ..errors import InputError
from ..evaluation.systems import without_thresholds
from ..evaluation.tables import Table
from ..files.guard import guarded
from ..files.rows import without_surrogates
from ..labelling.held_out import letters_of
from ..labelling.selection import Candidate, Passage, candidates, choose
from ..labelling.tasks import Tool, write_tasks
from ..spans.outputs import output_layers, scored_spans
from . import inputs
from .inputs import FilePath, Gold, Pipeline, Texts
from .results import Result, first_rows

_PASSAGES = 100
_RECORDS_AT_ONCE = 64


@dataclass(frozen=True, kw_only=True, repr=False)
class Selection(Result):
    path: Path | None
    passages: list[Passage]  # the most useful first
    summary: list[str]

    def parts(self) -> list[str | Table]:
        rows = (
            (p.text, ", ".join(s["text"] for s in p.spans), p.doubt) for p in self.passages
        )
        return [
            *first_rows(["text", "suggestions", "doubt"], rows),
            "\n".join(self.summary),
        ]


def select(
    model: Pipeline,
    text: Texts,
    output: FilePath | None = None,
    *,
    count: int | None = None,
    words: int | None = None,
    labelled: Gold | Iterable[Gold] | None = None,
    format: Tool | str | None = None,
    encoding: str = "utf-8",
    text_key: str = "text",
    gpu_id: int = -1,
) -> Selection:
    """Pick the passages that are most worth labelling next, with the model's suggestions.

    model: A pipeline's folder, an installed one's name, or a loaded one.
    text: Plain text: a path that `predict` reads, or a list of strings, Docs or records.
    output: The file of tasks to write. Without it, only the result holds the passages.
    count: The most passages. None is 100, or no limit if `words` is given.
    words: Stop once the passages have so many tokens.
    labelled: Gold that is labelled already. Its text is not picked again.
    format: "label-studio", "prodigy" or "doccano". None goes by the suffix.
    encoding: Of the input's files, such as "latin-1".
    text_key: The key or column that holds a record's text.
    gpu_id: The GPU to use, or -1 for the CPU.
    """
    inputs.check_least(1, count=count, words=words)
    path, corpora = inputs.path_of(output), inputs.several_corpora(labelled)
    by_suffix = Tool.PRODIGY if path and path.suffix == ".jsonl" else Tool.LABEL_STUDIO
    tool = inputs.choice(Tool, format or by_suffix, "format")
    with (
        guarded(inputs=map(inputs.path_of, (model, text, *corpora)), files=[path]),
        inputs.saved_texts(text, text_key) as source,
    ):
        records = read_records(
            find_inputs(source, encoding, [path] if path else []), text_key
        )
        nlp = model if isinstance(model, Language) else load_on(gpu_id, model)
        done = [doc for data in corpora for doc in inputs.load_gold(data, nlp, encoding)[0]]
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
    return Selection(path=path, passages=passages, summary=summary)


def _candidates(
    nlp: Language,
    records: Iterable[Record | Reject],
    known_words: set[str],
    rejects: list[Reject],
) -> Iterator[Candidate]:
    """Adds to `rejects` the records that cannot be read."""
    key = output_layers(nlp)[0]
    for batch in minibatch(enumerate(records, 1), _RECORDS_AT_ONCE):
        rejects += [record for _, record in batch if isinstance(record, Reject)]
        batch = [pair for pair in batch if isinstance(pair[1], Record)]
        texts = [without_surrogates(record.document.text) for _, record in batch]
        with without_thresholds(nlp):
            loose = list(nlp.pipe(texts))
        for (number, record), doc, all_ in zip(batch, nlp.pipe(texts), loose, strict=True):
            suggested = [(span, score) for span, score, _ in scored_spans(doc, key)]
            # A pipeline without scores is taken to be fairly sure.
            scored = [
                (span, 0.9 if score is None else score)
                for span, score, _ in scored_spans(all_, key)
            ]
            name = str(record.fields.get("id", number))
            yield from candidates(name, doc, scored, suggested, known_words)
