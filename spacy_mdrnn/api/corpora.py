"""`init`, `convert`, `inspect` and `nest`."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..corpus import writing
from ..corpus.convert import Conversion
from ..corpus.docbin import read_gold, write_docbin
from ..corpus.ids import read_ids
from ..corpus.labels import LabelRules, read_label_names
from ..corpus.nest import Nester
from ..corpus.options import Ends, Misaligned, ReadOptions, Unit
from ..corpus.profile import Profile
from ..corpus.profile_report import describe, fitting_component
from ..corpus.reach import Reach
from ..corpus.reading import annotation_files
from ..corpus.splits import splits_among
from ..corpus.tally import Tally
from ..errors import InputError
from ..evaluation.tables import Table
from ..files.guard import guarded
from ..files.writing import written_whole
from ..models.builders import build_segmenter_v2
from ..pipeline.tokenizer import blank
from ..training.configs import shipped_configs
from . import inputs
from .inputs import FilePath, Gold, Several, several
from .results import Result, Written


@dataclass(frozen=True, kw_only=True, repr=False)
class Converted(Result):
    path: Path | None
    docs: list[Doc]  # only if there is no path
    documents: int
    labels: Counter[str]  # the mentions that were kept
    skipped: Counter[str]  # the others, by the reason
    summary: list[str]

    def parts(self) -> list[str | Table]:
        return ["\n".join(self.summary)]


@dataclass(frozen=True, kw_only=True, repr=False)
class Inspection(Result):
    labels: dict[str, Counter[str]]  # by split
    component: str  # the one that fits
    text: str

    def parts(self) -> list[str | Table]:
        return [self.text]


def init(name: str, *, force: bool = False) -> Written:
    """Write the shipped config NAME.cfg into the current folder.

    name: A shipped config, such as "span_proposer".
    force: Replace a file of that name.
    """
    configs, name = shipped_configs(), name.removesuffix(".cfg")
    if name not in configs:
        raise InputError(f"No config is named {name!r}. Choose from: {', '.join(configs)}.")
    path = Path(f"{name}.cfg")
    if path.exists() and not force:
        raise InputError(f"{path}: exists already. Pass --force to replace it.")
    with written_whole(path) as file:
        file.write_bytes(configs[name].read_bytes())
    return Written(path=path, summary=[f"Wrote {path}"])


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
    sentences: int = 0,
    split: str | None = None,
    shard_words: int | None = None,
    fully_labelled: bool = False,
    bare_names: bool = False,
) -> Converted:
    """Convert annotations to gold Docs. Without an `output`, the result holds them.

    input: A file, a folder or an archive, or Docs or records.
    output: A `.spacy` file, or a folder for shards or for `split`.
    lang: The language of the text, such as "nl".
    encoding: Of the input's files, such as "latin-1".
    format: The format's name. None recognises it from the content.
    exclude: Patterns of files to pass over.
    text_key: The key or column that holds a record's text.
    spans_key: The key, column or span group that holds the annotations.
    label_names: For numbered labels: "O,B-PER,I-PER", "1=PER,2=LOC", or a file.
    offsets: What the character offsets count. None is the format's usual unit.
    ends: Whether an end offset lies inside its mention. None is the format's custom.
    pretokenized: Spaces part the tokens, and lines part the sentences.
    misaligned: What to do with a mention that ends inside a token. None splits it.
    skip_invalid: Count a mention with wrong offsets and go on, where it would be an error.
    allow_empty: Accept an input that has no mention.
    report: List each repair and each loss.
    strict: Fail if any mention is lost.
    rename: Rules such as "PERSON=PER". The left side may be a pattern.
    keep: Patterns of the only labels to keep.
    drop: Patterns of labels to leave out.
    kind: Rules such as "PRON_*=pronoun", for labels that imply a kind.
    covers: The only labels that were annotated. All others are unknown.
    heads: Write each mention's head in place of its extent.
    ids: "FILE" or "FILE#HEADING", which lists the only documents to keep.
    sentences: Cut the documents into pieces of so many sentences. 0 keeps them whole.
    split: The shares of train, dev and test, such as "80,10,10".
    shard_words: The words in each file of an output folder.
    fully_labelled: Beside an accepted suggestion, take all other words for no mention.
    bare_names: The gold has names alone, so all other mentions are unknown.
    """
    inputs.check_least(0, sentences=sentences)
    inputs.check_least(1, shard_words=shard_words)
    options = ReadOptions(
        format=format,
        encoding=encoding,
        exclude=tuple(several(exclude)),
        offsets=inputs.choice(Unit, offsets, "offsets") if offsets else None,
        ends=inputs.choice(Ends, ends, "ends") if ends else None,
        label_names=read_label_names(label_names) if label_names else None,
        text_key=text_key,
        spans_key=spans_key,
        skip_invalid=skip_invalid,
        fully_labelled=fully_labelled,
    )
    rules = {"rename": rename, "keep": keep, "drop": drop, "kind": kind, "covers": covers}
    with inputs.saved_gold(input) as path:
        conversion = Conversion(
            path=path,
            make_nlp=partial(blank, lang),
            options=options,
            labels=LabelRules(**{name: several(given) for name, given in rules.items()}),
            tally=Tally(print if report else None),
            ids=None if ids is None else read_ids(str(ids)),
            allow_empty=allow_empty,
            heads=heads,
            bare_names=bare_names,
            pretokenized=pretokenized,
            sentences=sentences,
            misaligned=inputs.choice(Misaligned, misaligned, "misaligned")
            if misaligned
            else None,
            strict=strict,
        )
        if output is not None:
            return write_conversion(conversion, Path(output), split, shard_words)
        if split or shard_words:
            raise InputError(
                "split and shard_words write a folder. Name one as the output."
            )
        return _converted(conversion, None, list(conversion.docs()), [])


def write_conversion(
    conversion: Conversion, output: Path, split: str | None = None, words: int | None = None
) -> Converted:
    _check_output(conversion.path, output, bool(split or words))
    # A .spacy file among annotations of another format is never read, so it may be replaced.
    sources = annotation_files(conversion.path, conversion.options, Tally())
    reads_corpora = any(source.suffix == ".spacy" for source in sources)
    read = [conversion.path if reads_corpora or conversion.path.is_file() else None]
    is_file = output.suffix == ".spacy"
    conversion.output = output
    verb = "Replaced" if output.is_file() or any(output.glob("*")) else "Wrote"
    sizes = []
    with guarded(inputs=read, files=[output] * is_file, folders=[output] * (not is_file)):
        if split:
            choose = writing.split_by_hash(split)
            counts = writing.write_splits(conversion.docs(), output, choose, words or 0)
            sizes = [
                "Documents: " + ", ".join(f"{name} {n:,}" for name, n in counts.items())
            ]
            sizes += [f"  Warning: {name} is empty" for name, n in counts.items() if not n]
        elif is_file:
            writing.write_file(conversion.docs(), output)
        else:
            writing.write_shards(conversion.docs(), output, words or writing.SHARD_WORDS)
    return _converted(conversion, output, [], [*sizes, f"{verb} {output}"])


def _converted(
    conversion: Conversion, path: Path | None, docs: list[Doc], notes: list[str]
) -> Converted:
    return Converted(
        path=path,
        docs=docs,
        documents=conversion.tally.documents,
        labels=conversion.tally.labels,
        skipped=conversion.tally.skipped,
        summary=[*conversion.summary(), *notes],
    )


def _check_output(input: Path, output: Path, has_parts: bool) -> None:
    if output.suffix == ".spacy" and has_parts:
        raise InputError(f"{output}: --split and --shard-words write a folder. Name one.")
    if output.suffix[1:].isalpha() and output.suffix != ".spacy" and not output.is_dir():
        raise InputError(
            f"{output}: the output's name must end in .spacy, or be a folder's."
        )
    if input.resolve().is_relative_to(output.resolve()):
        raise InputError(f"{output}: is the input, or holds it. Name another output.")


def inspect(
    data: Gold | Iterable[FilePath] | Mapping[str, Gold],
    *,
    lang: str = "en",
    encoding: str = "utf-8",
) -> Inspection:
    """Say what a corpus holds.

    data: The gold of one split, several paths, or a dict of splits by name.
    lang: The language of the text, such as "nl".
    encoding: Of the input's files, such as "latin-1".
    """
    nlp, splits = blank(lang), _named_splits(data)
    loaded = {
        name: inputs.load_gold(split, nlp, encoding) for name, split in splits.items()
    }
    training = next((name for name in splits if "train" in Path(name).name), [*splits][0])
    reach = Reach(nlp, build_segmenter_v2(), loaded[training][0])
    profiles = {name: Profile(docs, reach) for name, (docs, _) in loaded.items()}
    notes = ["\n".join(summary) for _, summary in loaded.values() if summary]
    return Inspection(
        labels={name: profile.labels for name, profile in profiles.items()},
        component=fitting_component(list(profiles.values())),
        text="\n\n".join([*notes, describe(profiles)]),
    )


def _named_splits(data: Gold | Iterable[FilePath] | Mapping[str, Gold]) -> dict[str, Gold]:
    if isinstance(data, Mapping):
        return dict(data)
    items: list = [data] if isinstance(data, str | Path) else list(data)
    if not items or not all(map(inputs.is_path, items)):
        return {"data": items}
    paths = splits_among(list(map(Path, items)))
    distinct = len({path.name for path in paths}) == len(paths)
    return {path.name if distinct else str(path): path for path in paths}


def nest(
    input: Gold, output: FilePath, *, train: Gold, other_labels: bool = False
) -> Written:
    """Add inner mentions: the parts of mentions that are mentions in `train`.

    input: The flat corpus: a path that `convert` reads, Docs, Examples or records.
    output: The `.spacy` file to write.
    train: The training split, whose mentions are looked for inside the others.
    other_labels: Add no mention that has the label of the one around it.
    """
    output = Path(output)
    if output.suffix != ".spacy":
        raise InputError(f"{output}: the output's name must end in .spacy.")
    with (
        guarded(inputs=map(inputs.path_of, (input, train)), files=[output]),
        inputs.converted_gold(input, "en") as flat,
        inputs.converted_gold(train, "en") as lexicon,
    ):
        vocab = Vocab()
        nester = Nester(read_gold(lexicon, vocab), other_labels=other_labels)
        if not nester.lexicon:
            raise InputError(f"{lexicon}: holds no mention to build a lexicon from.")
        write_docbin(output, map(nester, read_gold(flat, vocab)))
    return Written(path=output, summary=[*nester.summary(), f"Wrote {output}"])
