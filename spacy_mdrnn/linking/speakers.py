"""Who "I" and "you" are, by a chat's labels, a letter's ends, and a quotation's "said X"."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from ..lang.en import FIRST_PERSON
from . import words
from .mentions import NAME, PRONOUN, Mentions
from .words import signed_hash

# How often each kind of evidence is right, before the calibration of the link's score.
_LABELLED, _ATTRIBUTED, _CONTINUED, _IN_TURN = 0.98, 0.95, 0.85, 0.75
_ADDRESSED, _PRESENT = 0.85, 0.6
_LONGEST_LABEL, _LONGEST_TIME = 4, 12  # in tokens
_LONGEST_LETTER, _LONGEST_ATTRIBUTION, _LONGEST_PAUSE = 1500, 14, 60
_FROM = signed_hash("from")


class Clue(NamedTuple):
    """A mention of who speaks or is spoken to, with the probability that it is that."""

    mention: int
    probability: float


@dataclass
class Turn:
    """A stretch of tokens that one person says or writes."""

    start: int
    end: int
    speaker: Clue | None = None
    addressees: list[Clue] = field(default_factory=list)  # the likeliest first
    label: tuple[int, ...] = ()  # the words before the colon, in a chat or a transcript


class Role(NamedTuple):
    """An "I" or a "you", with the turn that it stands in."""

    mention: int
    is_speaker: bool
    turn: Turn


def find_roles(m: Mentions) -> Iterator[Role]:
    has_turns = m.present & (words.QUOTATION_MARK | words.LINE_BREAK | words.AFTER_A_LABEL)
    if not (m.present & words.I_OR_YOU and has_turns):
        return
    pronouns = ((m.group > 0) & m.has(m.start, words.I_OR_YOU)).nonzero()[0]
    bounds = m.start[pronouns].searchsorted(m.tokens.firsts).tolist()
    for doc, (first, after) in enumerate(pairwise(bounds)):
        if first == after:
            continue
        text = _Text(m, doc)
        unquoted, quoted = text.labelled_turns() or text.letters(), text.quotations()
        for i in pronouns[first:after].tolist():
            at = m.start.item(i) - text.first
            turns = quoted if m.quote.item(i) % 2 else unquoted
            place = bisect_right(turns, at, key=lambda turn: turn.start) - 1
            if place >= 0 and at < turns[place].end:
                yield Role(i, m.group.item(i) == FIRST_PERSON[0], turns[place])


class _Text:
    """One Doc of the batch. Positions count from its first token."""

    def __init__(self, m: Mentions, doc: int) -> None:
        self._m = m
        self.first, after = m.tokens.firsts[doc : doc + 2].tolist()
        self._length = after - self.first
        own = m.facts[self.first : after]
        self._facts = [*own.tolist(), *[words.LINE_BREAK | words.SPACE] * _LONGEST_TIME]
        self._lines = [0, *((own & words.LINE_BREAK).nonzero()[0] + 1).tolist()]
        self._quotes = m.quotes[self.first : after]
        low, high = m.doc.searchsorted([doc, doc + 1]).tolist()
        people = m.is_person[low:high].nonzero()[0] + low
        # The longest mention of a person that starts, or that ends, at each position.
        starts, ends = ((edges[people] - self.first).tolist() for edges in (m.start, m.end))
        self._starting = dict(zip(reversed(starts), reversed(people.tolist()), strict=True))
        self._ending = dict(zip(reversed(ends), reversed(people.tolist()), strict=True))

    def _end(self, mention: int) -> int:
        return self._m.end.item(mention) - self.first

    def _name_at(self, at: int) -> int | None:
        mention = self._starting.get(at)
        return (
            mention
            if mention is not None and self._m.kind.item(mention) != PRONOUN
            else None
        )

    def _next_word(self, at: int, passed: int = words.SPACE) -> int:
        while at < self._length and self._facts[at] & passed:
            at += 1
        return at

    def labelled_turns(self) -> list[Turn]:
        """Gives the turns of a chat, in which a line opens with "Ann:" or "[10:02] <ann>"."""
        found = [turn for line in self._lines if (turn := self._labelled(line))]
        counts = Counter(turn.label for turn in found)
        turns = [turn for turn in found if turn.speaker or counts[turn.label] > 1]
        speakers = {turn.label: turn.speaker for turn in reversed(turns) if turn.speaker}
        labels = list(dict.fromkeys(turn.label for turn in turns))
        for turn, following in pairwise([*turns, None]):
            assert turn
            # A label that stands alone, as in a headline, speaks only for its own line.
            line = bisect_right(self._lines, turn.start)
            line_end = self._lines[line] if line < len(self._lines) else self._length
            turn.end = (
                following.start if following else self._length if turns[1:] else line_end
            )
            turn.speaker = speakers.get(turn.label)
            turn.addressees = self._vocatives(turn.start, turn.end)
            if len(labels) == 2 and (
                other := speakers.get(labels[labels[0] == turn.label])
            ):
                turn.addressees.append(Clue(other.mention, _ADDRESSED))
        return turns

    def _labelled(self, line: int) -> Turn | None:
        facts = self._facts
        start = next(
            (
                at
                for at in range(line, line + _LONGEST_TIME)
                if facts[at] & (words.LETTERS | words.LINE_BREAK)
            ),
            line,
        )
        start -= start - 1 in self._starting  # as in "Dr. Lee"
        if (
            facts[start] & (words.FIELD_NAME | words.LINE_BREAK)
            or facts[line] & words.QUOTATION_MARK
        ):
            return None
        for end in range(start + 1, start + _LONGEST_LABEL + 1):
            if facts[end] & words.LINE_BREAK:
                break
            if facts[end] & words.AFTER_A_LABEL:
                label = tuple(
                    self._m.words(slice(self.first + start, self.first + end)).tolist()
                )
                name = self._name_at(start)
                speaker = (
                    Clue(name, _LABELLED)
                    if name is not None and self._end(name) == end
                    else None
                )
                return Turn(end + 1, end + 1, speaker, label=label)
        return None

    def letters(self) -> list[Turn]:
        """Gives each letter or mail, from its "From:" or its greeting to its signature."""
        facts, letters = self._facts, [Turn(0, 0)]
        for line in self._lines:
            at, letter = self._next_word(line), letters[-1]
            if facts[at] & words.FIELD_NAME and self._m.words(self.first + at) == _FROM:
                name = self._name_at(
                    self._next_word(at + 2, words.SPACE | words.QUOTATION_MARK)
                )
                if facts[at + 1] & words.AFTER_A_LABEL:
                    letter.end = letter.end or at
                    letters.append(
                        Turn(at, 0, None if name is None else Clue(name, _ATTRIBUTED))
                    )
            elif facts[at] & words.GREETING:
                name = self._name_at(at + 1)
                if name is None and self._m.kind.item(self._starting.get(at, 0)) == NAME:
                    name = self._name_at(at)
                if name is not None and not facts[self._end(name)] & words.LETTERS:
                    if letter.end or letter.addressees or not letter.speaker:
                        letter.end = letter.end or at
                        letters.append(letter := Turn(at, 0))
                    letter.addressees = [Clue(name, _ATTRIBUTED)]
            elif not letter.end and (name := self._name_at(at)) is not None:
                is_closed = any(
                    facts[before] & words.CLOSING for before in range(max(0, at - 5), at)
                )
                if (
                    is_closed
                    and facts[self._end(name)] & words.LINE_BREAK
                    and at - letter.start < _LONGEST_LETTER
                ):
                    letter.speaker, letter.end = Clue(name, _ATTRIBUTED), at
        for letter in letters:
            letter.end = min(letter.end or self._length, letter.start + _LONGEST_LETTER)
        return letters

    def quotations(self) -> list[Turn]:
        """Gives each quotation. It starts at its opening mark, and ends at its closing one."""
        edges = ((self._quotes[1:] != self._quotes[:-1]).nonzero()[0] + 1).tolist()
        bounds = pairwise([0, *edges, self._length])
        turns = [Turn(start, end) for start, end in bounds if self._quotes.item(start) % 2]
        for turn in turns:
            turn.speaker = self._attribution(turn)
        exchange: list[Turn] = []  # the first quotation of each of the last paragraphs
        for last, turn in zip([None, *turns], turns, strict=False):
            turn.addressees = self._vocatives(turn.start, turn.end) + self._present(turn)
            pause = turn.start - last.end if last else _LONGEST_PAUSE
            if last and pause < _LONGEST_PAUSE and self._goes_on(last, turn):
                if last.speaker and not turn.speaker:
                    turn.speaker = Clue(
                        last.speaker.mention, min(last.speaker.probability, _CONTINUED)
                    )
                turn.addressees += last.addressees
                continue
            exchange = [*exchange[-2:], turn] if pause < _LONGEST_PAUSE else [turn]
            if (
                len(exchange) == 3
                and not turn.speaker
                and pause <= _LONGEST_ATTRIBUTION
                and (earlier := exchange[0].speaker)
            ):
                turn.speaker = Clue(earlier.mention, min(earlier.probability, _IN_TURN))
            if len(exchange) > 1:
                for one, other in ((turn, exchange[-2]), (exchange[-2], turn)):
                    if other.speaker:
                        one.addressees.append(
                            Clue(
                                other.speaker.mention,
                                _ADDRESSED * other.speaker.probability,
                            )
                        )
        return turns

    def _attribution(self, turn: Turn) -> Clue | None:
        """Gives the X of `"…," said X`, `"…," X said` or `X said, "…"`."""
        facts = self._facts
        at = self._next_word(turn.end + 1, words.COMMA)
        if facts[at] & words.LINE_BREAK and not facts[at] & words.BLANK_LINE:
            at = self._next_word(at)
        if facts[turn.end] & words.BLANK_LINE:
            at = self._length  # It runs on into the next paragraph.
        if (
            facts[at] & words.SPEECH_VERB
            and (name := self._starting.get(self._next_word(at + 1))) is not None
        ):
            return Clue(name, _ATTRIBUTED)
        if (name := self._starting.get(at)) is not None:
            verb = self._next_word(self._end(name), words.SPACE | words.COMMA)
            opens_next = (
                facts[verb + 1] & (words.COMMA | words.AFTER_A_LABEL)
                and facts[verb + 2] & words.QUOTATION_MARK
            )
            is_finished = self._m.sentence.item(name) != self._m.sentence.item(
                max(0, name - 1)
            )
            if facts[verb] & words.SPEECH_VERB and not (opens_next and is_finished):
                return Clue(name, _ATTRIBUTED)
        if turn.start and facts[turn.start - 1] & (
            words.COMMA | words.AFTER_A_LABEL | words.SPEECH_VERB
        ):
            for verb in range(
                turn.start - 1, max(0, turn.start - _LONGEST_ATTRIBUTION), -1
            ):
                if facts[verb] & (words.QUOTATION_MARK | words.BLANK_LINE):
                    break
                if facts[verb] & words.SPEECH_VERB and verb in self._ending:
                    return Clue(self._ending[verb], _ATTRIBUTED)
        return None

    def _goes_on(self, last: Turn, turn: Turn) -> bool:
        """Whether the second quotation is the same speaker's, after "said X" or the like."""
        between = self._facts[last.end : turn.start]
        if any(facts & words.BLANK_LINE for facts in between[1:]):
            return False
        if between[0] & words.BLANK_LINE or between[-1] & words.COMMA:
            return True
        # Only where a text has paragraphs does the lack of one say something.
        return (
            len(self._lines) > 1 and len(between) > 2 and not between[-1] & words.LINE_BREAK
        )

    def _vocatives(self, start: int, end: int) -> list[Clue]:
        """Gives the name in "Ann, come here" or in "Come here, Ann"."""
        names, facts = self._vocative_places, self._facts
        return [
            Clue(self._starting[at], _ADDRESSED)
            for at in names[bisect_left(names, start) : bisect_left(names, end)]
            if (facts[at - 1] | facts[self._end(self._starting[at])]) & words.COMMA
        ][:1]

    @cached_property
    def _vocative_places(self) -> list[int]:
        """The starts of the names that have no word on either side."""
        facts = self._facts
        return sorted(
            at
            for at, name in self._starting.items()
            if self._m.kind.item(name) == NAME
            and not (facts[at - 1] | facts[self._end(name)])
            & (words.LETTERS | words.POSSESSIVE_MARK)
        )

    def _present(self, turn: Turn) -> list[Clue]:
        """Gives whom the speaker has turned to just before, or tells it just after."""
        before = range(turn.start - 1, max(0, turn.start - _LONGEST_ATTRIBUTION // 2), -1)
        for places in (range(turn.end + 1, min(turn.end + 6, self._length)), before):
            for at in places:
                if self._facts[at] & (words.QUOTATION_MARK | words.BLANK_LINE):
                    break
                is_object = (
                    self._facts[at - 1] & words.BEFORE_AN_ADDRESSEE and at != turn.end + 2
                )
                if (
                    is_object
                    and at in self._starting
                    and not self._m.number.item(self._starting[at])
                ):
                    return [Clue(self._starting[at], _PRESENT)]
        return []
