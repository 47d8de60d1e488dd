"""From gold and plain text to a package. Each step goes on where it was stopped."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import load_meta
from spacy.vocab import Vocab
from thinc.api import Config

from scripts import project
from spacy_mdrnn import api
from spacy_mdrnn.annotations.gold import gold_links
from spacy_mdrnn.components.loading import pipeline_folder
from spacy_mdrnn.corpus.docbin import read_converted
from spacy_mdrnn.corpus.pieces import cut_gold
from spacy_mdrnn.errors import InputError
from spacy_mdrnn.evaluation.scoring import score, tune_thresholds
from spacy_mdrnn.files.jobs import output_job
from spacy_mdrnn.labelling.sample import REJECTS, Sample
from spacy_mdrnn.text.tokenizer import blank
from spacy_mdrnn.training.plan import Start, load_template
from spacy_mdrnn.training.run import BEST, LAST, Run

from .packaging import add_linker, folder_of, write_package
from .table import Row
from .teacher import teacher_config

STEPS = ("gold", "teacher", "student", "correct", "package", "link")
_WARM_UP_STEPS, _LEARN_RATE, _DROPOUT = 50, 0.001, 0.1
_BASE_SHARE = 0.3  # of that rate, for the embedding and the encoder
_SENTENCES_IN_A_PASSAGE = 4


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The methods that STEPS names are the steps. A pipeline's particulars replace a few."""

    row: Row
    data: Path
    work: Path  # for all that this pipeline's steps hand on
    packages: Path
    share: float = 1.0  # by which the row is scaled
    n_process: int = 1
    bfloat16: bool = False

    def check(self) -> None:
        """Find now what would else stop a step after an hour."""
        if not (text := self.data / self.row.text).exists():
            raise InputError(f"{text}: not found. It should hold the plain text.")
        if self.row.vectors:
            pipeline_folder("vectors =", self.row.vectors)
        blank(self.row.lang).add_pipe("span_proposer", config=self.row.settings)

    def gold(self) -> None:
        project.convert(self.row.corpus, self.data, self.work / "gold", lang=self.row.lang)

    def teacher(self) -> None:
        """Fine-tune a transformer on the gold."""
        row = self.row
        config = teacher_config(
            row.teacher,
            self.work / "transformer",
            student=self.student_config(),
            vectors=row.vectors if row.teacher_has_vectors else None,
            steps=row.teacher_steps,
            bfloat16=self.bfloat16,
        )
        self._train(
            config, self.split("train"), self.work / "teacher", Start(lang=row.lang)
        )

    def student(self) -> None:
        """Let a default network learn the teacher's states and its spans, on the plain text."""
        row, output = self.row, self.work / "student"
        held_out = [
            doc.text for name in ("dev", "test") for doc in self._gold_passages(name)
        ]
        sample = Sample.of(
            self.data / row.text, "utf-8", "text", output, row.words, 0, held_out
        )
        texts = [passage.text for passage in sample.take(self.work / REJECTS)]
        if row.gold_as_text:
            texts += [doc.text for doc in self._gold_passages("train")]
        api.pretrain(
            texts,
            output,
            teacher=self.work / "teacher" / BEST,
            lang=row.lang,
            vectors=self.student_vectors(),
            epochs=row.epochs,
            hidden_width=row.hidden_width,
            n_process=self.n_process,
            bfloat16=self.bfloat16,
        )

    def correct(self) -> None:
        """The student has learned the task from its teacher, so the gold only corrects it."""
        config, steps = self.student_config(), self.row.gold_steps
        config["paths"].update(base=str(self.base))
        config["training"].update(max_steps=steps, eval_frequency=steps)
        rate = config["training"]["optimizer"]["learn_rate"]
        rate.update(initial_rate=_LEARN_RATE, warmup_steps=min(_WARM_UP_STEPS, steps // 2))
        model = config["components"]["span_proposer"]["model"]
        model["embed"]["dropout"] = model["encode"]["dropout"] = _DROPOUT
        config["initialize"]["tokenizer"].update(
            learn=False, sources={"base": str(self.base)}
        )
        config["initialize"]["components"]["span_proposer"]["base_learn_rate"] = _BASE_SHARE
        start = Start(lang=self.row.lang, base=str(self.base))
        self._train(config, self.corrections(), self.work / "corrected", start)

    def package(self) -> None:
        """The span_proposer alone, without the paths and the strings of its training."""
        trained = spacy.load(folder := self.work / "corrected" / BEST)
        nlp = blank(self.row.lang)
        if cuts := getattr(trained.tokenizer, "learned_cuts", None):
            tokenizer: Any = nlp.tokenizer
            tokenizer.add_cuts(cuts)
        config = {**trained.get_pipe_config("span_proposer"), **self.row.settings}
        pipe: Any = nlp.add_pipe(config.pop("factory"), config=config)
        pipe.from_disk(folder / "span_proposer")
        self.finish(nlp)
        if "threshold" not in self.row.settings:
            dev = list(read_converted(self.split("dev"), nlp.vocab))
            tune_thresholds(nlp, score(nlp, dev, raw=True, sweep=True))
        pretrained = load_meta(self.base / "meta.json")["pretrained"]
        nlp.meta["pretrained"] = pretrained | {"teacher": self.row.teacher}
        write_package(nlp, self.row, self.packages)

    def link(self) -> None:
        """Add a linker to the package, if there are chains to learn."""
        if chains := self.chains("train"):
            folder, steps = folder_of(self.row, self.packages), self.row.linker_steps
            add_linker(folder, chains, self.chains("dev"), self.work / "linker", steps)

    @property
    def base(self) -> Path:
        return self.work / "student" / "base"

    def split(self, name: str) -> Path:
        return self.work / "gold" / f"{name}.spacy"

    def student_config(self) -> Config:
        return load_template("span_proposer", self.row.lang)

    def student_vectors(self) -> str | Path | None:
        return self.row.vectors

    def corrections(self) -> Path:
        """The corpus that corrects the student."""
        return self.split("train")

    def finish(self, nlp: Language) -> None:
        """Make any last changes to the pipeline, before it is written."""

    def chains(self, split: str) -> list[Doc]:
        return [
            doc for doc in read_converted(self.split(split), Vocab()) if gold_links(doc)
        ]

    def _gold_passages(self, split: str) -> Iterator[Doc]:
        for doc in read_converted(self.split(split), Vocab()):
            yield from cut_gold(doc, _SENTENCES_IN_A_PASSAGE, raw=True)

    def _train(self, config: Config, train: Path, output: Path, start: Start) -> None:
        corpora = {"train": str(train.resolve()), "dev": str(self.split("dev").resolve())}
        inputs = [*corpora.values(), *start.pipelines]
        with output_job(output, inputs, [], [LAST, BEST], restart=False) as job:
            if Run(config=config, corpora=corpora).train_for(job, start):
                job.publish()
