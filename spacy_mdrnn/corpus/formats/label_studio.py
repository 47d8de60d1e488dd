"""Label Studio's JSON export, with a task a record, and JSON-MIN and CSV, with an annotation."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

from ..annotators import join_annotators
from ..document import Document, Mention, Role
from ..log import ConversionLog
from ..offsets import locate
from ..source import Source
from .common.fields import Fields, label_name, objects, sampled

_ANNOTATIONS = ("annotations", "completions")
_UNREADABLE = ("hypertextlabels", "htmllabels", "paragraphlabels", "startOffset")
_BOOKKEEPING = ("created_at", "updated_at", "annotator", "id", "annotation_id", "lead_time")


class _Value(NamedTuple):
    fields: Fields  # those of a span
    target: str | None = None  # the name of the text that it lies in


_Annotation = tuple[Fields, list[_Value]]


def recognise(source: Source) -> bool:
    return any(
        isinstance(record.get("data"), dict)
        or record.get("annotation_id") is not None
        or _flat_keys(record)
        for record in sampled(source)
    )


def read(source: Source) -> Iterator[Document]:
    def task(record: Fields) -> Any:
        flat = not isinstance(record.get("data"), dict) and record.get("id") is not None
        return (
            (record.get("id"), record.name(_text_key(source, record))) if flat else record
        )

    several = _labelled_fields(source)
    for _, group in groupby(objects(source), task):
        records = list(group)
        first = records[0]
        if isinstance(first.get("data"), dict):
            data = Fields(first.get("data"), f"{first.place}, data")
            annotations = list(_annotations(source, first))
        else:
            data, annotations = first, [a for r in records for a in _flat(source, r)]
        for key in _text_keys(source, data, several):
            document = Document(
                id=first.name("id"),
                text=data.need(str, key),
                domain=data.name("domain"),
                is_random=data.is_random,
            )
            document.fields = data.value if data is not first else {}
            in_field = [
                (
                    annotation,
                    [
                        v
                        for v in values
                        if v.target in (key, None) or v.target not in several
                    ],
                )
                for annotation, values in annotations
            ]
            _check_is_text(document.text, data, in_field)
            yield _annotated(source, document, in_field) if annotations else document


def _labelled_fields(source: Source) -> list[str]:
    """Gives the keys of the tasks' data that spans point to, if they are more than one."""
    quiet = replace(source, log=ConversionLog())
    targets = {
        value.target: None
        for task in sampled(source)
        if isinstance(data := task.get("data"), dict)
        for _, values in _annotations(quiet, task)
        for value in values
        if isinstance(data.get(value.target), str)
    }
    return list(map(str, targets)) if len(targets) > 1 else []


def _text_key(source: Source, data: Fields) -> str:
    strings = [key for key, value in data.value.items() if isinstance(value, str)]
    strings = [key for key in strings if key not in _BOOKKEEPING]
    if source.options.text_key or isinstance(data.get("text"), str):
        return source.options.text_key or "text"
    if len(strings) != 1:
        raise data.error(f"name the text with --text-key, one of: {', '.join(strings)}")
    return strings[0]


def _text_keys(source: Source, data: Fields, several: list[str]) -> list[str]:
    """Each labelled field is a document of its own."""
    present = [key for key in several if isinstance(data.get(key), str)]
    return present if present and not source.options.text_key else [_text_key(source, data)]


def _check_is_text(text: str, data: Fields, annotations: list[_Annotation]) -> None:
    has_words = any(
        value.fields.get("text") for _, values in annotations for value in values
    )
    is_stored = re.fullmatch(
        r"(/data/(upload|local-files)/|s3://|gs://|azure-blob://).+", text
    )
    is_linked = (
        re.fullmatch(r"https?://\S+", text)
        and not has_words
        and (text.endswith(".txt") or any(values for _, values in annotations))
    )
    if is_stored or is_linked:
        raise data.error(
            f"the export holds a file's address, {text[:100]}, and not its text. Put each "
            "file's text into its task's data, and convert that"
        )


def _annotations(source: Source, task: Fields) -> Iterator[_Annotation]:
    for annotation in task.objects("annotation", *_ANNOTATIONS):
        if _is_cancelled(source, annotation):
            continue
        values = []
        for result in annotation.objects("result", "result"):
            value = Fields(result.get("value") or {}, result.place)
            if (
                value.get("labels", "start", *_UNREADABLE) is None
                or value.get("choices", "rating", "taxonomy")
                or isinstance(value.get("text"), list)
            ):
                source.log.note("relations, choices and notes are not read")
            elif source.options.spans_key in (None, result.get("from_name")):
                values.append(_Value(value, result.name("to_name")))
            else:
                source.log.note("results are not under --spans-key")
        yield annotation, values


def _flat(source: Source, record: Fields) -> Iterator[_Annotation]:
    keys = [source.options.spans_key] if source.options.spans_key else _flat_keys(record)
    done = keys or record.get("annotation_id", "annotator") not in (None, "")
    if done and not _is_cancelled(source, record):
        yield record, [_Value(span) for key in keys for span in record.objects("span", key)]


def _flat_keys(record: Fields) -> list[str]:
    return [
        key
        for key in record.value
        if isinstance(span := record.first(key), dict)
        and "start" in span
        and any(name in span for name in ("labels", *_UNREADABLE))
    ]


def _is_cancelled(source: Source, annotation: Fields) -> bool:
    cancelled = bool(annotation.get("was_cancelled") or annotation.get("skipped"))
    source.log.note("annotations were cancelled", annotation.place, count=cancelled)
    return cancelled


def _annotated(
    source: Source, document: Document, annotations: list[_Annotation]
) -> Document:
    """Gives a task's annotations. Each annotator's latest one counts."""
    latest: dict[object, Document] = {}
    by_time = sorted(annotations, key=lambda a: a[0].name("updated_at", "created_at") or "")
    for number, (fields, values) in enumerate(by_time):
        record = replace(document, skipped=[])
        claims = [c for value in values for c in _claims(source, value.fields, record)]
        annotator: object = fields.name("completed_by", "annotator") or number
        if fields.get("ground_truth"):
            record.role = annotator = Role.CURATOR
        latest[annotator] = locate(source, record, claims)
    return join_annotators(list(latest.values()))


def _claims(source: Source, value: Fields, document: Document) -> Iterator[Mention]:
    if value.get(*_UNREADABLE) is not None:
        raise value.error(
            "this task is HTML or a dialogue, and its offsets count no plain text. Only "
            "Labels on a Text tag can be read"
        )
    start, end, text = (
        value.need(int, "start"),
        value.need(int, "end"),
        value.maybe(str, "text"),
    )
    labels = [value.get("labels")] if isinstance(value.get("labels"), str) else None
    if not (labels := labels or value.maybe(list, "labels")):
        claim = Mention(start, end, "", place=value.place, text=text)
        inside = 0 <= start < end <= len(document.text)
        document.skipped.append((claim if inside else claim.without_extent(), "no label"))
    for label in labels or ():
        name = label_name(label, source, value.place)
        yield Mention(start, end, name, place=value.place, text=text)
