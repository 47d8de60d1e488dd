"""WebAnno TSV 3, which INCEpTION exports: a document a file, and a token a line."""

import re
from collections.abc import Iterator
from itertools import count

from ...errors import InputError
from ..counting import UTF16
from ..document import Document, Mention, Role
from ..source import Source

REPEATS = "in files"

_ROW = re.compile(
    r"(?P<sentence>\d+)-\d+(?P<part>\.\d+)?\t(?P<start>\d{1,9})-(?P<end>\d{1,9})\t"
)
# Values are stacked with |. A number in brackets ties the tokens of one span together.
_VALUE = re.compile(r"(?P<label>(?:\\.|[^\\|\[])+)(?:\[(?P<number>\d+)\])?")
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "b": "\b"}
_GRAMMAR = re.compile(r"\.api\.(lexmorph|segmentation|syntax|transform)\.")
_LABEL_FEATURES = ("value", "label", "type")
_LONGEST_GAP = 1000
_PROJECT_EXTRAS = (
    *("source", "annotation_ser", "curation_ser", "log", "kb", "guideline", "META-INF"),
    *("exportedproject.json", "event.log"),
)


def recognise(source: Source) -> bool:
    return "".join(source.head()[:1]).startswith("#FORMAT=WebAnno TSV 3")


def read(source: Source) -> Iterator[Document]:
    column = _label_column(source)
    pieces: list[str] = []
    tokens: list[tuple[int, int]] = []
    starts: set[int] = set()
    spans: dict[object, Mention] = {}
    sentence, word, length, first, reached = "", "", 0, 0, 0
    for number, line in source.lines():
        if not line.strip() or line.startswith("#"):
            continue
        place, cells = f"{source}, line {number}", line.split("\t")
        if not (row := _ROW.match(line)) or len(cells) <= (column or 2):
            raise InputError(
                f"{place}: expected an index, offsets, a token and a column for each feature "
                f"between tabs, found {line[:80]!r}."
            )
        if row["part"]:  # a stretch of the token before, by offsets in UTF-16 units
            indices = UTF16.indices(word) or {}
            start, end = (indices.get(int(row[edge]) - first) for edge in ("start", "end"))
            if start is None or end is None or not tokens:
                raise InputError(
                    f"{place}: {cells[1]} is no stretch of the token {word!r}."
                )
            start, end = tokens[-1][0] + start, tokens[-1][0] + end
        else:
            word, first = _unescaped(cells[2]), int(row["start"])
            gap = min(max(first - reached, 0), _LONGEST_GAP) if tokens else 0
            is_new = row["sentence"] != sentence
            pieces += ["\n" * gap if is_new and gap > 1 else " " * gap, word]
            start, end = length + gap, length + gap + len(word)
            sentence, length, reached = row["sentence"], end, int(row["end"])
            tokens.append((start, end))
            if is_new:
                starts.add(start)
        cell = cells[column].strip() if column else "_"
        for index, value in enumerate(_VALUE.finditer("" if cell == "_" else cell)):
            label = "" if value["label"] == "*" else _unescaped(value["label"])
            key = value["number"] or (number, index)
            if (earlier := spans.get(key)) is None:
                spans[key] = Mention(start, end, label, place=place)
            else:
                # A token's line comes before those of its parts, which may open the span.
                spans[key] = earlier._replace(
                    start=min(earlier.start, start), end=max(earlier.end, end)
                )
    # INCEpTION writes only the layers that a document uses.
    is_annotated = column or source.options.spans_key or _role(source) == Role.CURATOR
    yield Document(
        text="".join(pieces),
        tokens=tokens,
        sentence_starts=starts,
        mentions=list(spans.values()) if is_annotated else None,
        role=_role(source),
    )


def narrow(sources: list[Source]) -> list[Source]:
    """A project's export also has its settings, its logs and its texts as they were imported."""
    exported = [source for source in sources if _folder(source) and source.suffix == ".tsv"]
    roots = {source.relative.parents[2] for source in exported if recognise(source)}
    extras = {root / name for root in roots for name in _PROJECT_EXTRAS}
    return [s for s in sources if extras.isdisjoint([s.relative, *s.relative.parents])]


def _folder(source: Source) -> str | None:
    """An export has annotation/DOCUMENT/USER.tsv, and curation/DOCUMENT/CURATION_USER.tsv."""
    name = source.relative.parent.parent.name
    return name if name in ("annotation", "curation") else None


def _role(source: Source) -> Role:
    if source.stem == "CURATION_USER" or _folder(source) == "curation":
        return Role.CURATOR
    return Role.SUGGESTIONS if source.stem == "INITIAL_CAS" else Role.ANNOTATOR


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), text)


def _label_column(source: Source) -> int | None:
    """Gives the column of the labels, or None if the document has no span layer but those of
    grammar.
    """
    columns: dict[str, int] = {}  # by "Layer.feature"
    likely: list[str] = []
    numbers, chosen = count(3), (source.options.spans_key or "").lower()
    for line in (line for line in source.head() if line.startswith("#T_SP=")):
        full_name, *features = line.removeprefix("#T_SP=").strip().split("|")
        layer = full_name.rpartition(".")[2]
        names = {
            f"{layer}.{feature}".rstrip("."): feature.lower()
            for feature in features or [""]
        }
        columns |= dict(zip(names, numbers, strict=False))
        if chosen in (layer.lower(), full_name.lower()) or not (
            chosen or _GRAMMAR.search(full_name)
        ):
            likely += [name for name in names if names[name] in _LABEL_FEATURES] or names
        elif chosen:
            likely += [name for name in names if chosen in (name.lower(), names[name])]
    if len(likely) > 1:
        raise InputError(
            f"{source}: name the layer and the feature that hold the labels with --spans-key, "
            f"one of: {', '.join(likely)}."
        )
    if likely:
        source.log.read_as(f"the labels of {likely[0]}")
    else:
        source.log.read_as(f"no layer of labels, among: {', '.join(columns) or 'none'}")
    return columns[likely[0]] if likely else None
