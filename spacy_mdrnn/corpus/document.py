"""What every reader gives: text, perhaps tokens, and mentions by character offset."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple
from unicodedata import normalize

# A file of tokens is cut at the next sentence, so that memory stays flat without marks.
DOCUMENT_TOKENS = 100_000
# Chinese and Japanese with their punctuation, Thai, Lao, Burmese and Khmer.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff"
    "\uff01-\uff9f\U00020000-\U0003134f]"
)
UNSPACED_OR_KOREAN = re.compile(f"{_UNSPACED.pattern}|[\uac00-\ud7a3]")
_FEW_WORDS = 3
UNTYPED_LABEL = "MENTION"
UNTYPED = f"mentions have no type, and get the label {UNTYPED_LABEL}"


class Mention(NamedTuple):
    start: int
    end: int  # exclusive
    label: str
    kind: str | None = None  # one of KINDS
    head: tuple[int, int] | None = None
    place: str = ""  # the file, and the line or record
    text: str | None = None  # as the file states it
    repairs: tuple[str, ...] = ()
    score: float | None = None  # if it is a prediction
    # Where the head word starts, counted from the start of `head`. None takes its last word.
    head_word: int | None = None
    chain: str | None = None  # the same for all mentions of one entity in a document

    def repaired(self, reason: str, start: int, end: int) -> "Mention":
        return self._replace(start=start, end=end, repairs=(*self.repairs, reason))

    def without_extent(self) -> "Mention":
        """Gives a skipped mention in a form that makes no region unknown."""
        return self._replace(start=0, end=0, head=None)


class Role(Enum):
    """Who has made an annotation, where a text has several."""

    ANNOTATOR = auto()
    CURATOR = auto()
    SUGGESTIONS = auto()  # they were imported, and no person's
    UNCHANGED = auto()  # an annotator's, and the same as the imported suggestions


@dataclass(kw_only=True)
class Document:
    text: str = ""
    # None is an unannotated document; an empty list is a true negative.
    mentions: list[Mention] | None = None
    id: str | None = None  # None takes the file's name
    group: str | None = None  # documents that share one stay on one side of a split
    domain: str | None = None
    # None leaves tokens to the tokenizer, and sentences to the segmenter.
    tokens: list[tuple[int, int]] | None = None
    sentence_starts: set[int] | None = None  # by character offset
    # Mentions that cannot be kept, each with its reason. Their extents become unknown.
    skipped: list[tuple[Mention, str]] = field(default_factory=list)
    unknown: list[tuple[int, int]] = field(default_factory=list)  # further such regions
    # Mentions that have a chain and no label, where the others have labels.
    unlabelled: list[Mention] = field(default_factory=list)
    covers: list[str] | None = None  # the labels that were annotated, if not all
    fields: dict[str, Any] = field(default_factory=dict)  # for `predict` to pass on
    real_text: bool = True  # false if the spacing was made up, because the file has none
    real_tokens: bool = True  # false if an aligner has made them
    bare_names: bool = False  # the gold is names alone
    is_random: bool = False  # `select` drew it at random
    annotator: str | None = None
    role: Role = Role.ANNOTATOR


class TokenText:
    """Builds the text of a document that arrives as tokens."""

    def __init__(self) -> None:
        self.tokens: list[tuple[int, int]] = []
        self.mentions: list[Mention] = []
        self.skipped: list[tuple[Mention, str]] = []
        self._sentence_starts: set[int] = set()
        self._pieces: list[str] = []
        self._length = 0
        self.real_text = False  # for a reader to set, if the file says where the spaces are

    @property
    def is_full(self) -> bool:
        return len(self.tokens) >= DOCUMENT_TOKENS

    def start_sentence(self) -> None:
        self._sentence_starts.add(self._length)

    def add_token(self, word: str, *, space_after: bool = True) -> None:
        """An empty word counts in token offsets, and is no token of the document."""
        word = normalize("NFC", word)
        self.tokens.append((self._length, self._length + len(word)))
        self._pieces.append(word + " " * (space_after and bool(word)))
        self._length += len(self._pieces[-1])

    def repeat_token(self) -> None:
        """Add a further word that is written in the last token, as "le" is in "au"."""
        self.tokens.append(self.tokens[-1])

    def add_sentence(self, words: list[str], spaces: Sequence[bool] | None = None) -> None:
        """`spaces` says which words have one after them, where that is known."""
        self.start_sentence()
        for word, space_after in zip(words, spaces or _likely_spaces(words), strict=True):
            self.add_token(word, space_after=space_after)

    def mention(self, start: int, end: int, label: str, place: str = "") -> Mention:
        """The mention on the tokens from `start` to the exclusive `end`."""
        return Mention(self.tokens[start][0], self.tokens[end - 1][1], label, place=place)

    def document(
        self,
        id: str | None = None,
        *,
        group: str | None = None,
        domain: str | None = None,
        annotated: bool = True,
    ) -> Document:
        return Document(
            id=id,
            group=group,
            text="".join(self._pieces)[: self.tokens[-1][1]] if self.tokens else "",
            tokens=[
                (start, end) for start, end in dict.fromkeys(self.tokens) if start < end
            ],
            sentence_starts=self._sentence_starts,
            mentions=self.mentions if annotated else None,
            skipped=self.skipped,
            domain=domain,
            real_text=self.real_text,
        )


def _likely_spaces(words: list[str]) -> list[bool]:
    """Gives the spaces: one after every word, except in scripts and in files that have none
    between tokens.
    """
    if not UNSPACED_OR_KOREAN.search(joined := "".join(words)):
        return [True] * len(words)
    # With a character a row, the file's own spaces are rows too. In Korean, that must be
    # told from a short sentence of words: by such a row, or by the length.
    by_character = all(len(word) <= 1 for word in words) and (
        len(words) > _FEW_WORDS or " " in words or _UNSPACED.search(joined)
    )
    if by_character:
        return [False] * (len(words) - 1) + [not _UNSPACED.search(joined)]
    return [
        not _UNSPACED.search(word[-1:] + following[:1])
        for word, following in zip(words, [*words[1:], ""], strict=True)
    ]
