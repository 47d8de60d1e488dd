"""The component for flat mentions."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model

from ..models.request import Backend
from ..models.shim import get_shim
from ..spans.agreement import agree
from ..spans.overlap import select
from ..spans.records import Scored
from .base import MentionPipe
from .base_pipeline import BASE_LEARN_RATE, open_base
from .defaults import MENTION_DETECTOR
from .extensions import EXTENSIONS
from .host import prepare_host

# A tagger's best path leaves out what is unlikely. A proposer needs a threshold for that.
_PROPOSER_THRESHOLD = 0.25


class MentionDetector(MentionPipe):
    """Learns from `doc.ents`. Writes them, and a span group with their scores."""

    @property
    def _gold_key(self) -> None:
        return None

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: list[str] | None = None,
        vectors: str | None = None,
        gazetteers: Path | list[Path] | None = None,
        triggers: Path | list[Path] | None = None,
        base: str | None = None,
        base_learn_rate: float = BASE_LEARN_RATE,
    ) -> None:
        """Collect labels, words and word lists, and build a network with fresh weights.

        Lists that the model uses, and that no files are given for, come from the examples.
        """
        lists = {"gazetteers": gazetteers, "triggers": triggers}
        start = None if base is None else open_base(base, base_learn_rate, self, nlp)
        self._initialize(get_examples, labels, vectors, start, lists)
        if (get_shim(self.model).spec.base or {}).get("head") and not self.threshold:
            self.threshold = _PROPOSER_THRESHOLD

    def _annotate(self, doc: Doc, ranked: list[Scored], threshold: float) -> None:
        if self.agreement:
            ranked = agree(doc, ranked, self.agreement)
        # One label for an extent, and one reading where two windows disagree.
        found = select((span for span in ranked if span.score >= threshold), "flat")
        _, spans = self._write_spans(doc, found)
        self._write_ents(doc, spans, is_flat=True)


@Language.factory(
    "mention_detector",
    assigns=["doc.ents", "doc.spans", "token.ent_iob", "token.ent_type", *EXTENSIONS],
    default_config=MENTION_DETECTOR,
    default_score_weights={
        "ents_f": 1.0,
        "ents_p": 0.0,
        "ents_r": 0.0,
        "ents_per_type": None,
    },
)
def make_mention_detector(
    nlp: Language,
    name: str,
    model: Model,
    segmenter: Any,  # a Segmenter. Older spaCy refuses a subclass of a dataclass.
    scorer: Callable[..., dict[str, Any]] | None,
    spans_key: str,
    threshold: float,
    label_thresholds: dict[str, float] | None,
    agreement: float,
    overwrite: bool | list[str],
    batch_tokens: int,
    max_text_length: int | None,
    set_sents: bool,
    backend: Backend,
    training_threads: int | None,
) -> MentionDetector:
    prepare_host(nlp, max_text_length)
    return MentionDetector(
        nlp.vocab,
        model,
        name,
        segmenter=segmenter,
        scorer=scorer,
        spans_key=spans_key,
        threshold=threshold,
        label_thresholds=label_thresholds,
        agreement=agreement,
        overwrite=overwrite,
        set_sents=set_sents,
        batch_tokens=batch_tokens,
        backend=backend,
        training_threads=training_threads,
    )
