"""The one loader: from annotations in any form to gold Docs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path, PurePath
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..annotations.gold import GOLD_KEY, gold_attrs
from ..errors import InputError
from ..progress import logger, progress
from .align import Aligner
from .docbin import fill_gold_group, with_both_layers
from .document import DOCUMENT_TOKENS
from .formats import spacy_docbin
from .heads import to_heads
from .labels import LabelRules
from .log import ConversionLog
from .reading import annotation_files, identified
from .repeats import read_joined
from .reshape import cut, pretokenized
from .source import Misaligned, ReadOptions, Source, as_list, source_of_records
from .splitting import GroupsById, group_of, own_group

# With fewer mentions than these, a high share of them says little.
_ENOUGH_TO_JUDGE_TOKENS, _ENOUGH_TO_JUDGE_ENDS = 10, 3
# A pipeline remembers every word that it meets, so a fresh one takes over after these.
_WORDS_PER_PIPELINE = 250_000
_HEADLESS = "mentions have no known head, and keep their extent"
_UNLISTED = "documents are not in the list of ids"
_COPIES = "documents of a .spacy file are in the other files too, and are read from those"

# Each is a Document, or a Doc that is kept as it is.
_Items = Iterator[tuple[Source, Any]]


@dataclass(kw_only=True)
class GoldLoader:
    """Reads one input, and keeps count of what it found there."""

    data: Path | list[Any]  # a file or a folder, or Docs, or records
    make_nlp: Callable[[], Language]
    options: ReadOptions = ReadOptions()
    labels: LabelRules = field(default_factory=LabelRules)
    log: ConversionLog = field(default_factory=ConversionLog)
    outputs: Sequence[Path] = ()  # are not read, should they lie in the input
    # Docs come as they are, with all their layers, and none of the options below applies.
    keeps_docs: bool = False
    ids: set[str] | None = None
    allow_empty: bool = False
    heads: bool = False
    bare_names: bool = False
    pretokenized: bool = False
    sentences: int = 0
    misaligned: Misaligned | None = None
    strict: bool = False

    @property
    def name(self) -> str:
        return str(self.data) if isinstance(self.data, Path) else "The data"

    def docs(self) -> Iterator[Doc]:
        """Raises at the end if the input as a whole is at fault."""
        align, log = Aligner(self.log, self.misaligned or Misaligned.SPLIT), self.log
        nlp, renewed = self.make_nlp(), 0
        items = self._read(nlp.vocab)
        documents = items if self.keeps_docs else self._reshaped(self._listed(items))
        for _, item in progress(documents, "Reading the gold", "documents"):
            if log.tokens - renewed > _WORDS_PER_PIPELINE:
                nlp, renewed = self.make_nlp(), log.tokens
            if isinstance(item, Doc):
                log.documents += 1
                log.tokens += len(item)
                log.labels.update(span.label_ for span in item.spans.get(GOLD_KEY, ()))
                yield item
            else:
                yield align(item, nlp)
        self._check_fit(align, nlp.lang)
        self._check_counts()

    def summary(self) -> list[str]:
        if self.keeps_docs and set(self.log.formats) == {"spacy"} and not self.log.notes:
            return []
        unused = sorted(self.labels.unused)
        return [
            *self.log.summary(),
            *(f"  Warning: no label matches {p!r}" for p in unused),
        ]

    def _read(self, vocab: Vocab) -> _Items:
        """Read the files.

        What a .spacy file holds of the other files' documents is a copy, and stays out.
        """
        if isinstance(self.data, Path):
            sources = annotation_files(self.data, self.options, self.log, self.outputs)
        elif all(isinstance(item, Doc) for item in self.data):
            source = Source(
                Path("docs.spacy"), shown="the Docs", options=self.options, log=self.log
            )
            yield from self._from_docs(source, (doc.copy() for doc in self.data))
            return
        else:
            sources = [source_of_records(self.data, self.options, self.log)]
        converted = dict.fromkeys(filter(spacy_docbin.recognise, sources))
        groups: set[str | None] = set()
        for source, document in read_joined([s for s in sources if s not in converted]):
            if converted:
                groups |= {document.group, own_group(document.text)}
            yield source, document
        for source in converted:
            for _, item in self._from_docs(source, spacy_docbin.read_docs(source, vocab)):
                group = group_of(item) if isinstance(item, Doc) else item.group
                if groups and not groups.isdisjoint([group, own_group(item.text)]):
                    self.log.note(_COPIES)
                else:
                    yield source, item

    def _from_docs(self, source: Source, docs: Iterable[Doc]) -> _Items:
        self.log.formats["spacy"] += 1
        if not self.keeps_docs:
            for document in identified(source, spacy_docbin.to_documents(source, docs)):
                yield source, document
            return
        groups = GroupsById()
        for doc in docs:
            if len(doc.spans) == 1 and GOLD_KEY not in doc.spans:
                fill_gold_group(doc)  # as from a corpus that was made for spancat
            attrs = gold_attrs(with_both_layers(doc))
            attrs["group"] = attrs.get("group") or groups(attrs.get("id"), doc.text)
            yield source, doc

    def _reshaped(self, items: _Items) -> _Items:
        first = list(islice(items, 2))
        # Those whose documents are only what fits in memory, or the whole input.
        unmarked = {first[0][0]} if len(first) == 1 else set()
        for source, document in chain(first, items):
            document = self.labels(document)
            document.bare_names |= self.bare_names
            if self.heads:
                document, headless = to_heads(document)
                self.log.note(_HEADLESS, count=headless)
            if self.pretokenized:
                document = pretokenized(document)
            if not self.sentences:
                yield source, document
                continue
            if len(document.tokens or ()) >= DOCUMENT_TOKENS:
                unmarked.add(source)
            is_unnamed = source in unmarked and document.group == own_group(document.text)
            for piece in cut(document, self.sentences):
                yield (
                    source,
                    replace(piece, group=own_group(piece.text)) if is_unnamed else piece,
                )

    def _listed(self, items: _Items) -> _Items:
        if self.ids is None:
            yield from items
            return
        # An id may name the document's file in another of a corpus's forms: x.tsv for x.ann.
        files = [PurePath(id) for id in self.ids - self._file_names()]
        names = {id.stem: str(id) for id in files if id.suffix[1:].isalpha()}
        names |= {id: id for id in self.ids}
        unmatched = set(self.ids)
        for source, document in items:
            known_as = [document.id, source.name, source.stem]
            if matched := {names[name] for name in known_as if name in names}:
                unmatched -= matched
                yield source, document
            else:
                self.log.note(_UNLISTED)
        if self.ids and unmatched == self.ids and self.log.notes[_UNLISTED]:
            raise InputError(
                f"{self.name}: none of its {self.log.notes[_UNLISTED]} documents is in the "
                f"list of ids, which has names such as {min(self.ids)!r}."
            )
        self.log.note("ids in the list match no document", count=len(unmatched))

    def _file_names(self) -> set[str]:
        if not isinstance(self.data, Path):
            return set()
        sources = annotation_files(self.data, self.options, ConversionLog(), self.outputs)
        return {source.name for source in sources}

    def _check_fit(self, align: Aligner, lang: str | None) -> None:
        """Whether the offsets and the tokenizer suit the corpus."""
        judged = align.judged
        if align.one_short * 2 > judged and self.options.ends is None:
            advice = "Pass --ends inclusive, or --ends exclusive if they are right"
            if judged >= _ENOUGH_TO_JUDGE_ENDS and self.misaligned != Misaligned.SPLIT:
                raise InputError(
                    f"{self.name}: {align.one_short} of {judged} mentions end one letter short "
                    f"of a word, so the ends look inclusive. {advice}."
                )
            self.log.note(
                f"mentions end one letter short of a word, so the ends may be inclusive. {advice}",
                count=align.one_short,
            )
        telling = align.misaligned if judged >= _ENOUGH_TO_JUDGE_TOKENS else align.unspaced
        if telling * 2 > judged and self.misaligned != Misaligned.SPLIT:
            raise InputError(
                f"{self.name}: {align.misaligned} of {judged} mentions start or end inside a "
                f"token of the {lang!r} tokenizer. Name the language with --lang, or what the "
                "offsets count with --offsets. If both are right, pass --misaligned split."
            )

    def _check_counts(self) -> None:
        log = self.log
        if not log.documents:
            notes = "".join(f" {count:,} {what}." for what, count in log.notes.items())
            raise InputError(f"{self.name}: holds no document to convert.{notes}")
        if not log.kept and not self.allow_empty:
            skips = "".join(f" {n:,} skipped: {why}." for why, n in log.skipped.items())
            raise InputError(
                f"{self.name}: no mention in its {log.documents} documents, read as "
                f"{', '.join([*log.formats, *log.readings])}.{skips} If that is expected, "
                "pass --allow-empty."
            )
        if log.notes[_HEADLESS] >= max(1, log.read):
            raise InputError(
                f"{self.name}: --heads needs a head field or a dependency tree, and no "
                "mention has either. In a corpus of names, the extents are the heads."
            )
        if self.strict and log.lost:
            raise InputError(
                f"{self.name}: --strict, and {log.lost:,} mentions would be lost. --report "
                f"lists them. The first is {log.first_loss}."
            )


def load_gold(
    data: Any, nlp: Language, encoding: str = "utf-8", outputs: Sequence[Path] = ()
) -> list[Doc]:
    """Read gold as every command but `convert` does. `nlp` tokenises what has no tokens."""
    loader = GoldLoader(
        data=Path(data) if isinstance(data, str | Path) else as_list(data),
        make_nlp=lambda: nlp,
        options=ReadOptions(encoding=encoding),
        outputs=outputs,
        keeps_docs=True,
        allow_empty=True,
    )
    docs = list(loader.docs())
    for line in loader.summary():
        logger.info(line)
    return docs
