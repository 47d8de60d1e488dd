"""Writing a chain's name in the place of its pronouns, where the link is sure."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from spacy.tokens import Doc, Span, Token

from ..annotations.chains import Chain, get_mention_chains, get_mention_link_score
from ..annotations.extensions import get_mention_head, get_mention_kind
from ..annotations.naming import plain_text, with_title
from ..errors import InputError
from ..lang import en
from ..spans.records import PERSON_LABELS
from .edits import Edit, apply_edits

SURE_LINK = 0.72  # chosen on the dev set of GUM
_LONGEST_DESCRIPTION = 6  # in words. A longer one is no stand-in for a pronoun.
_REACH_OF_A_CLAUSE = 8  # in tokens, from the "it" of "it is clear that" to its "that"
_KEPT_VERBS = {("he", "'s"), ("she", "'s")}  # "Ann's late" is English, and "Ann'd" hardly
_REACH_OF_A_VOICE = 1000  # in characters
_CHANGE_OF_VOICE = re.compile(r'["“”‘:]|\n\s*\n')


class _StandIn(NamedTuple):
    """The words that a chain's pronouns give way to, as they stand inside a sentence."""

    text: str
    is_plural: bool


class PronounEdit(NamedTuple):
    """The pronoun from `start` to `end`, by character, gives way to `text`."""

    start: int
    end: int
    text: str
    score: float  # the probability that the pronoun means that


def replace_pronouns(doc: Doc, threshold: float = SURE_LINK) -> str:
    """Gives the Doc's text after the edits that `pronoun_edits` gives."""
    return apply_edits(
        doc.text, (Edit(*edit[:3]) for edit in pronoun_edits(doc, threshold))
    )


def pronoun_edits(doc: Doc, threshold: float = SURE_LINK) -> list[PronounEdit]:
    """Gives each pronoun that its chain's name can stand in for, in reading order.

    Only "he", "she", "it" and "they" and their other forms are replaced, and no reflexive.

    threshold: Leave each pronoun whose link has a lower score.
    """
    if doc.lang_ != "en":
        raise InputError(
            f"Pronouns are replaced in English, and the Doc is in {doc.lang_!r}."
        )
    if not 0 <= threshold <= 1:
        raise InputError(f"threshold must be from 0 to 1, not {threshold!r}.")
    return sorted(_edits(doc, threshold))


def _edits(doc: Doc, threshold: float) -> Iterator[PronounEdit]:
    chains = get_mention_chains(doc)
    openings = Counter(span.start for chain in chains for span in chain.mentions)
    text = doc.text
    apostrophe = "’" if text.count("’") > text.count("'") else "'"
    for chain in chains:
        pronouns = [
            (span[0], score)
            for span in chain.mentions
            if len(span) == 1
            and _may_give_way(span[0])
            and (score := get_mention_link_score(span) or 0) >= threshold
        ]
        if pronouns and (stand_in := _stand_in(chain)):
            for token, score in pronouns:
                if _has_other_speaker(text, stand_in, token):
                    continue
                if new := _wording(token, stand_in, openings[token.i] > 1, apostrophe):
                    yield PronounEdit(token.idx, token.idx + len(token), new, score)


def _has_other_speaker(text: str, stand_in: _StandIn, token: Token) -> bool:
    """Whether "my father" might be somebody else's father in the pronoun's place."""
    if stand_in.text.split()[0] not in en.SPEAKERS_OWN:
        return False
    before = text[max(0, token.idx - _REACH_OF_A_VOICE) : token.idx].lower()
    said = before.rfind(stand_in.text.lower())
    return said < 0 or bool(_CHANGE_OF_VOICE.search(before, said))


def _following(token: Token, count: int) -> list[str]:
    """Gives the next words in lower case, and then an empty one."""
    near = token.doc[token.i + 1 : token.i + 2 + count]
    return [*(t.lower_.replace("’", "'") for t in near if not t.is_space), ""]


def _may_give_way(token: Token) -> bool:
    """Whether a pronoun may be replaced.

    It may not inside a title or before a contracted verb, nor if it stands for nothing.
    """
    if token.lower_ not in en.REPLACEABLE_PRONOUNS | en.POSSESSIVE_PRONOUNS:
        return False
    following = _following(token, _REACH_OF_A_CLAUSE)
    if token.is_upper or token.ent_type:
        return False
    if (
        following[0] in en.CONTRACTED_VERBS
        and (token.lower_, following[0]) not in _KEPT_VERBS
    ):
        return False
    if following[0] in ("or", "/", "-", "who", "that") and token.lower_ != "it":
        return False  # he or she; he who laughs
    return token.lower_ != "it" or not _is_empty_it(token, following)


