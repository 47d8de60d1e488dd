"""From gold and plain text to a package.

Each step is a call of `spacy_mdrnn.api`. Those are jobs: a stopped one goes on where it was, a
finished one is kept, and one whose data or settings have changed is done again.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from scripts import project
from spacy_mdrnn import InputError, api
from spacy_mdrnn.components.loading import open_base
from spacy_mdrnn.model.shim import get_shim

from .inputs import check_inputs, pipeline_at
from .packaging import alone, write_package
from .table import Row
from .teacher import save_lower_layers, teacher_settings

STEPS = ("gold", "teacher", "student", "correct", "link", "package")
PROPOSER = "components.span_proposer"
LINKER = "mention_linker"
_SENTENCES_IN_A_PASSAGE = 4
_GOLD_SHARE_OF_LINKS = 0.5
_CHANCE = 0.002  # A gain in F1 that is no larger may be the luck of one run.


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
        row = self.row
        check_inputs(row, self.data)
        if not (text := self.data / row.text).exists():
            raise InputError(f"{text}: not found. It should hold the plain text.")
        if row.vectors and not (
            spacy.util.is_package(row.vectors) or Path(row.vectors).exists()
        ):
            raise InputError(
                f"vectors = {row.vectors}: is no folder and no installed pipeline."
            )
        if not (row.teacher or row.base_commit):
            raise InputError(f"[{row.name}] needs a teacher, or a base_commit to correct.")
        if row.base_share and not row.base_commit:
            raise InputError(f"[{row.name}] has a base_share, so it needs a base_commit.")
        spacy.blank(row.lang).add_pipe("span_proposer", config=row.settings)

    def gold(self) -> None:
        project.convert(self.row.corpus, self.data, self.work / "gold", lang=self.row.lang)

    def teacher(self) -> None:
        """Fine-tune a transformer on the gold."""
        row = self.row
        if row.teacher:
            settings = teacher_settings(row, self.work / "transformer", self.bfloat16)
            trained = api.train(
                self.split("train"),
                self.work / "teacher",
                dev=self.split("dev"),
                config="span_proposer_trf",
                set=settings | self.segmenter(),
                steps=row.teacher_steps,
                threshold=0.3,
                lang=row.lang,
            )
            print(trained)

    def student(self) -> None:
        """Let a default network learn the teacher's states and its spans, on the plain text."""
        row = self.row
        if row.teacher:
            api.pretrain(
                self.data / row.text,
                self.work / "student",
                teacher=self.work / "teacher/model-best",
                lang=row.lang,
                base=self.earlier() or "none",
                vectors=self.student_vectors(),
                words=row.words,
                gold=self.split("train") if row.gold_as_text else None,
                held_out=[self.passages("dev"), self.passages("test")],
                epochs=row.epochs,
                hidden_width=row.hidden_width,
                n_process=self.n_process,
                bfloat16=self.bfloat16,
            )

    def correct(self) -> None:
        """The student has learned the task from its teacher, so the gold only corrects it."""
        row = self.row
        base = str(self.work / "student/base" if row.teacher else self.earlier())
        settings = {
            "training.optimizer.learn_rate.initial_rate": row.gold_learn_rate,
            f"{PROPOSER}.model.embed.dropout": 0.1,
            f"{PROPOSER}.model.encode.dropout": 0.1,
            "initialize.tokenizer": {"learn": False, "sources": {"base": base}},
        }
        trained = api.train(
            self.corrections(),
            self.work / "corrected",
            dev=self.split("dev"),
            component="span_proposer",
            base=base,
            set=settings | self.segmenter(),
            steps=row.gold_steps,
            threshold=row.settings.get("threshold"),
        )
        print(trained)
        corrected = trained.load()
        if row.base_share:
            pipe: Any = corrected.get_pipe("span_proposer")
            earlier = open_base(str(self.earlier()), 1.0, pipe, None)
            earlier.blend_into(get_shim(pipe.model), row.base_share)
        nlp = alone(corrected, row.settings)
        self.finish(nlp)
        self._best_on_dev(nlp).to_disk(self.work / "proposer")

    def _best_on_dev(self, new: Language) -> Language:
        """Gives the weights of the row's `rival_commit`, unless the new ones are better."""
        row = self.row
        if row.rival_commit is None:
            return new
        rival = alone(
            spacy.load(pipeline_at(row.rival_commit, row.name, self.work)), row.settings
        )
        old_f1, new_f1 = (api.evaluate(nlp, self.split("dev")).f1 for nlp in (rival, new))
        print(f"On dev, F1 is {new_f1:.1%} anew, and {old_f1:.1%} at {row.rival_commit}")
        return new if new_f1 > old_f1 + _CHANCE else rival

    def link(self) -> None:
        """Train a linker on the finished proposer, if there are chains to learn."""
        if not (chains := self.chains("train")):
            return
        row, dev, output = self.row, self.chains("dev"), self.work / "linker"
        settings: Any = {"base": self.work / "proposer", "steps": row.linker_steps}
        if row.linker_teacher is None:
            print(api.train(chains, output / LINKER, dev=dev, component=LINKER, **settings))
            return
        save_lower_layers(*row.linker_teacher, encoder := self.work / "encoder")
        trained = api.distill(
            encoder,
            self.text_to_link(),
            chains,
            dev,
            output,
            config=LINKER,
            words=row.linker_words,
            test=[self.chains("test")],
            gold_share=_GOLD_SHARE_OF_LINKS,
            n_process=self.n_process,
            bfloat16=self.bfloat16,
            **settings,
        )
        print(trained)

    def package(self) -> None:
        nlp = spacy.load(self.work / "proposer")
        if (linker := self.work / f"linker/{LINKER}/model-best/{LINKER}").exists():
            pipe: Any = nlp.add_pipe(LINKER, config=self.row.linker_settings)
            pipe.from_disk(linker)
            pipe.round_weights()
        write_package(nlp, self.row, self.packages)

    def earlier(self) -> Path | None:
        """Gives the folder of the earlier weights that the pipeline learns on from, if any."""
        commit = self.row.base_commit
        return None if commit is None else pipeline_at(commit, self.row.name, self.work)

    def split(self, name: str) -> Path:
        return self.work / "gold" / f"{name}.spacy"

    def passages(self, split: str) -> list[Doc]:
        return api.convert(self.split(split), sentences=_SENTENCES_IN_A_PASSAGE).docs

    def segmenter(self) -> dict[str, Any]:
        """Gives the overrides for the segmenter of the teacher and of the student."""
        return {}

    def student_vectors(self) -> str | Path | None:
        return self.row.vectors

    def corrections(self) -> Any:
        """Gives the gold that corrects the student."""
        return self.split("train")

    def text_to_link(self) -> Any:
        """Gives the plain text from which the linker's teacher labels a sample."""
        return self.data / self.row.text

    def finish(self, nlp: Language) -> None:
        """Make any last changes to the pipeline, before its linker is trained."""

    def chains(self, split: str) -> list[Doc]:
        docs = api.convert(self.split(split), lang=self.row.lang).docs
        return [doc for doc in docs if "chains" in doc.spans["mg"].attrs]
