"""Putting back what placeholders stand for."""

from collections.abc import Iterable, Iterator

from .key import Key
from .placeholders import PERSON, PlaceholderReader


class Restorer:
    """`unknown` collects the placeholders that the key lacks. They stay in the text."""

    def __init__(self, key: Key) -> None:
        self._key, self._reader = key, PlaceholderReader(key.labels)
        self.unknown: list[str] = []

    def restore(self, text: str, start: int = 0, end: int | None = None) -> str:
        """Gives a part of the text restored. No placeholder runs over its edges."""
        key, end = self._key, len(text) if end is None else end
        parts: list[str] = []
        for first, after, placeholder in self._reader.find(text, start):
            if after > end:
                break
            if (form := key.form_of(placeholder)) is None:
                is_in_use = (
                    placeholder.label == PERSON or placeholder.label in key.used_labels
                )
                if is_in_use and placeholder.entry not in key.reserved:
                    self.unknown.append(text[first:after])
                continue
            is_quoted = (
                first > start and after < end and text[first - 1] + text[after] == '""'
            )
            if is_quoted and key.is_unquoted(placeholder):
                first, after = first - 1, after + 1
            parts += text[start:first], form
            start = after
        return "".join([*parts, text[start:end]])

    def restore_stream(self, chunks: Iterable[str]) -> Iterator[str]:
        """Gives each chunk at once, but for an end of it that may begin a placeholder."""
        # A character that has been given stays, as context for the next.
        text, start = (
            "",
            0,
        )
        for chunk in chunks:
            text += chunk
            end = self._reader.unfinished(text, start)
            if self._key.has_unquoted and end > start and text[end - 1] == '"':
                end -= not self._closes_a_placeholder(text, start, end)
            if end > start:
                yield self.restore(text, start, end)
                text, start = text[end - 1 :], 1
        if len(text) > start:
            yield self.restore(text, start)

    def _closes_a_placeholder(self, text: str, start: int, end: int) -> bool:
        return any(after == end - 1 for _, after, _ in self._reader.find(text, start))
