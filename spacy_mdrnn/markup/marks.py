"""What the readers of markup find in a text: marks, asides, and stretches that flow."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

# The kinds of markup. A model whose gold marks one of them reads that kind as words, and
# saved pipelines hold these texts.
TAGS, ESCAPES, LINKS = "tags", "escaped characters", "links"
CODE, EMPHASIS, BLOCKS = "code marks", "emphasis", "block marks"
JSON, CELLS, COLOURS = "JSON marks", "cell edges", "colour codes"

# A masked text has these in the place of each character that a reader has dealt with.
MASK, MASKED_LETTER = "\0", "x"
ADDRESS = r"""(?:https?://|www\.)(?:[^\s"<>|,\0]|,(?![A-Z][a-z]|\s))+"""


class Mark(NamedTuple):
    """A piece of markup, by its characters. It may be empty, if it is only a break."""

    start: int
    end: int
    kind: str
    is_break: bool = False  # it ends a block or a table's cell
    meaning: str = ""  # what is read in its place, as "é" for `&eacute;`

    @property
    def is_part_of_a_word(self) -> bool:
        """Whether it is an escape for a character that is no whitespace."""
        return self.kind == ESCAPES and bool(self.meaning.strip())


class Stretch(NamedTuple):
    """Text inside markup, with the kind of that markup."""

    start: int
    end: int
    kind: str


@dataclass
class Markup:
    """All the markup of a text."""

    marks: list[Mark] = field(default_factory=list)
    # Text for people that is no part of the sentence around it, such as a picture's `alt`.
    asides: list[Stretch] = field(default_factory=list)
    # The insides of HTML's paragraphs, cells and the like, where a line break is a space.
    flows: list[Stretch] = field(default_factory=list)
    # The name of each short cell's column, by the cell's start. It is context for the cell.
    captions: dict[int, str] = field(default_factory=dict)

    def add(self, other: "Markup", offset_of: Callable[[int], int]) -> None:
        """Take the markup of a text inside this one. `offset_of` maps its offsets to ours."""
        self.marks += [
            Mark(offset_of(start), offset_of(end), *rest)  # type: ignore[arg-type]
            for start, end, *rest in other.marks
        ]
        for own, stretches in ((self.asides, other.asides), (self.flows, other.flows)):
            own += [Stretch(offset_of(a), offset_of(b), kind) for a, b, kind in stretches]
        self.captions |= {offset_of(at): name for at, name in other.captions.items()}

    def add_with_asides(self, mark: Mark, asides: Iterable[tuple[int, int]]) -> None:
        """Add the pieces of a mark that lie around its asides."""
        at = mark.start
        for start, end in asides:
            self.marks.append(mark._replace(start=at, end=start))
            self.asides.append(Stretch(start, end, mark.kind))
            at = end
        self.marks.append(mark._replace(start=at))


def masked(text: str, marks: Iterable[Mark]) -> str:
    """Gives the text with the marks blanked out, so that no later pattern finds their
    characters.
    """
    parts: list[str] = []
    at = 0
    for start, end, _, _, meaning in sorted(marks):
        if end > (start := max(start, at)):
            filling = MASKED_LETTER if meaning.isalpha() else MASK
            parts += text[at:start], filling * (end - start)
            at = end
    return "".join([*parts, text[at:]])
