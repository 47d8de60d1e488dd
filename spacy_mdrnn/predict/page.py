"""The page of `predict`: the index of entities, beside the documents with their mentions."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from markupsafe import Markup

from ..files.rows import without_surrogates
from ..pages import as_json, passages_of, write_page
from ..progress import logger
from .index import EntityIndex, Span
from .shards import CHAINS_KEY

# A browser opens a page of this size in about three seconds. Later documents are left out.
_MOST_CHARACTERS, _MOST_DOCUMENTS, _MOST_ENTRIES = 90_000_000, 200_000, 200_000
_MOST_REJECTS = 500


def write_view(
    path: Path,
    records: Iterable[dict[str, Any]],
    index: EntityIndex,
    has_ents: bool,
    rejects: Iterator[dict[str, str]],
) -> None:
    view = _View(index, has_ents)
    listed = list(islice(rejects, _MOST_REJECTS))
    write_page(
        path,
        "predictions",
        title="Who and what appears where",
        lines=view.lines(records),
        contents=view.contents,
        has_ents=has_ents,
        rejects=listed,
        more_rejects=sum(1 for _ in rejects),
    )
    if view.left_out:
        logger.warning(
            f"The page is full, and lacks the text of the last {view.left_out:,} documents. "
            "Its index counts them too."
        )


class _View:
    """Turns records into the page's data. The script of the page says what its lists hold."""

    def __init__(self, index: EntityIndex, has_ents: bool) -> None:
        self._index, self._has_ents = index, has_ents
        self._styles: dict[tuple[str, str | None, str | None], int] = {}
        self._documents: list[tuple[str, int]] = []
        self._places: dict[int, list[int]] = {}
        self.left_out = 0

    def lines(self, records: Iterable[dict[str, Any]]) -> Iterator[Markup]:
        """Gives a line of JSON for each document, which the page parses when it needs it."""
        characters = 0
        for record in records:
            if characters > _MOST_CHARACTERS or len(self._documents) == _MOST_DOCUMENTS:
                self.left_out += 1
                continue
            yield (line := as_json(self._document(record)))
            characters += len(line)

    def contents(self) -> dict[str, Any]:
        """Gives what the page reads at its start. Call it once all the lines are written."""
        entities = self._index.entities
        return {
            "styles": list(self._styles),
            "documents": self._documents,
            "entities": [
                [*entity, self._places.get(number, [])]
                for number, entity in enumerate(entities[:_MOST_ENTRIES])
            ],
            "documentsLeftOut": self.left_out,
            "entitiesLeftOut": max(0, len(entities) - _MOST_ENTRIES),
        }

    def _document(self, record: dict[str, Any]) -> list[Any]:
        number = len(self._documents)
        entries: dict[int, int] = {}  # by the identity of a span
        counts: dict[int, list[int]] = {}
        for entry, each in self._index.located(record):
            if entry < _MOST_ENTRIES:
                entries |= dict.fromkeys(map(id, [*each.names, *each.mentions]), entry)
                names, mentions = counts.get(entry, (0, 0))
                counts[entry] = [names + len(each.names), mentions + len(each.mentions)]
        for entry, both in counts.items():
            self._places.setdefault(entry, []).extend([number, *both])
        chains = {chain["chain"]: chain for chain in record.get(CHAINS_KEY, ())}
        layers = (
            {"entity": "ents", "mention": "spans"} if self._has_ents else {None: "spans"}
        )
        unlisted: dict[int, int] = {}  # the chains that are no entry, numbered from -1 down

        def row(span: Span, layer: str | None) -> list[Any]:
            style = span["label"], span.get("kind"), layer
            entity = entries.get(id(span))
            if entity is None and span.get("chain") in chains:
                entity = unlisted.setdefault(span["chain"], ~len(unlisted))
            score = -1 if span["score"] is None else math.floor(1000 * span["score"] + 1e-6)
            style_number = self._styles.setdefault(style, len(self._styles))
            details = [score, *[entity] * (entity is not None)]
            return [span["start"], span["end"], style_number, *details]

        rows = [row(span, layer) for layer, key in layers.items() for span in record[key]]
        passages = list(passages_of(without_surrogates(record["text"]), rows))
        self._documents.append(
            (without_surrogates(str(record.get("id", number + 1))), len(passages))
        )
        return [passages, [(chains[n]["name"], chains[n]["label"]) for n in unlisted]]