def _is_empty_it(token: Token, following: list[str]) -> bool:
    """Whether it may be the "it" of "it is raining" or of "it took a week to find"."""
    clause = following[: next(n for n, w in enumerate(following) if w in ".,;:!?")]
    has_clause = not en.CLAUSE_OPENERS.isdisjoint(clause[1:])
    before = token.doc[token.i - 1].lower_ if token.i else ""
    return (
        not en.WEATHER_AND_TIME.isdisjoint(clause[:3])
        or (has_clause and not en.VERBS_OF_EMPTY_IT.isdisjoint(clause[:3]))
        or before in en.VERBS_BEFORE_EMPTY_IT
    )


def _wording(token: Token, stand_in: _StandIn, opens: bool, apostrophe: str) -> str | None:
    """Gives the pronoun's replacement, or None where the sentence would not be English.

    `opens`: a longer mention starts here.
    """
    word, text = token.lower_, stand_in.text
    if stand_in.is_plural != (word == "they") and not word.startswith(("them", "their")):
        return None
    if text.endswith("s") and _following(token, 1)[0] == "'s":
        return None
    if word == "her" and not opens:
        # Before a word such as "books", it may be an object or an owner.
        following = _following(token, 1)[0]
        if following.isalnum() and following not in en.AFTER_AN_OBJECT:
            return None
    if word in en.POSSESSIVE_PRONOUNS or (word == "her" and opens):
        is_plural = stand_in.is_plural or word.startswith("their")
        is_bare = text.endswith("s") and (is_plural or text.split()[0].islower())
        text += apostrophe if is_bare else f"{apostrophe}s"
    is_branded = text.split()[0] != text.split()[0].lower()  # as "eBay" is
    return text[0].upper() + text[1:] if token.is_title and not is_branded else text


def _stand_in(chain: Chain) -> _StandIn | None:
    """Gives the chain's words that are safe to repeat elsewhere in the text, if it has any."""
    names = [span for span in chain.mentions if get_mention_kind(span) == "name"]
    names = names or [span for span in chain.mentions if _is_headed_by_a_person(span)]
    described = [span for span in chain.mentions if get_mention_kind(span) != "pronoun"]
    if names:
        text, source = chain.name, names[0]
        if " " not in text:  # Somebody who is only ever "Mrs. Holt" is not called "Holt".
            titled = {
                with_title(span, (get_mention_head(span) or span[-1]).idx) for span in names
            }
            text = text if text in titled else min(titled, key=len)
        if any(plain_text(span).lower() == f"the {text.lower()}" for span in names):
            text = f"the {text}"
        elif text.startswith("The ") and not any(map(_has_own_capital, names)):
            text = f"t{text[1:]}"
        is_plural = " and " in text and not any(
            t.ent_type for t in source if t.text == "and"
        )
    elif described and (words := _description(source := described[0])):
        text, head = " ".join(words), (get_mention_head(source) or source[-1]).lower_
        is_plural = en.is_plural(head) or "and" in words
    else:
        return None
    first, *words = text.lower().split()
    words += [] if first in en.SPEAKERS_OWN else [first]
    is_unsafe = (
        any(sign in text for sign in '",;<>\\') or len(words) > 2 * _LONGEST_DESCRIPTION
    )
    is_unsafe |= text.lower().split()[-1] in en.NO_STAND_INS
    return (
        None
        if is_unsafe or not en.PRONOUNS.isdisjoint(words)
        else _StandIn(text, is_plural)
    )


def _has_own_capital(span: Span) -> bool:
    """Whether it opens with a capital in the middle of a sentence, as "in The Hague" does."""
    return span[0].is_title and span.start > 0 and span.doc[span.start - 1].is_lower


def _is_headed_by_a_person(span: Span) -> bool:
    head = get_mention_head(span)
    is_nominal = get_mention_kind(span) == "nominal"
    return (
        is_nominal
        and head is not None
        and head.ent_type_ in PERSON_LABELS
        and not head.is_lower
    )


def _description(span: Span) -> list[str] | None:
    """Gives a definite description, such as "the sofa" for "a sofa from Oslo"."""
    head = get_mention_head(span) or span[-1]
    rest = span.doc[head.i + 1 : span.end]
    goes_on = len(rest) > 0 and rest[0].lower_ in ("of", "and")
    words = plain_text(span if goes_on else span.doc[span.start : head.i + 1]).split()
    if not words:
        return None
    first = words[0].lower()
    if len(words) > _LONGEST_DESCRIPTION or first in en.QUANTIFIERS:
        return None
    if first in ("a", "an") and len(words) > 1:
        # "A person who drives" means anyone, and "the person" would not say so.
        is_restricted = len(rest) > 0 and rest[0].lower_ in (
            "who",
            "that",
            "which",
            "whose",
        )
        return None if is_restricted else ["the", *words[1:]]
    if first in en.NUMBERS or first.isdigit():
        return ["the", first, *words[1:]]
    is_common = words[0].istitle() and not span[0].ent_type
    return [first if is_common else words[0], *words[1:]]
