"""Where the train, dev and test sets of a named corpus lie in a data folder."""

from pathlib import Path
from typing import NamedTuple

from .document import InputError

SPLITS = ("train", "dev", "test")


class Split(NamedTuple):
    source: Path
    ids: str | None = None  # as `read_ids` takes them


class _Layout(NamedTuple):
    folder: str
    lang: str
    source: str  # {split} stands for the split's name, {conll} for CoNLL's name for it
    ids: str | None = None


CORPORA = {
    "sample": _Layout("sample", "en", "{split}.jsonl"),
    "litbank": _Layout("litbank", "en", "entities/tsv", "{split}.ids"),
    "gum": _Layout("gum", "en", "dep", "splits.md#{split}"),
    "dutch": _Layout("conll2002", "nl", "ned.{conll}"),
    "conll2003": _Layout("conll2003", "en", "eng.{conll}"),
}


def find_splits(corpus: str, data: Path) -> dict[str, Split]:
    """A name that we do not know is the user's own files, in `data/corpus` or `data`."""
    if corpus not in CORPORA:
        folder = data / corpus if (data / corpus).is_dir() else data
        return {split: Split(_own_file(corpus, folder, split)) for split in SPLITS}
    layout = CORPORA[corpus]
    folder = data / layout.folder
    splits = {
        split: Split(
            folder / layout.source.format(split=split, conll=conll),
            layout.ids and str(folder / layout.ids.format(split=split)),
        )
        for split, conll in zip(SPLITS, ("train", "testa", "testb"), strict=True)
    }
    for source, _ in splits.values():
        if not source.exists():
            raise InputError(
                f"{source}: not found. Is {corpus!r} the right corpus, and {data} its folder?"
            )
    return splits


def _own_file(corpus: str, folder: Path, split: str) -> Path:
    found = sorted([*folder.glob(split), *folder.glob(f"{split}.*")])
    if len(found) != 1:
        raise InputError(
            f"{folder}: expected one file or folder named {split} or {split}.*, found "
            f"{', '.join(path.name for path in found) or 'none'}. {corpus!r} is taken for "
            f"a corpus of your own, as it is none of: {', '.join(CORPORA)}."
        )
    return found[0]
