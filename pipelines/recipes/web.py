"""The particulars of en_mg_web, which learns on from earlier weights and from en_core_web_trf."""

import hashlib
from pathlib import Path
from typing import Any

import srsly
from spacy.tokens import Doc

from spacy_mdrnn import api

from . import web_text
from .links import partly_annotated, read_gap, read_litbank
from .pronoun_lessons import pronoun_lessons
from .pronoun_text import rich_in_pronouns
from .recipe import PROPOSER, Recipe
from .web_gold import add_coordinations, contract_sentences, read_gum, tweets
from .web_made_up import made_up_names
from .web_text import WEB, Passage, most_doubtful, read_passages


class WebRecipe(Recipe):
    def gold(self) -> None:
        for split in ("train", "dev", "test"):
            docs = read_gum(self.data, split)
            for doc in docs if split == "train" else ():
                add_coordinations(doc)
            api.convert(docs, self.split(split))

    def teacher(self) -> None:
        """The teacher is ready as it is. `pretrain` trains an annotator on its states."""

    def student(self) -> None:
        row, types = self.row, self.row.settings["name_types"]
        passages = self._passages()
        chosen = most_doubtful(passages, self.share)
        names = [
            *list(tweets(self.data, "train"))[:: round(1 / self.share)],
            *contract_sentences(self.data),
            *made_up_names(passages, self.share),
            *(
                _with_own_names(passage, types)
                for passage in chosen
                if passage.source in WEB
            ),
        ]
        gold: list[Any] = [self.split("train"), api.convert(names, bare_names=True).docs]
        api.pretrain(
            [passage.text for passage in chosen if passage.source not in WEB],
            self.work / "student",
            teacher=str(row.teacher),
            base=str(self.earlier()),
            gold=gold,
            rename=[f"{own}={coarse}" for own, coarse in types.items()],
            annotator_steps=row.teacher_steps,
            held_out=[self.split("dev"), self.split("test")],
            epochs=row.epochs,
            n_process=self.n_process,
            bfloat16=self.bfloat16,
        )

    def corrections(self) -> Path:
        """Gives the gold, beside a little of the model-labelled text."""
        return self.work / "student/corpus"

    def segmenter(self) -> dict[str, Any]:
        # The made-up addresses would teach it to read nearby lines together, which costs 2 F1
        # in lower case.
        return {f"{PROPOSER}.segmenter.context_length": 0}

    def chains(self, split: str) -> list[Doc]:
        gum = api.convert(self.split(split)).docs
        litbank = read_litbank(self.data, split, covers=["PER", "LOC"])
        if split != "train":
            # With all ten books, fiction would decide the calibration.
            return [*gum, *list(litbank)[::2]]
        lessons = partly_annotated(pronoun_lessons(self._passages()))
        return [*[*gum, *read_gap(self.data)] * 2, *litbank, *lessons]

    def text_to_link(self) -> list[str]:
        return rich_in_pronouns(self.data / self.row.text, self.data / "novels")

    def _passages(self) -> list[Passage]:
        """Gives what the earlier weights make of the plain text, which takes minutes once."""
        decisive = (
            self.row.base_commit,
            self.row.inputs.get(self.row.text),
            web_text.WORDS,
            self.share,
        )
        kept = (
            self.work
            / f"passages-{hashlib.sha256(repr(decisive).encode()).hexdigest()[:12]}"
        )
        if not kept.exists():
            passages = read_passages(
                self.data / self.row.text, Path(str(self.earlier())), self.share
            )
            srsly.write_msgpack(partial := kept.with_suffix(".partial"), passages)
            partial.rename(kept)
        return [
            Passage(source, text, list(map(tuple, names)))
            for source, text, names in srsly.read_msgpack(kept)
        ]


def _with_own_names(passage: Passage, labels: dict[str, str]) -> dict[str, Any]:
    """Gives a record in which the earlier weights' names overrule the teacher's."""
    spans = [
        {"start": start, "end": end, "label": label}
        for start, end, label, score in passage.names
        if label in labels and score > 0.4 and end <= len(passage.text)
    ]
    return {"text": passage.text, "spans": spans, "covers": list(labels)}
