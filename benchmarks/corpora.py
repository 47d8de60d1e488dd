"""The corpora of the benchmarks, with their test sets from elsewhere."""

from itertools import groupby
from pathlib import Path

from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from scripts import project
from spacy_mdrnn.annotations.gold import GOLD_KEY, gold_attrs
from spacy_mdrnn.api import convert
from spacy_mdrnn.corpus.docbin import read_converted, write_docbin
from spacy_mdrnn.corpus.splitting import SPLITS

TITLES = {
    "conll2003": "CoNLL-2003",
    "dutch": "Dutch CoNLL-2002",
    "litbank": "LitBank",
    "gum": "GUM",
    "genia": "GENIA",
    "wikigold": "WikiGold",
    "lower-cased": "its test set in lower case",
    "ai": "AI",
    "music": "music",
    "politics": "politics",
}
# Further test sets for a corpus's models.
ELSEWHERE = {"conll2003": ["lower-cased", "wikigold"]}


def prepare(name: str, data: Path, folder: Path) -> None:
    if name == "genia":
        return _prepare_genia(data / name, folder)
    project.convert(name, data, folder)
    if name == "conll2003":
        docs = read_converted(folder / "test.spacy", Vocab())
        write_docbin(folder / "lower-cased.spacy", map(_lower_cased, docs))
        convert(data / "wikigold", folder / "wikigold.spacy")


def prepare_crossner(source: Path, folder: Path) -> None:
    for split in SPLITS:
        convert(source / f"{split}.txt", folder / f"{split}.spacy", sentences=1)


def _prepare_genia(source: Path, folder: Path) -> None:
    """Trains on its dev file, of which every tenth abstract chooses model-best."""
    abstracts = {}
    for split in ("dev", "test"):
        convert(source / f"{split}.jsonl.gz", folder / f"{split}.spacy")
        sentences = read_converted(folder / f"{split}.spacy", Vocab())
        by_id = groupby(sentences, lambda doc: gold_attrs(doc)["id"].rpartition("-")[0])
        abstracts[split] = [_joined(list(group)) for _, group in by_id]
    held_out = abstracts["dev"][::10]
    del abstracts["dev"][::10]
    write_docbin(folder / "train.spacy", abstracts["dev"])
    write_docbin(folder / "dev.spacy", held_out)
    write_docbin(folder / "test.spacy", abstracts["test"])


def _joined(sentences: list[Doc]) -> Doc:
    doc = Doc.from_docs(sentences)
    doc.spans[GOLD_KEY].attrs = {}
    return doc


def _lower_cased(doc: Doc) -> Doc:
    lower = Doc(
        doc.vocab,
        words=[token.text.lower() for token in doc],
        spaces=[bool(token.whitespace_) for token in doc],
        sent_starts=[token.is_sent_start for token in doc],
    )
    lower.set_ents([Span(lower, ent.start, ent.end, ent.label_) for ent in doc.ents])
    return lower
