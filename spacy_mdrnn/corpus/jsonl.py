"""Our own JSONL, which `predict` also writes: `text`, and `spans` by character."""

import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..spans.records import KINDS
from .document import Document, InputError, Mention
from .files import json_records, without_surrogates


def recognise(lines: list[str]) -> bool:
    return next((line.strip() for line in lines if line.strip()), "").startswith(
        ('{"', '{ "')
    )


def read(path: Path, lines: list[str]) -> Iterator[Document]:
    for number, record in json_records(path, lines):
        place = f"{path}, line {number}"
        if record.get("answer", "accept") in ("reject", "ignore"):
            raise InputError(
                f'{place}: "answer" is "{record["answer"]}", so its spans are no gold. '
                "Remove the records that were not accepted."
            )
        text, spans, domain = record["text"], record.get("spans"), record.get("domain")
        if spans is not None and not isinstance(spans, list):
            raise InputError(f'{place}: "spans" must be a list.')
        yield Document(
            id=str(record.get("id", f"{path.name}:{number}")),
            text=without_surrogates(text),
            mentions=None
            if spans is None
            else [_mention(f"{place}, span {n}", text, s) for n, s in enumerate(spans, 1)],
            domain=None if domain is None else str(domain),
        )


def _mention(place: str, text: str, span: Any) -> Mention:
    if not isinstance(span, dict):
        raise InputError(f'{place}: expected an object with "start", "end" and "label".')
    start, end, label = span.get("start"), span.get("end"), span.get("label")
    if type(start) is not int or type(end) is not int:
        raise InputError(
            f'{place}: "start" and "end" must be whole numbers, not {start!r} and {end!r}.'
        )
    if not isinstance(label, str) or not label.strip():
        raise InputError(f'{place}: "label" must be a name, not {label!r}.')
    if not 0 <= start < end <= len(text):
        raise InputError(
            f"{place}: {start} to {end} is no stretch of a text of {len(text)} characters."
        )
    found, stated = text[start:end], span.get("text")
    if stated is not None and _composed(str(stated)) != _composed(found):
        raise InputError(
            f"{place}: {start} to {end} is {found!r}, but the span says {stated!r}. "
            "Offsets count characters, and the end is exclusive."
        )
    kind = span.get("kind")
    if kind is not None and kind not in KINDS:
        raise InputError(
            f'{place}: "kind" must be {", ".join(KINDS)} or null, not {kind!r}.'
        )
    head = _head(place, span.get("head"), start, end)
    return Mention(start, end, without_surrogates(label).strip(), kind, head)


def _head(place: str, head: Any, start: int, end: int) -> tuple[int, int] | None:
    if head is None:
        return None
    first, last = (head.get("start"), head.get("end")) if isinstance(head, dict) else (0, 0)
    if type(first) is not int or type(last) is not int or not start <= first < last <= end:
        raise InputError(
            f'{place}: "head" must be an object with a "start" and an "end" from {start} '
            f"to {end}, counted in the whole text, not {head!r}."
        )
    return first, last


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)
