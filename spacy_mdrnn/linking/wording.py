"""Pairs of mentions that the wording shows to be one entity or two, as "her" and "her mother"."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from spacy.attrs import IS_STOP

from ..lang.en import PLURAL_GROUPS, THIRD_PERSON
from . import words
from .mentions import COORDINATION, NAME, Flags, Ints, Mentions

_DEEPEST = 4  # mentions that start on one word
_RELATIVE_REACH = 4  # tokens from a name to the noun that introduces it
_MOST_NEIGHBOURS = 20
_LONGEST_VERB = 4  # words, from an "and" to the object of its verb
_MOST_OBJECTS = 5  # mentions, from a subject to the object of its second verb
_REACH_OF_A_LIST = 12  # mentions, from a list to the "they" that stands for it
_OF = words.signed_hash("of")


def owners(m: Mentions) -> dict[int, list[int]]:
    """Gives the owners of each mention that opens with one, as "Tom's car" does."""
    found: dict[int, list[int]] = defaultdict(list)
    if not m.present & (words.OWNER | words.POSSESSIVE_MARK):
        return found
    for owner in ((m.start[1:] == m.start[:-1]).nonzero()[0] + 1).tolist():
        start, end = m.start.item(owner), m.end.item(owner)
        is_determiner = end - start == 1 and m.facts.item(start) & words.OWNER
        if (
            is_determiner
            or (m.facts.item(end - 1) | m.facts.item(end)) & words.POSSESSIVE_MARK
        ):
            for owned in range(owner - 1, max(owner - 1 - _DEEPEST, -1), -1):
                if m.start.item(owned) == start and m.head.item(owned) >= end:
                    found[owned].append(owner)
    return found


def subjects_and_objects(m: Mentions) -> Iterator[tuple[int, int]]:
    """Gives the two people on either side of a verb, as in "The patient saw Dr. Patel"."""
    people = m.is_person.nonzero()[0]
    for place in (m.start[people[1:]] - m.end[people[:-1]] == 1).nonzero()[0].tolist():
        one, other = people[place : place + 2].tolist()
        verb = m.end.item(one)
        facts = m.facts.item(verb) & (
            words.LETTERS | words.VERB_OF_IDENTITY | words.SPEECH_VERB
        )
        is_object = not m.group.item(other) or m.facts.item(verb + 1) & words.OBJECT_PRONOUN
        if (
            facts == words.LETTERS
            and is_object
            and other == one + 1
            and m.sentence.item(one) == m.sentence.item(other)
            and not m.tokens[IS_STOP].item(verb)
        ):
            yield one, other


def subjects_and_later_objects(m: Mentions) -> Iterator[tuple[int, int]]:
    """Gives the subject and the pronoun of a sentence like "Ann met Sue and thanked her"."""
    if not m.present & words.CONJUNCTION:
        return
    for i in (m.has(m.start, words.OBJECT_PRONOUN) & m.is_person).nonzero()[0].tolist():
        if not i or m.start.item(i - 1) == m.start.item(i):
            continue  # It is an owner, as in "her book".
        gap = m.facts[m.end.item(i - 1) : m.start.item(i)].tolist()
        subject = int(m.sentence.searchsorted(m.sentence.item(i)))
        has_second_verb = any(
            facts & words.CONJUNCTION for facts in gap[-_LONGEST_VERB - 1 : -1]
        )
        clause = m.facts[m.start.item(subject) : m.start.item(i)]
        if (
            has_second_verb
            and m.is_person.item(subject)
            and 1 < i - subject <= _MOST_OBJECTS
            and not (clause & words.CLAUSE_EDGE).any()
        ):
            yield subject, i


def described_names(m: Mentions) -> Iterator[tuple[int, int]]:
    """Gives each description that ends in its own name, with that name.

    Those are like "chief executive Ann Lee" and "the city of Nairobi".
    """
    is_nested = m.end[:-1] >= m.end[1:]
    if not is_nested.any():
        return
    headed = np.full(len(m.facts), -1)
    headed[m.head] = np.arange(len(m))
    names = (m.kind == NAME).nonzero()[0]
    outers = headed.take(m.start[names] - 1 - m.is_place[names], mode="clip")
    fits = (outers >= 0) & (outers < names) & (m.end[outers] == m.end[names])
    for outer, name in zip(outers[fits].tolist(), names[fits].tolist(), strict=True):
        head = m.head.item(outer)
        is_person = m.is_person.item(name) and not m.number.item(outer)
        is_place = (
            m.is_place.item(name)
            and m.facts.item(head) & words.PLACE_NOUN
            and m.words(head + 1) == _OF
        )
        if (is_person or is_place) and m.label.item(name) == m.label.item(outer):
            yield outer, name


def lists_as_subjects(m: Mentions) -> Iterator[tuple[int, int]]:
    """Gives the "they" and the list of a text like "Spain and Italy said no. They want time".

    The list opens that sentence or the one before it, and no other plural stands between them.
    """
    if not m.present & words.CONJUNCTION:
        return
    for whole in (m.number == COORDINATION).nonzero()[0].tolist():
        sentence = m.sentence.item(whole)
        if whole and m.sentence.item(whole - 1) == sentence:
            continue
        for i in range(whole + 1, min(whole + _REACH_OF_A_LIST, len(m))):
            if m.doc.item(i) != m.doc.item(whole) or m.sentence.item(i) > sentence + 1:
                break
            if m.start.item(i) >= m.end.item(whole):
                if (group := m.group.item(i)) in PLURAL_GROUPS and group in THIRD_PERSON:
                    yield i, whole
                    break
                if m.number.item(i):
                    break


def relatives(m: Mentions) -> Iterator[tuple[int, int]]:
    """Gives each name that is introduced as somebody's relative, with each name that may be
    that one.

    In "Mr Rahman brought his son, Imran Rahman", the two are not one person. The somebody is
    named in the same sentence, or in the one before it.
    """
    if len(m.names) < 2 or not m.present & words.RELATIVE:
        return
    names = np.array(list(m.names))
    for place in _is_introduced(m, names).nonzero()[0].tolist():
        own = names.item(place)
        near = names[max(0, place - _MOST_NEIGHBOURS) : place + _MOST_NEIGHBOURS]
        behind = m.sentence[own] - m.sentence[near]
        is_near = (m.doc[near] == m.doc[own]) & ((behind == 0) | (behind == 1))
        # "her sister, Elizabeth Bennet" may well be the "Elizabeth" of the last sentence.
        is_near &= (m.name_key[near] != m.name_key[own]) & (
            m.first_word[near] != m.first_word[own]
        )
        yield from ((own, other) for other in near[is_near].tolist())


def _is_introduced(m: Mentions, names: Ints) -> Flags:
    """Whether a word such as "son" stands right before each name, or just after its comma."""
    solid = (m.facts & words.SPACE == 0).nonzero()[0]
    first, after = (
        solid.searchsorted(m.name_start[names]),
        solid.searchsorted(m.name_end[names]),
    )

    def has(places: Ints, facts: int) -> Flags:
        return m.has(solid.take(places, mode="clip"), facts)

    is_so = has(first - 1, words.RELATIVE)
    is_so |= has(first - 1, words.APPOSITION_MARK) & has(first - 2, words.RELATIVE)
    near = after[:, None] + np.arange(1, _RELATIVE_REACH + 1)
    is_described = has(after + 1, words.OWNER | words.SLIGHT | words.RELATIVE)
    is_described &= has(after, words.APPOSITION_MARK) & has(near, words.RELATIVE).any(
        axis=1
    )
    return is_so | is_described
