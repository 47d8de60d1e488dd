"""The whole of `select`: reading a text with a model, choosing passages, and writing tasks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import minibatch

from ..annotations.outputs import output_layers, scored_spans
from ..components.loading import load_pipeline
from ..corpus.loader import load_gold
from ..errors import InputError
from ..evaluation.systems import without_thresholds
from ..files.guard import guarded
from ..files.paths import path_of
from ..files.rows import without_surrogates
from ..predict.inputs import Record, Reject, find_inputs, read_records
from ..progress import progress
from ..teachers.sample import letters_of
from .selection import Candidate, Passage, candidates, choose
from .tasks import Tool, import_notes, write_tasks

_PASSAGES = 100
_RECORDS_AT_ONCE = 64


@dataclass(frozen=True, kw_only=True)
class Selecting:
    """The options of `select`, whose docstring describes them."""

    count: int | None
    words: int | None
    tool: Tool
    encoding: str
    text_key: str
    gpu_id: int

    def run(
        self, model: Any, text: Any, labelled: list[Any], output: Path | None
    ) -> tuple[list[Passage], list[str]]:
        """Gives the chosen passages, and the lines of a summary."""
        with guarded(inputs=map(path_of, (model, text, *labelled)), files=[output]):
            sources = find_inputs(
                text, self.encoding, [output] if output else [], self.text_key
            )
            nlp = (
                model if isinstance(model, Language) else load_pipeline(model, self.gpu_id)
            )
            done = [doc for data in labelled for doc in load_gold(data, nlp, self.encoding)]
            known_words = {token.lower_ for doc in done for token in doc}
            rejects: list[Reject] = []
            pool = list(
                _candidates(nlp, read_records(sources, self.text_key), known_words, rejects)
            )
            passages, summary = self._choose(
                pool, "\n".join(letters_of(doc.text) for doc in done)
            )
            if rejects:
                summary.append(
                    f"Rejected {len(rejects):,} records. The first is {rejects[0].place}: "
                    f"{rejects[0].reason}"
                )
            if not passages:
                raise InputError(
                    ". ".join(["No text is left to label", *summary[1:]]) + "."
                )
            if output:
                write_tasks(passages, output, self.tool)
                summary.append(
                    f"Wrote {output} for {self.tool.value}, with model-labelled suggestions"
                )
                summary += import_notes(passages, self.tool)
        return passages, summary

    def _choose(
        self, pool: list[Candidate], labelled: str
    ) -> tuple[list[Passage], list[str]]:
        """Gives the best passages, but for those whose letters are in the labelled text."""
        passages: list[Passage] = []
        taken, most = 0, self.count or (len(pool) if self.words else _PASSAGES)
        for candidate in choose(pool, lambda passage: letters_of(passage) in labelled):
            passages.append(candidate.passage)
            taken += candidate.words
            if len(passages) >= most or (self.words and taken >= self.words):
                break
        summary = [
            f"Chose {len(passages):,} of {len(pool):,} passages, with {taken:,} tokens"
        ]
        if drawn := sum(passage.is_random for passage in passages):
            summary.append(f"{drawn:,} of them are drawn at random, for `train`'s dev set")
        return passages, summary


def _candidates(
    nlp: Language,
    records: Iterable[Record | Reject],
    known_words: set[str],
    rejects: list[Reject],
) -> Iterator[Candidate]:
    """Gives the records' passages, and adds to `rejects` those that cannot be read."""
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
