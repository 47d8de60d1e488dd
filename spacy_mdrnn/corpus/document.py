"""What every reader gives: text, perhaps tokens, and mentions by character offset."""

from dataclasses import dataclass, field
from typing import NamedTuple


class InputError(ValueError):
    """A fault in a user's file. The message names the file, the place and the cause."""


class Mention(NamedTuple):
    start: int
    end: int
    label: str
    kind: str | None = None  # one of KINDS
    head: tuple[int, int] | None = None


@dataclass(kw_only=True)
class Document:
    id: str
    text: str = ""
    # None leaves tokens to the tokenizer, and sentences to the segmenter.
    tokens: list[tuple[int, int]] | None = None
    sentence_starts: set[int] | None = None  # by character offset
    # None is an unannotated document; an empty list is a true negative.
    mentions: list[Mention] | None = None
    # Mentions that are no single stretch of text, each with its reason.
    skipped: list[tuple[Mention, str]] = field(default_factory=list)
    domain: str | None = None


class TokenText:
    """Builds the text of a document that arrives as tokens."""

    def __init__(self) -> None:
        self.tokens: list[tuple[int, int]] = []
        self.mentions: list[Mention] = []
        self.skipped: list[tuple[Mention, str]] = []
        self._sentence_starts: set[int] = set()
        self._pieces: list[str] = []
        self._length = 0

    def start_sentence(self) -> None:
        self._sentence_starts.add(self._length)

    def add_token(self, word: str, *, space_after: bool = True) -> None:
        self.tokens.append((self._length, self._length + len(word)))
        self._pieces.append(word + " " * space_after)
        self._length += len(self._pieces[-1])

    def mention(self, start: int, end: int, label: str) -> Mention:
        """The mention on the tokens from `start` to the exclusive `end`."""
        return Mention(self.tokens[start][0], self.tokens[end - 1][1], label)

    def document(self, id: str, *, domain: str | None = None) -> Document:
        return Document(
            id=id,
            text="".join(self._pieces)[: self.tokens[-1][1]],
            tokens=self.tokens,
            sentence_starts=self._sentence_starts,
            mentions=self.mentions,
            skipped=self.skipped,
            domain=domain,
        )
