"""From a file or folder of annotations to gold Docs."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from unicodedata import normalize

from spacy.language import Language
from spacy.tokens import Doc, DocBin
from tqdm import tqdm

from .align import Tally, align
from .document import Document, InputError
from .files import list_files, read_lines, written_whole
from .formats import FORMATS, detect_format
from .heads import to_heads

# With fewer mentions than this, a high share inside tokens says little of the tokenizer.
_ENOUGH_TO_JUDGE = 10
_LABELS_SHOWN = 20


class Conversion:
    """Reads one input, and keeps count of what it found there."""

    def __init__(
        self,
        source: Path,
        nlp: Language,
        *,
        encoding: str = "utf-8",
        ids: set[str] | None = None,
        allow_empty: bool = False,
        heads: bool = False,
    ) -> None:
        self.source = source
        self.nlp = nlp
        self.encoding = encoding
        self.ids = ids
        self.allow_empty = allow_empty
        self.heads = heads
        self.headless = 0
        self.tally = Tally()
        self.formats: Counter[str] = Counter()
        self.files_passed_over = 0
        self.unlisted = 0
        self.ids_not_found = set(ids or ())

    def write(self, output: Path) -> None:
        docbin = DocBin(attrs=["ENT_IOB", "ENT_TYPE", "SENT_START"], docs=self.docs())
        with written_whole(output) as partial:
            partial.write_bytes(docbin.to_bytes())

    def docs(self) -> Iterator[Doc]:
        documents = tqdm(self._documents(), unit=" documents", disable=None, leave=False)
        for document in documents:
            if self.heads:
                document, headless = to_heads(document)
                self.headless += headless
            yield align(document, self.nlp, self.tally)
        self._check()

    def _documents(self) -> Iterator[Document]:
        files, self.files_passed_over = list_files(self.source)
        for file in files:
            # The output of an earlier run may lie in the folder.
            earlier_output = file.suffix == ".spacy"
            lines = [] if earlier_output else read_lines(file, self.encoding)
            if not any(map(str.strip, lines)):
                self.files_passed_over += 1
                continue
            name = detect_format(file, lines)
            self.formats[name] += 1
            for document in FORMATS[name].read(file, lines):
                names = {document.id, file.name, file.stem}
                self.ids_not_found -= names
                if self.ids is None or names & self.ids:
                    yield document
                else:
                    self.unlisted += 1

    def _check(self) -> None:
        tally = self.tally
        if self.unlisted and not tally.documents:
            raise InputError(
                f"{self.source}: none of its {self.unlisted} documents is in the list of "
                f"ids, which has names such as {min(self.ids_not_found)!r}."
            )
        if not tally.documents:
            raise InputError(f"{self.source}: holds no document to convert.")
        if not tally.kept and not self.allow_empty:
            raise InputError(
                f"{self.source}: no mention in its {tally.documents} documents, read as "
                f"{', '.join(self.formats)}. If that is expected, pass --allow-empty."
            )
        if self.headless and self.headless == tally.read:
            raise InputError(
                f"{self.source}: --heads needs a head field or a dependency tree, and no "
                "mention has either. In a corpus of names, the extents are the heads."
            )
        if tally.kept >= _ENOUGH_TO_JUDGE and tally.split * 2 > tally.kept:
            raise InputError(
                f"{self.source}: {tally.split} of {tally.kept} mentions start or end inside "
                f"a token of the {self.nlp.lang!r} tokenizer. Name the language with "
                "--lang, and check that the offsets count characters with exclusive ends."
            )

    def summary(self) -> list[str]:
        """Lines that say what was read, and what became of every mention."""
        tally = self.tally
        sizes = f"{tally.documents:,} documents, "
        if tally.sentences:
            sizes += f"{tally.sentences:,} sentences, "
        notes = [
            (tally.trimmed, "repaired: whitespace trimmed from an edge"),
            (tally.split, "repaired: a token split at an edge"),
            *((count, f"skipped: {reason}") for reason, count in tally.skipped.items()),
            (self.headless, "have no known head, and keep their extent"),
            (tally.not_in_ents, "overlap another, so are in spans['mg'] but not in ents"),
            (tally.unannotated, 'documents have no "spans", and count as unannotated'),
            (self.unlisted, "documents are not in the list of ids"),
            (len(self.ids_not_found), "ids in the list match no document"),
            (self.files_passed_over, "files passed over: hidden, empty or .spacy"),
        ]
        kinds = ", ".join(f"{kind} {n:,}" for kind, n in sorted(tally.kinds.items()))
        return [
            "Format: " + ", ".join(f"{f} ({n:,} files)" for f, n in self.formats.items()),
            f"Read {sizes}{tally.tokens:,} tokens",
            f"Mentions: {tally.read:,} read, {tally.kept:,} kept",
            *(f"  {count:,} {note}" for count, note in notes if count),
            *_label_lines(tally.labels),
            *([f"Kinds: {kinds}"] if kinds else []),
        ]


def _label_lines(labels: Counter[str]) -> Iterator[str]:
    listed = ", ".join(f"{label} {n:,}" for label, n in labels.most_common(_LABELS_SHOWN))
    more = len(labels) - _LABELS_SHOWN
    yield f"Labels: {listed or 'none'}" + (f", and {more} more" if more > 0 else "")
    spellings = defaultdict(list)
    for label in labels:
        spellings[normalize("NFKC", label).casefold().rstrip(".")].append(label)
    for alike in spellings.values():
        if len(alike) > 1:
            yield f"  Warning: {' and '.join(alike)} look alike, but are kept as separate labels"
