"""`init`, `convert`, `inspect` and `nest`."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from spacy.tokens import Doc

from ..corpus.docbin import write_docbin
from ..corpus.ids import read_ids
from ..corpus.inspection.learnability import Learnability
from ..corpus.inspection.profile import Profile
from ..corpus.inspection.profile_report import choose_component, describe
from ..corpus.labels import LabelRules, read_label_names
from ..corpus.loader import GoldLoader, load_gold
from ..corpus.log import ConversionLog
from ..corpus.nest import Nester
from ..corpus.source import Ends, Misaligned, ReadOptions, Unit, as_list
from ..corpus.splitting import splits_among
from ..corpus.writing import write_corpus
from ..defaults import shipped_configs
from ..errors import InputError
from ..files.guard import guarded
from ..files.paths import is_path, name_of, path_of
from ..files.writing import atomic_write
from ..progress import logger
from ..text.segmenter.segments import default_segmenter
from ..text.tokenizer import blank
from .arguments import (
    Count,
    FilePath,
    Gold,
    Natural,
    Several,
    Splits,
    choice,
    command,
    several,
)
from .results import Result, Written


@dataclass(frozen=True, kw_only=True, repr=False)
class Converted(Result):
    path: Path | None
    docs: list[Doc]  # only if there is no path
    documents: int
    labels: Counter[str]  # the mentions that were kept
    skipped: Counter[str]  # the others, by the reason


@dataclass(frozen=True, kw_only=True, repr=False)
class Inspection(Result):
    labels: dict[str, Counter[str]]  # by split
    component: str  # the one that fits


@command
def init(name: str, *, force: bool = False) -> Written:
    """Write the shipped config NAME.cfg into the current folder.

    name: The config is mention_detector, span_proposer, or another of those that are shipped.
    force: Replace a file of that name.
    """
    configs, name = shipped_configs(), name.removesuffix(".cfg")
    if name not in configs:
        raise InputError(f"No config is named {name!r}. Choose from: {', '.join(configs)}.")
    path = Path(f"{name}.cfg")
    if path.exists() and not force:
        raise InputError(f"{path}: exists already. Pass --force to replace it.")
    with atomic_write(path) as file:
        file.write_bytes(configs[name].read_bytes())
    return Written(path=path, summary=[f"Wrote {path}"])


@command
def convert(
    input: Gold,
    output: FilePath | None = None,
    *,
    lang: str = "en",
    encoding: str = "utf-8",
    format: str | None = None,
    exclude: Several = None,
    text_key: str | None = None,
    spans_key: str | None = None,
    label_names: str | None = None,
    offsets: Unit | str | None = None,
    ends: Ends | str | None = None,
    pretokenized: bool = False,
    misaligned: Misaligned | str | None = None,
    skip_invalid: bool = False,
    allow_empty: bool = False,
    report: bool = False,
    strict: bool = False,
    rename: Several = None,
    keep: Several = None,
    drop: Several = None,
    kind: Several = None,
    covers: Several = None,
    heads: bool = False,
    ids: str | None = None,
    sentences: Natural = 0,
    split: str | None = None,
    shard_words: Count | None = None,
    fully_labelled: bool = False,
    bare_names: bool = False,
) -> Converted:
    """Convert annotations: all mentions go to spans["mg"], and the outermost to ents.

    input: The annotations are a file, a folder, a .gz or a zip.
    output: The output is a .spacy file, or a folder for shards or for splits.
    format: Read the input in this format. By default it is recognised from the content.
    exclude: Pass over the files that match this pattern.
    text_key: Take each record's text or tokens from this key or column.
    spans_key: Take the annotations from this key, column or span group.
    label_names: Name numbered labels, as in O,B-PER,I-PER or 1=PER,2=LOC, or by a file.
    offsets: Count character offsets in this unit. By default it is the format's usual one.
    ends: Say whether an end offset lies inside its mention, where the format's custom is wrong.
    pretokenized: Let spaces part the tokens, and lines the sentences.
    misaligned: Do this with a mention that ends inside a token. By default the token is split.
    skip_invalid: Count a mention with wrong offsets and go on, where it would be an error.
    allow_empty: Accept an input that has no mention.
    report: List each repair and each loss.
    strict: Fail if any mention is lost.
    rename: Rename or merge labels, as in PERSON=PER. The left side may be a pattern.
    keep: Keep only the labels that match this pattern.
    drop: Leave out the labels that match this pattern.
    kind: Give a kind to the labels that imply one, as in PRON_*=pronoun.
    covers: Say that only these labels were annotated, so that all others are unknown.
    heads: Write each mention's head in place of its extent.
    ids: Keep only the documents that FILE or FILE#HEADING lists, by id or by file name.
    sentences: Cut the documents into pieces of so many sentences. At 0 they stay whole.
    split: Split into train, dev and test by these shares, such as 80,10,10.
    shard_words: Put so many words into each file of an output folder.
    fully_labelled: Beside an accepted suggestion, take all other words for no mention.
    bare_names: Say that the gold has names alone, so that all other mentions are unknown.
    """
    options = ReadOptions(
        format=format,
        encoding=encoding,
        exclude=tuple(several(exclude)),
        offsets=choice(Unit, offsets, "offsets") if offsets else None,
        ends=choice(Ends, ends, "ends") if ends else None,
        label_names=read_label_names(label_names) if label_names else None,
        text_key=text_key,
        spans_key=spans_key,
        skip_invalid=skip_invalid,
        fully_labelled=fully_labelled,
    )
    rules = {"rename": rename, "keep": keep, "drop": drop, "kind": kind, "covers": covers}
    loader = GoldLoader(
        data=path_of(input) or as_list(input),
        make_nlp=partial(blank, lang),
        options=options,
        labels=LabelRules(**{name: several(given) for name, given in rules.items()}),
        log=ConversionLog(logger.info if report else None),
        ids=None if ids is None else read_ids(str(ids)),
        allow_empty=allow_empty,
        heads=heads,
        bare_names=bare_names,
        pretokenized=pretokenized,
        sentences=sentences,
        misaligned=choice(Misaligned, misaligned, "misaligned") if misaligned else None,
        strict=strict,
    )
    if output is not None:
        notes = write_corpus(loader, Path(output), split, shard_words)
        return _converted(loader, Path(output), [], notes)
    if split or shard_words:
        raise InputError("split and shard_words write a folder. Name one as the output.")
    return _converted(loader, None, list(loader.docs()), [])


def _converted(
    loader: GoldLoader, path: Path | None, docs: list[Doc], notes: list[str]
) -> Converted:
    return Converted(
        path=path,
        docs=docs,
        documents=loader.log.documents,
        labels=loader.log.labels,
        skipped=loader.log.skipped,
        summary=[*loader.summary(), *notes],
    )


@command
def inspect(
    data: Splits,
    *,
    lang: str = "en",
    encoding: str = "utf-8",
) -> Inspection:
    """Say what a corpus holds, what is wrong with it, and which component fits.

    data: Each file or folder that `convert` reads is a split. In Python, a dict may name them.
    """
    nlp, splits = blank(lang), _named_splits(data)
    loaded = {name: load_gold(split, nlp, encoding) for name, split in splits.items()}
    training = next((name for name in splits if "train" in Path(name).name), [*splits][0])
    learnability = Learnability(nlp, default_segmenter(), loaded[training])
    profiles = {name: Profile(docs, learnability) for name, docs in loaded.items()}
    component, why = choose_component([doc for docs in loaded.values() for doc in docs])
    return Inspection(
        labels={name: profile.labels for name, profile in profiles.items()},
        component=component,
        summary=[describe(profiles, component, why)],
    )


def _named_splits(data: Splits) -> dict[str, Gold]:
    if isinstance(data, Mapping):
        return dict(data)
    items: list = [data] if isinstance(data, str | Path) else list(data)
    if not items or not all(map(is_path, items)):
        return {"data": items}
    paths = splits_among(list(map(Path, items)))
    distinct = len({path.name for path in paths}) == len(paths)
    return {path.name if distinct else str(path): path for path in paths}


@command
def nest(
    input: Gold, output: FilePath, *, train: Gold, other_labels: bool = False
) -> Written:
    """Add inner mentions: the parts of mentions that are mentions in the training set.

    input: The flat corpus is a file or a folder that `convert` reads.
    output: The output is a .spacy file.
    train: Look for the mentions of this training split inside the others.
    other_labels: Add no mention that has the label of the one around it.
    """
    output = Path(output)
    if output.suffix != ".spacy":
        raise InputError(f"{output}: the output's name must end in .spacy.")
    with guarded(inputs=map(path_of, (input, train)), files=[output]):
        nlp = blank("en")
        nester = Nester(load_gold(train, nlp, outputs=[output]), other_labels=other_labels)
        if not nester.lexicon:
            raise InputError(
                f"{name_of(train, 'train')}: holds no mention to build a lexicon from."
            )
        write_docbin(output, map(nester, load_gold(input, nlp, outputs=[output])))
    return Written(path=output, summary=[*nester.summary(), f"Wrote {output}"])
