"""The count of what a conversion read, and of what became of it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from unicodedata import normalize

from .document import Mention

DUPLICATE = "duplicate"
FILTERED = "left out by --keep or --drop"
_NO_LOSS = (DUPLICATE, FILTERED)
_LABELS_SHOWN = 20


@dataclass
class ConversionLog:
    report: Callable[[str], None] | None = None  # is told each case
    documents: int = 0
    sentences: int = 0
    tokens: int = 0
    repaired: int = 0
    first_loss: str | None = None
    formats: Counter[str] = field(default_factory=Counter)
    readings: Counter[str] = field(default_factory=Counter)
    labels: Counter[str] = field(default_factory=Counter)
    kinds: Counter[str] = field(default_factory=Counter)
    repairs: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    notes: Counter[str] = field(default_factory=Counter)

    @property
    def kept(self) -> int:
        return self.labels.total()

    @property
    def read(self) -> int:
        return self.kept + self.skipped.total()

    @property
    def lost(self) -> int:
        return sum(n for reason, n in self.skipped.items() if reason not in _NO_LOSS)

    def keep(self, mention: Mention, text: str) -> None:
        """`text` is the document's."""
        self.labels[mention.label] += 1
        self.kinds.update([mention.kind] if mention.kind else [])
        self.repaired += bool(mention.repairs)
        self.repairs.update(mention.repairs)
        for reason in mention.repairs:
            self._tell(_case(mention, text, f"repaired: {reason}"))

    def skip(self, mention: Mention, text: str, reason: str) -> None:
        self.skipped[reason] += 1
        case = _case(mention, text, f"skipped: {reason}")
        self._tell(case)
        if reason not in _NO_LOSS:
            self.first_loss = self.first_loss or case

    def note(self, what: str, place: str | None = None, count: int = 1) -> None:
        """Count anything else. `what` is a plural, to follow the count."""
        if count:
            self.notes[what] += count
            if place:
                self._tell(f"{place}: counted among: {what}")

    def read_as(self, reading: str) -> None:
        """Say how a file was understood, where its format leaves a choice."""
        self.readings[reading] += 1

    def _tell(self, case: str) -> None:
        if self.report:
            self.report(case)

    def summary(self) -> list[str]:
        sizes = f"{self.documents:,} documents, "
        if self.sentences:
            sizes += f"{self.sentences:,} sentences, "
        kinds = ", ".join(f"{kind} {n:,}" for kind, n in sorted(self.kinds.items()))
        listed = ", ".join(f"{k} {n:,}" for k, n in self.labels.most_common(_LABELS_SHOWN))
        more = len(self.labels) - _LABELS_SHOWN
        return [
            "Format: " + ", ".join(f"{f} ({n:,} files)" for f, n in self.formats.items()),
            *(
                f"  as {reading} ({count:,} files)"
                for reading, count in self.readings.items()
            ),
            f"Read {sizes}{self.tokens:,} tokens",
            *(f"  {count:,} {what}" for what, count in self.notes.items()),
            f"Mentions: {self.read:,} read, {self.kept:,} kept, {self.repaired:,} repaired, "
            f"{self.skipped.total():,} skipped",
            *(f"  {count:,} repaired: {reason}" for reason, count in self.repairs.items()),
            *(f"  {count:,} skipped: {reason}" for reason, count in self.skipped.items()),
            f"Labels: {listed or 'none'}" + (f", and {more} more" if more > 0 else ""),
            *lookalike_warnings(self.labels),
            *([f"Kinds: {kinds}"] if kinds else []),
        ]


def _case(mention: Mention, text: str, outcome: str) -> str:
    words = text[mention.start : mention.end] or mention.text or ""
    return f"{mention.place}: {words[:200]!r} ({mention.label}) {outcome}"


def lookalike_warnings(labels: Iterable[str]) -> Iterator[str]:
    spellings = defaultdict(list)
    for label in labels:
        spellings[normalize("NFKC", label).casefold().rstrip(".")].append(label)
    for alike in spellings.values():
        if len(alike) > 1:
            yield (
                f"  Warning: {' and '.join(alike)} look alike, but are separate labels. "
                "`convert --rename` merges them."
            )
