"""From a file or folder of annotations to gold Docs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from spacy.language import Language
from spacy.tokens import Doc
from tqdm import tqdm

from ..errors import InputError
from ..spans.gold import BARE_NAMES_ATTR, GOLD_KEY
from .align import Aligner
from .document import Document
from .heads import to_heads
from .labels import LabelRules
from .options import Misaligned, ReadOptions
from .reading import annotation_files
from .repeats import read_joined
from .reshape import cut, pretokenized
from .tally import Tally
from .writing import GROUP

# With fewer mentions than these, a high share of them says little.
_ENOUGH_TO_JUDGE_TOKENS, _ENOUGH_TO_JUDGE_ENDS = 10, 3
# A pipeline remembers every word that it meets, so a fresh one takes over after these.
_WORDS_PER_PIPELINE = 250_000
_HEADLESS = "mentions have no known head, and keep their extent"
_UNLISTED = "documents are not in the list of ids"


@dataclass(kw_only=True)
class Conversion:
    """Reads one input, and keeps count of what it found there."""

    path: Path
    make_nlp: Callable[[], Language]
    options: ReadOptions = ReadOptions()
    labels: LabelRules = field(default_factory=LabelRules)
    tally: Tally = field(default_factory=Tally)
    output: Path | None = None  # is not read, should it lie in the input
    ids: set[str] | None = None
    allow_empty: bool = False
    heads: bool = False
    bare_names: bool = False
    pretokenized: bool = False
    sentences: int = 0
    misaligned: Misaligned | None = None
    strict: bool = False

    def docs(self) -> Iterator[Doc]:
        """Raises at the end if the input as a whole is at fault."""
        align, tally = Aligner(self.tally, self.misaligned or Misaligned.SPLIT), self.tally
        nlp, renewed = self.make_nlp(), 0
        for document in tqdm(
            self._documents(), unit=" documents", disable=None, leave=False
        ):
            if tally.tokens - renewed > _WORDS_PER_PIPELINE:
                nlp, renewed = self.make_nlp(), tally.tokens
            doc = align(document, nlp)
            doc.user_data[GROUP] = document.group
            if self.bare_names and GOLD_KEY in doc.spans:
                doc.spans[GOLD_KEY].attrs[BARE_NAMES_ATTR] = True
            yield doc
        self._check_fit(align, nlp.lang)
        self._check_counts()

    def summary(self) -> list[str]:
        unused = sorted(self.labels.unused)
        return [
            *self.tally.summary(),
            *(f"  Warning: no label matches {p!r}" for p in unused),
        ]

    def _documents(self) -> Iterator[Document]:
        for document in self._listed():
            document = self.labels(document)
            if self.heads:
                document, headless = to_heads(document)
                self.tally.note(_HEADLESS, count=headless)
            if self.pretokenized:
                document = pretokenized(document)
            yield from cut(document, self.sentences) if self.sentences else [document]

    def _listed(self) -> Iterator[Document]:
        sources = annotation_files(self.path, self.options, self.tally, self.output)
        ids = self.ids or set()
        # An id may name the document's file in another of a corpus's forms: x.tsv for x.ann.
        absent = map(PurePath, ids - {source.name for source in sources})
        names = {id.stem: str(id) for id in absent if id.suffix[1:].isalpha()}
        names |= {id: id for id in ids}
        unmatched = set(ids)
        for source, document in read_joined(sources):
            known_as = [document.id, source.name, source.stem]
            if matched := {names[name] for name in known_as if name in names}:
                unmatched -= matched
            elif self.ids is not None:
                self.tally.note(_UNLISTED)
                continue
            yield document
        if ids and unmatched == ids and self.tally.notes[_UNLISTED]:
            raise InputError(
                f"{self.path}: none of its {self.tally.notes[_UNLISTED]} documents is in the "
                f"list of ids, which has names such as {min(ids)!r}."
            )
        self.tally.note("ids in the list match no document", count=len(unmatched))

    def _check_fit(self, align: Aligner, lang: str | None) -> None:
        """Whether the offsets and the tokenizer suit the corpus."""
        judged = align.judged
        if align.one_short * 2 > judged and self.options.ends is None:
            advice = "Pass --ends inclusive, or --ends exclusive if they are right"
            if judged >= _ENOUGH_TO_JUDGE_ENDS and self.misaligned != Misaligned.SPLIT:
                raise InputError(
                    f"{self.path}: {align.one_short} of {judged} mentions end one letter short "
                    f"of a word, so the ends look inclusive. {advice}."
                )
            self.tally.note(
                f"mentions end one letter short of a word, so the ends may be inclusive. {advice}",
                count=align.one_short,
            )
        telling = align.misaligned if judged >= _ENOUGH_TO_JUDGE_TOKENS else align.unspaced
        if telling * 2 > judged and self.misaligned != Misaligned.SPLIT:
            raise InputError(
                f"{self.path}: {align.misaligned} of {judged} mentions start or end inside a "
                f"token of the {lang!r} tokenizer. Name the language with --lang, or what the "
                "offsets count with --offsets. If both are right, pass --misaligned split."
            )

    def _check_counts(self) -> None:
        tally = self.tally
        if not tally.documents:
            notes = "".join(f" {count:,} {what}." for what, count in tally.notes.items())
            raise InputError(f"{self.path}: holds no document to convert.{notes}")
        if not tally.kept and not self.allow_empty:
            skips = "".join(f" {n:,} skipped: {why}." for why, n in tally.skipped.items())
            raise InputError(
                f"{self.path}: no mention in its {tally.documents} documents, read as "
                f"{', '.join(tally.formats)}.{skips} If that is expected, pass --allow-empty."
            )
        if tally.notes[_HEADLESS] >= max(1, tally.read):
            raise InputError(
                f"{self.path}: --heads needs a head field or a dependency tree, and no "
                "mention has either. In a corpus of names, the extents are the heads."
            )
        if self.strict and tally.lost:
            raise InputError(
                f"{self.path}: --strict, and {tally.lost:,} mentions would be lost. --report "
                f"lists them. The first is {tally.first_loss}."
            )
