"""Where the train, dev and test sets of a named corpus lie in a data folder."""

import hashlib
from pathlib import Path
from typing import NamedTuple

from spacy_mdrnn.corpus.formats.ace import document_name, domain_of
from spacy_mdrnn.corpus.ids import read_ids
from spacy_mdrnn.corpus.labels import LabelRules
from spacy_mdrnn.corpus.log import ConversionLog
from spacy_mdrnn.corpus.reading import annotation_files
from spacy_mdrnn.corpus.source import ReadOptions
from spacy_mdrnn.corpus.splitting import SPLITS
from spacy_mdrnn.errors import InputError


class Split(NamedTuple):
    source: Path
    ids: set[str] | None = None


class Layout(NamedTuple):
    folder: str
    lang: str = "en"
    source: str = ""  # {split} stands for the split's name, {conll} for CoNLL's name for it
    ids: str | None = None  # as `read_ids` takes them
    format: str | None = None
    pretokenized: bool = False
    kind_prefixes: tuple[tuple[str, str], ...] = ()  # of labels such as PRON_PER

    def label_rules(self) -> LabelRules:
        return LabelRules(
            keep=[f"{prefix}*" for prefix, _ in self.kind_prefixes],
            rename=[f"{prefix}*=*" for prefix, _ in self.kind_prefixes],
            kind=[f"{prefix}*={kind}" for prefix, kind in self.kind_prefixes],
        )


CORPORA = {
    "sample": Layout("sample", "en", "{split}.jsonl"),
    "litbank": Layout("litbank", "en", "entities/tsv", "{split}.ids"),
    "litbank-mentions": Layout(
        "litbank",
        "en",
        "coref/brat",
        "{split}.ids",
        pretokenized=True,
        kind_prefixes=(("PROP_", "name"), ("NOM_", "nominal"), ("PRON_", "pronoun")),
    ),
    "gum": Layout("gum", "en", "dep", "splits.md#{split}"),
    "dutch": Layout("conll2002", "nl", "ned.{conll}"),
    "germeval": Layout("germeval", "de", "germ.{split}.iob2.gz"),
    "conll2003": Layout("conll2003", "en", "eng.{conll}"),
    "ace2005": Layout("ace2005", format="ace"),
    "ontonotes": Layout("ontonotes", format="conll2012"),
}
_ONTONOTES = {
    "train": ["train"],
    "dev": ["development", "dev"],
    "test": ["conll-2012-test", "test"],
}


def find_splits(corpus: str, data: Path, *, heads: bool = False) -> dict[str, Split]:
    """A name that we do not know is the user's own files, in `data/corpus` or `data`."""
    folder = data / corpus if (data / corpus).is_dir() else data
    if corpus not in CORPORA:
        return {split: Split(_file_of_split(corpus, folder, split)) for split in SPLITS}
    if corpus == "ace2005":
        return {split: Split(folder, ids) for split, ids in _ace_ids(folder, heads).items()}
    if corpus == "ontonotes":
        return {split: Split(_ontonotes_folder(folder, split)) for split in SPLITS}
    layout, splits = CORPORA[corpus], {}
    folder = data / layout.folder
    for split, conll in zip(SPLITS, ("train", "testa", "testb"), strict=True):
        source = folder / layout.source.format(split=split, conll=conll)
        if not source.exists():
            raise InputError(
                f"{source}: not found. Is {corpus!r} the right corpus, and {data} its folder?"
            )
        ids = read_ids(str(folder / layout.ids.format(split=split))) if layout.ids else None
        splits[split] = Split(source, ids)
    return splits


def _file_of_split(corpus: str, folder: Path, split: str) -> Path:
    found = sorted([*folder.glob(split), *folder.glob(f"{split}.*")])
    if len(found) != 1:
        raise InputError(
            f"{folder}: expected one file or folder named {split} or {split}.*, found "
            f"{', '.join(path.name for path in found) or 'none'}. {corpus!r} is taken for "
            f"a corpus of your own, as it is none of: {', '.join(CORPORA)}."
        )
    return found[0]


def _ace_ids(folder: Path, heads: bool) -> dict[str, set[str]]:
    """The recurrent paper's split for heads, and for extents a tenth each to dev and test."""
    sources = annotation_files(folder, ReadOptions(format="ace"), ConversionLog())
    domains = {document_name(s): domain_of(s) for s in sources if s.suffix == ".xml"}
    # A hash in place of `random`, whose order Python's versions need not keep.
    shuffled = sorted(domains, key=lambda id: hashlib.sha256(f"0:{id}".encode()).digest())

    def of(*names: str) -> list[str]:
        return [id for id in shuffled if domains[id] in names]

    if heads:
        half = len(of("bc")) // 2 or 1
        parts = of("news"), of("bc")[:half], of("bc")[half:] + of("cts", "un", "wl")
    else:
        pool = of("news", "bc", "wl")
        tenth = len(pool) // 10 or 1
        parts = pool[2 * tenth :], pool[tenth : 2 * tenth], pool[:tenth]
    for split, ids in zip(SPLITS, parts, strict=True):
        if not ids:
            raise InputError(
                f"{folder}: no document for {split} among its {len(domains)}. Expected ACE "
                "2005's release, with .apf.xml files in data/English/{bc,bn,nw,…}/timex2norm."
            )
    return dict(zip(SPLITS, map(set, parts), strict=True))


def _ontonotes_folder(folder: Path, split: str) -> Path:
    # A folder of skeletons is found too, for its reader to explain.
    for pattern in ("*gold_conll", "*_skel"):
        for name in _ONTONOTES[split]:
            for found in sorted(folder.rglob(name)):
                if any(found.rglob(pattern)):
                    return found
    raise InputError(
        f"{folder}: holds no folder {_ONTONOTES[split][0]} with *gold_conll files. Expected "
        "OntoNotes in the form of CoNLL-2012."
    )
