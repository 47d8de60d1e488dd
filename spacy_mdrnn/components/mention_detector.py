"""The component for flat mentions."""

from collections.abc import Callable, Iterable
from pathlib import Path

from spacy.language import Language
from spacy.training import Example

from ..annotations.tokens import TokenTable
from ..defaults import default_base_learn_rate
from ..model.default.stages import SpanDecoderConfig
from ..model.shim import get_shim
from ..spans.agreement import agree
from ..spans.records import Findings
from ..spans.table import SpanTable, without_conflicts
from .settings import SpanSettings
from .trainable import TrainableMentionPipe

# A tagger's best path leaves out what is unlikely. A proposer needs a threshold for that.
_PROPOSER_THRESHOLD = 0.25


class MentionDetector(TrainableMentionPipe):
    """Learns from `doc.ents`. Writes them, and a span group with their scores."""

    factory = "mention_detector"
    schema = SpanSettings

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
        base_learn_rate: float = default_base_learn_rate("mention_detector"),
    ) -> None:
        """Collect labels, words and word lists, and build a network with fresh weights.

        Lists that the model uses, and that no files are given for, come from the examples.
        """
        lists = {"gazetteers": gazetteers, "triggers": triggers}
        self._initialize(get_examples, nlp, labels, vectors, base, base_learn_rate, lists)

    def _settle(self) -> None:
        super()._settle()
        if self.cfg["threshold"] is None and (shim := get_shim(self.model)).is_built:
            is_proposer = isinstance(shim.shaped_architecture.decode, SpanDecoderConfig)
            self.threshold = _PROPOSER_THRESHOLD if is_proposer else 0.0

    def _annotate(
        self, tokens: TokenTable, found: Findings[SpanTable], threshold: float
    ) -> None:
        spans = found.mentions
        if self.agreement:
            spans = agree(tokens, spans, self.agreement)
        # One label for an extent, and one reading where two windows disagree.
        chosen = without_conflicts(spans.compress(spans["score"] >= threshold), "flat")
        for doc, ents in zip(
            tokens.docs, self._write_mentions(tokens, chosen), strict=True
        ):
            self._write_ents(doc, ents)
