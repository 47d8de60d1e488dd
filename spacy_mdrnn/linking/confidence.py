"""How sure it is that a mention means what its chain's name means."""

import numpy as np
from numpy.typing import NDArray

from ..lang import en
from .mentions import NAME, PRONOUN, Ints, Mentions
from .people import noun_genders

# For each mention, the probability that it starts a chain, and its likely antecedents.
Options = dict[int, tuple[float, list[tuple[int, float]]]]

_SETTLED = 0.7  # A "he" or a "she" that is so sure shows the gender of its chain.
# The ranker knows no name's gender, so between two such people its choice is a toss-up.
_TOSS_UP = 0.35
# A link to a description is less often right than one to a name with the same probability,
# above all from "it". These factors, by a pronoun's group, were chosen on GUM.
_FOR_A_DESCRIPTION = np.full(len(en.PRONOUN_GROUPS) + 1, 0.68)
_FOR_A_DESCRIPTION[list(en.GROUP_GENDERS)], _FOR_A_DESCRIPTION[en.NEUTER] = 0.9, 0.5
_LEAST_REST = 0.3
_MOST_RIVALS = 40  # mentions that are searched for another person


def link_scores(
    m: Mentions, chains: Ints, options: Options, is_person: NDArray[np.bool_]
) -> list[float]:
    """Gives for each mention the probability of all paths of links from it back to the name.

    A chain without a name has its first description in that place.
    """
    has_name = np.bincount(chains, m.kind == NAME, len(m))[chains] > 0
    is_anchor = np.where(has_name, m.kind == NAME, _repeats_the_first(m, chains))
    scores = is_anchor.astype(float).tolist()
    is_human = np.bincount(chains, is_anchor & is_person, len(m)) > 0
    chain_of, groups, sentences = chains.tolist(), m.group.tolist(), m.sentence.tolist()
    people = (is_person & (m.kind != PRONOUN)).tolist()
    genders = _stated_genders(m, chains, is_person)

    def has_rival(i: int, antecedent: int, gender: int) -> bool:
        """Whether another person who might have that gender is mentioned as recently."""
        for j in range(i - 1, max(i - _MOST_RIVALS, -1), -1):
            if sentences[j] < sentences[antecedent] or m.doc.item(j) != m.doc.item(i):
                break
            is_other = people[j] and chain_of[j] != chain_of[i] and m.end[j] <= m.start[i]
            is_one = m.kind.item(j) == NAME or m.label.item(j) == m.label.item(antecedent)
            if is_other and is_one and genders.get(chain_of[j]) != -gender:
                return True
        return False

    for i, (_, antecedents) in options.items():
        if scores[i]:
            continue
        chain = chain_of[i]
        paths = [(p * scores[j], j) for j, p in antecedents if chain_of[j] == chain]
        scores[i] = sum([score for score, _ in paths])
        if scores[i] and (gender := en.GROUP_GENDERS.get(groups[i])):
            # What the ranker has given to the other gender is shared among the rest.
            wasted = sum([p for j, p in antecedents if genders.get(chain_of[j]) == -gender])
            scores[i] = min(1.0, scores[i] / max(1 - wasted, _LEAST_REST))
            if genders.get(chain) == -gender or not is_human[chain]:
                scores[i] = 0.0
            elif chain not in genders and has_rival(i, max(paths)[1], gender):
                scores[i] *= _TOSS_UP
            elif scores[i] >= _SETTLED:
                genders[chain] = gender
    return (
        np.where(has_name | is_anchor, 1, _FOR_A_DESCRIPTION[m.group]) * scores
    ).tolist()


def _repeats_the_first(m: Mentions, chains: Ints) -> NDArray[np.bool_]:
    """Whether each mention has the words of the first description in its chain."""
    described = (m.kind != PRONOUN).nonzero()[0][::-1]
    first = np.zeros(len(m), np.int64)
    first[chains[described]] = described
    return (m.text_key == m.text_key[first[chains]]) & (m.kind != PRONOUN)


def _stated_genders(
    m: Mentions, chains: Ints, is_person: NDArray[np.bool_]
) -> dict[int, int]:
    """Gives the gender of each chain that has a title such as "Mrs", or a noun such as
    "brother".
    """
    genders = {chains.item(i): gender for i, gender in noun_genders(m, is_person).items()}
    for gender, titles in en.GENDERED_TITLES.items():
        has_title = m.is_among(m.name_start, titles) & is_person
        genders |= dict.fromkeys(chains[has_title].tolist(), gender)
    return genders
