"""The whole of `distill` for a linker: a teacher learns the gold's chains, and links plain text."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import fix_random_seed

from ..annotations.gold import gold_links
from ..components.loading import load_pipeline
from ..components.mention_linker import NEEDS_CHAINS, MentionLinker
from ..corpus.loader import load_gold
from ..defaults import LINKER
from ..errors import InputError
from ..files.jobs import checksum
from ..files.paths import name_of
from ..files.writing import atomic_write
from ..linking.mentions import Mentions
from ..linking.targets import gold_chains
from ..progress import logger, progress
from ..teachers.choice import TeacherChoice
from ..teachers.links import LinkTeacher, with_teachers_states
from ..teachers.readings import Reading, load_readings
from ..teachers.sample import REJECTS, PlainText, TextPassage, count_words
from ..teachers.teacher_pass import fit_reduction, teacher_pass
from .from_gold import GoldTraining
from .plan import RunOptions, Start
from .run import BEST

_STATES = "states"
_DRAWS = 3  # The student reads each passage with so many draws of the teacher's chains.


@dataclass(frozen=True, kw_only=True)
class LinkDistillation:
    """The options of `distill`, whose docstring describes them."""

    teacher: TeacherChoice
    text: PlainText
    start: Start
    options: RunOptions
    gold_share: float
    processes: int

    def run(self, train: Any, dev: Any, tests: list[Any], output: Path) -> Path:
        """Gives the folder of the best student."""
        if train is None:
            raise InputError(f"A {LINKER}'s teacher learns from gold: name TRAIN and DEV.")
        nlp = self._base()
        gold, held_out, *others = (
            load_gold(data, nlp, self.options.encoding) for data in (train, dev, *tests)
        )
        if not (gold := [doc for doc in gold if gold_links(doc) is not None and len(doc)]):
            raise InputError(f"{name_of(train, 'The data')}: has no chains. {NEEDS_CHAINS}")
        (output / _STATES).mkdir(parents=True, exist_ok=True)
        sample = self.text.sample(
            output, [doc.text for docs in (held_out, *others) for doc in docs]
        )
        passages = list(sample.take(output / REJECTS))
        records = list(srsly.read_jsonl(self._linked(nlp, gold, passages, output)))
        words = (
            _DRAWS * sample.words_taken * self.gold_share / max(1 - self.gold_share, 0.1)
        )
        repeats = max(1, math.floor(words / sum(count_words(doc.text) for doc in gold)))
        outcome = GoldTraining(
            start=self.start,
            options=self.options,
            component=LINKER,
            config=None,
            # The proposer stays as it is, and so do its tokens.
            overrides={"initialize.tokenizer.learn": False},
            dev_share=0.0,
            swapped_copies=None,
            threshold=None,
        ).run([*gold * repeats, *load_gold(records, nlp)], held_out, output / LINKER)
        logger.info(outcome.summary[0])
        return output / LINKER / BEST

    def _base(self) -> Language:
        """Gives the base, with a linker that can read its mentions."""
        nlp = load_pipeline(self.start.base) if self.start.base else None
        if nlp is None or not any(
            nlp.get_pipe_meta(name).factory == "span_proposer" for name in nlp.pipe_names
        ):
            raise InputError(f"A {LINKER} needs a --base that has a trained span_proposer.")
        if not any(isinstance(pipe, MentionLinker) for _, pipe in nlp.pipeline):
            linker: Any = nlp.add_pipe(LINKER)
            linker.initialize(list)
        return nlp

    def _linked(
        self, nlp: Language, gold: list[Doc], passages: list[TextPassage], output: Path
    ) -> Path:
        """Gives the file of the passages with the teacher's chains, which is made once."""
        texts = [TextPassage("", text) for text in dict.fromkeys(doc.text for doc in gold)]
        with self.teacher.loaded():
            reduction = fit_reduction(self.teacher, passages, output / _STATES)
            of_gold, of_text = (
                teacher_pass(
                    self.teacher,
                    part,
                    output / _STATES,
                    processes=self.processes,
                    words=sum(count_words(passage.text) for passage in part),
                    reduction=reduction,
                )
                for part in (texts, passages)
            )
        origin = checksum(
            [shard.name for shard in (*of_gold, *of_text)],
            [gold_links(doc) for doc in gold],
            self.start.checksums(),
            self.options.seed,
        )
        if not (path := output / f"model-labelled-{origin[:12]}.jsonl").exists():
            fix_random_seed(self.options.seed)
            linker = next(p for _, p in nlp.pipeline if isinstance(p, MentionLinker))
            labels = linker.model.attrs["labels"]
            read = dict(_mentions(nlp, linker, load_readings(of_gold)))
            teacher = LinkTeacher.trained_on(
                [
                    (read[doc.text], gold_chains(read[doc.text], doc, labels))
                    for doc in gold
                    if doc.text in read
                ]
            )
            readings = progress(load_readings(of_text), "Linking the text", "passages")
            records = (
                _record(text, m, chains.tolist(), labels)
                for text, m in _mentions(nlp, linker, readings)
                for chains in teacher.draw_chains(m, _DRAWS)
            )
            with atomic_write(path) as partial:
                srsly.write_jsonl(partial, records)
        return path


def _mentions(
    nlp: Language, linker: MentionLinker, readings: Iterator[Reading]
) -> Iterator[tuple[str, Mentions]]:
    """Gives each text that has mentions, with those and with the teacher's states."""
    for reading in readings:
        if (m := linker.read([linker.proposer(nlp.make_doc(reading.text))])) is not None:
            yield reading.text, with_teachers_states(m, reading)


def _record(text: str, m: Mentions, chains: list[int], labels: list[str]) -> dict[str, Any]:
    doc = m.tokens.docs[0]
    rows = zip(m.start.tolist(), m.end.tolist(), m.label.tolist(), chains, strict=True)
    spans = [
        {
            "start": doc[start].idx,
            "end": doc[start:end].end_char,
            "label": labels[min(label, len(labels) - 1)],
            "chain": chain,
        }
        for start, end, label, chain in rows
    ]
    return {"text": text, "spans": spans}
