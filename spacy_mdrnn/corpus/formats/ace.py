"""ACE 2005: x.sgm, with its entities' extents, heads and kinds in x.apf.xml."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from ...errors import InputError
from ...files.input_file import BOM
from ..counting import INCLUSIVE
from ..document import Document, Mention
from ..offsets import Offsets, same_words
from ..source import Source

_SUFFIX = ".apf.xml"
_BY_PRODUCTS = (".sgm", ".ag.xml", ".tab", ".score", ".dtd")
ACE_KINDS = {"NAM": "name", "NOM": "nominal", "PRO": "pronoun"}
_DOMAINS = {"bn": "news", "nw": "news", "bc": "bc", "cts": "cts", "un": "un", "wl": "wl"}
_AMPERSAND = "&amp;"
_NEARBY = 20  # characters: how far from its offsets a mention's text is looked for


def narrow(sources: list[Source]) -> list[Source]:
    """The release has each text after each pass of annotation, in three languages."""
    found = [source for source in sources if _is_annotations(source)]
    if final := [s for s in found if "timex2norm" in s.relative.parts]:
        return [s for s in final if "english" in map(str.lower, s.relative.parts)] or final
    return [s for s in sources if not (found and s.name.lower().endswith(_BY_PRODUCTS))]


def recognise(source: Source) -> bool:
    if source.suffix == ".sgm":
        return source.sibling(source.stem, _SUFFIX) is not None
    return source.suffix == ".xml" and b"<source_file" in source.first_bytes()


def read(source: Source) -> Iterator[Document]:
    stem = document_name(source)
    words = source.sibling(stem, ".sgm")
    annotations = source.sibling(stem, _SUFFIX) if source.suffix == ".sgm" else source
    if words is None or annotations is None:
        raise InputError(f"{source}: needs {stem}.sgm and {stem}{_SUFFIX} side by side.")
    # Offsets count the text without its tags, and with each &amp; as five characters.
    escaped = re.sub(r"<[^<>]*>", "", words.text().removeprefix(BOM))
    ampersands = [match.start() for match in re.finditer(_AMPERSAND, escaped)]
    document = Document(
        id=stem, text=escaped.replace(_AMPERSAND, "&"), domain=domain_of(source)
    )
    document.mentions = []
    pairs = list(_claims(annotations, ampersands))
    offsets = Offsets(source, document, [extent for extent, _ in pairs], INCLUSIVE)
    for extent, head in pairs:
        if (mention := _find(extent, offsets, document.text)) is None:
            mention = offsets.locate(extent) or extent.without_extent()
            document.skipped.append((mention, "not its stated text"))
            continue
        head = head and _find(head, offsets, document.text)
        inside = head and mention.start <= head.start and head.end <= mention.end
        document.mentions.append(
            mention._replace(head=head[:2] if head and inside else None)
        )
    yield document


def _is_annotations(source: Source) -> bool:
    return source.name.lower().endswith(_SUFFIX)


def document_name(source: Source) -> str:
    return source.name[: -len(_SUFFIX)] if _is_annotations(source) else source.stem


def domain_of(source: Source) -> str | None:
    folders = re.split(r"[/\\]", str(source).lower())[-3:-1]
    return next((_DOMAINS[name] for name in folders if name in _DOMAINS), None)


def _claims(
    source: Source, ampersands: list[int]
) -> Iterator[tuple[Mention, Mention | None]]:
    """Gives each mention's extent and head."""
    try:
        root = fromstring(source.text().removeprefix(BOM))
    except DefusedXmlException:
        raise InputError(
            f"{source}: declares an XML entity, and the limit is none."
        ) from None
    except ParseError as error:
        raise InputError(f"{source}: not valid XML ({error}).") from None
    for number, entity in enumerate(root.iter("entity")):
        chain = entity.get("ID") or str(number)
        for mention in entity.findall("entity_mention"):
            place = f"{source}, mention {mention.get('ID')}"
            kind = ACE_KINDS.get(mention.get("TYPE", "").upper())
            blank = Mention(0, 0, entity.get("TYPE", ""), kind, place=place, chain=chain)
            extent, head = (mention.find(f"{name}/charseq") for name in ("extent", "head"))
            if extent is None or not blank.label:
                raise InputError(f"{place}: needs an extent, and an entity with a TYPE.")
            yield (
                _claim(extent, blank, ampersands),
                None if head is None else _claim(head, blank, ampersands),
            )


def _claim(charseq: Element, blank: Mention, ampersands: list[int]) -> Mention:
    try:
        first, last = (int(charseq.get(name, "")) for name in ("START", "END"))
    except ValueError:
        raise InputError(f"{blank.place}: START and END must be whole numbers.") from None
    start, end = (at - 4 * bisect_left(ampersands, at) for at in (first, last + 1))
    text = (charseq.text or "").replace(_AMPERSAND, "&")
    return blank._replace(start=start, end=end - 1, text=text)


def _find(claim: Mention, offsets: Offsets, text: str) -> Mention | None:
    """Gives a mention's extent where its offsets say, or else the nearest stretch that has its
    text.
    """
    mention = offsets.locate(claim)
    if mention and same_words(text[mention.start : mention.end], claim.text):
        return mention
    if not (words := (claim.text or "").split()):
        return None
    pattern, near = re.compile(r"\s+".join(map(re.escape, words))), (mention or claim).start
    for shift in sorted(range(-min(near, _NEARBY), _NEARBY + 1), key=abs):
        if match := pattern.match(text, near + shift):
            return claim.repaired("moved to its stated text", *match.span())
    return None
