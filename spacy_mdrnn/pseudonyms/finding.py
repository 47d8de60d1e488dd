"""Finding the names in a text at high recall: by the pipeline, and by a few rules beside it."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from spacy.language import Language
from spacy.training.batchers import minibatch_by_words

from ..components.loading import our_components
from ..components.serialization import SerializablePipe
from ..errors import InputError
from ..files.rows import without_surrogates
from ..lang import en
from ..lang.characters import folded
from ..lang.lists import given_names, ordinary_words
from ..markup import MAY_BE_MARKUP, find_markup
from ..markup.marks import ESCAPES, LINKS, TAGS, Mark
from ..spans.records import Candidate
from ..text.segmenter.passages import cut_text
from .identifiers import EMAIL, FINDERS
from .names import FORMS_OF_ADDRESS, TITLES, WORD, Find, parts_of
from .placeholders import PERSON, label_name
from .plain_view import PlainView

# The least probability of a person at which a span is hidden. These were chosen on the dev sets
# of EWT and CoNLL-2003.
_FLOOR = 0.002  # for a span to be looked at
_UNUSUAL_WORD = 0.04  # with a capital, and in no list of ordinary words
_IN_LOWER_CASE = 0.08  # the same, without the capital
_ORDINARY_WORDS = 0.3
_AFTER_AN_ARTICLE = 0.7  # for one ordinary word, as in "the Bush administration"
_PLURAL_ROLE = 0.8  # for "Petitioners", or "Sellers", which is a surname too
_OUT_OF_CONTEXT = 0.5  # for words out of a path, a script or an attribute
_AGAINST_ANOTHER_LABEL = 0.1  # as a share of that label's probability
_SETTLED = 0.3  # for a name to say what the mentions around it are
_OTHER_LABEL, _SURE_OF_ANOTHER = 0.25, 0.7

_PERSON_LABELS = ("PERSON", "PER", "PERS", "PERDERIV", "PERPART", "PEOPLE", "NAME")
_MOST_CHARACTERS = 1_000_000  # that the pipeline reads at once
_AFTER_A_TITLE = re.compile(
    rf"\b(?:{'|'.join(title.title() for title in sorted(FORMS_OF_ADDRESS))})(?:\. ?| )"
    r"(?:(?:Dr|Prof)\.? )*((?:[A-Z]\. ?)*[^\W\d_a-z][^\W\d_]+(?:['’-][^\W\d_a-z][^\W\d_]+)?)"
)
_BEFORE_AN_ADDRESS = re.compile(
    r"""([^\W\d_][\w .,'’-]{1,60}?)["']? ?[<(\[](?:mailto:)?\Z"""
)
_INITIALS_BEFORE = re.compile(r"(?<![\w.])(?:[A-Z]\. ?){1,3}\Z")
_ARTICLE_BEFORE = re.compile(r"\b(?:the|an?|each|any) \Z", re.IGNORECASE)
# A name may hide in a path, a handle or a file's name, and in a string or a comment of a script.
_GLUED_WORDS = re.compile(
    r"(?<![^\W\d_])[^\W\d_]{2,30}(?:[_.+-][^\W\d_]{1,30}){1,5}|(?<=@)[^\W\d_]{5,40}"
)
_PHRASE = re.compile(r"[^\W\d_]+(?:[ ,.'’-]{1,2}[^\W\d_]+){0,40}")
_HAS_CAPITALISED_WORD = re.compile(r"(?<![^\W\d_])[^\W\d_a-z][a-zß-ÿ]+")


class Reading(NamedTuple):
    """What has been found in one text. It has offsets in the plain view, and none of its words."""

    finds: list[Find]
    # The names of other things, such as "White House" in a text that has a Mr White.
    others: list[tuple[int, int]]
    # Where the pipeline sees any chance of a name.
    possible: list[int]


def pipeline_labels(nlp: Language) -> set[str]:
    """Gives the labels of the pipeline's spans, as placeholders spell them."""
    labels: set[str] = set()
    for name, pipe in nlp.pipeline:
        if (own := our_components(nlp).get(name)) is not None:
            labels.update(map(own.renamed, [*own.labels, *getattr(own, "name_labels", ())]))
        elif "doc.ents" in nlp.get_pipe_meta(name).assigns:
            labels.update(getattr(pipe, "labels", ()))
    return set(map(label_name, labels))


class Finder:
    """It only reads the pipeline, and changes none of its settings."""

    def __init__(self, nlp: Language, labels: Iterable[str]) -> None:
        """`labels` are those to hide beside people and mail addresses."""
        self._nlp, self.lang = nlp, nlp.vocab.lang
        self._ordinary = ordinary_words(self.lang)
        own = pipeline_labels(nlp)
        self.labels = {PERSON, EMAIL, *map(label_name, labels)}
        self.possible_labels = {PERSON, *FINDERS, *own}
        if unknown := self.labels - self.possible_labels:
            known = ", ".join(sorted(self.possible_labels))
            raise InputError(
                f"There is no label {min(unknown)} to hide. The labels are: {known}."
            )
        if own.isdisjoint([*_PERSON_LABELS, *self.labels]):
            raise InputError(
                "The pipeline has no label for people, such as PERSON or PER. Name those to hide "
                f"in `labels`. It has: {', '.join(sorted(own)) or 'none'}."
            )

    def read(self, texts: Sequence[str]) -> list[Reading]:
        views = list(map(PlainView, texts))
        marks = [
            find_markup(text).marks if MAY_BE_MARKUP.search(text) else [] for text in texts
        ]
        asides = [_unread_words(view, own) for view, own in zip(views, marks, strict=True)]
        found = self._candidates([*texts, *(aside.text for aside in asides)])
        return [
            self._judge(
                view, list(_in_view(candidates, view, own)), list(aside.located(more))
            )
            for view, own, aside, candidates, more in zip(
                views, marks, asides, found, found[len(texts) :], strict=False
            )
        ]

    def _candidates(self, texts: list[str]) -> list[list[Candidate]]:
        nlp, ours = self._nlp, our_components(self._nlp)
        longest = min(_MOST_CHARACTERS, nlp.max_length)
        pieces = [
            (number, *extent)
            for number, text in enumerate(texts)
            for extent in (
                cut_text(text, (), longest // 4)
                if len(text) > longest
                else [(0, len(text))]
            )
            if text
        ]
        disabled = [
            name for name, pipe in nlp.pipeline if isinstance(pipe, SerializablePipe)
        ]
        found: list[list[Candidate]] = [[] for _ in texts]
        for batch in minibatch_by_words(
            pieces, 100_000, get_length=lambda p: p[2] - p[1] + 100
        ):
            parts = (
                without_surrogates(texts[number][start:end]) for number, start, end in batch
            )
            docs = list(nlp.pipe(parts, disable=disabled))
            others = [
                [Candidate(e.start_char, e.end_char, e.label_, 1.0) for e in doc.ents]
                for doc in docs
            ]
            for each in (
                others,
                *(pipe.candidates(docs, _FLOOR) for pipe in ours.values()),
            ):
                for (number, at, _), candidates in zip(batch, each, strict=True):
                    found[number] += [
                        Candidate(at + start, at + end, _label(label), *rest)
                        for start, end, label, *rest in candidates
                        if rest[1] != "pronoun"
                    ]
        return found

    def _judge(
        self, view: PlainView, candidates: list[Candidate], asides: list[Candidate]
    ) -> Reading:
        text = view.text
        rivals: dict[tuple[int, int], float] = defaultdict(float)
        has_bare_names = any(c.is_bare for c in candidates)
        names = [
            c for c in candidates if c.kind != "nominal" and c.is_bare == has_bare_names
        ]
        for c in names:
            if c.label != PERSON:
                rivals[c.start, c.end] = max(rivals[c.start, c.end], c.score)
        finds = [
            Find(*extent, label, 1.0)
            for label, find in FINDERS.items()
            if label in self.labels
            for extent in find(text, self.lang)
        ]
        addresses = [find for find in finds if find.label == EMAIL]
        finds += [*self._after_titles(text), *self._before_addresses(text, addresses)]
        is_named = bytearray(len(text))
        for c in names:
            if c.score >= _SETTLED:
                is_named[c.start : c.end] = b"\1" * (c.end - c.start)
        for c in candidates:
            is_name = c.is_bare == has_bare_names and c.kind != "nominal"
            if c.label != PERSON:
                if (
                    c.label in self.labels
                    and c.score >= _OTHER_LABEL
                    and (is_name or c.kind != "name")
                ):
                    finds.append(Find(*c[:4]))
            elif not is_name and any(is_named[c.start : c.end]):
                continue  # Of "Prime Minister Ann Lee", only the name is hidden.
            elif c.score >= _AGAINST_ANOTHER_LABEL * rivals.get((c.start, c.end), 0):
                finds += self._person(text, c, is_name)
        for c in asides:
            if c.label == PERSON and c.score >= _OUT_OF_CONTEXT and c.kind != "nominal":
                finds += [
                    find
                    for find in self._person(text, c, True)
                    if self._is_whole_name(text, find)
                ]
        others = [extent for extent, score in rivals.items() if score >= _SURE_OF_ANOTHER]
        return Reading(
            finds, sorted(others), sorted({c.start for c in names if c.label == PERSON})
        )

    def _person(self, text: str, candidate: Candidate, is_name: bool) -> Iterator[Find]:
        """Gives the runs of a candidate's words that are a name, if it is likely enough.

        is_name: The candidate is nothing but a name, so its words may all be in lower case.
        """
        start, end = (
            candidate.start,
            candidate.start + len(en.without_clitic(text[candidate.start : candidate.end])),
        )
        words = list(WORD.finditer(text, start, end))
        has_capital = any(not word[0].islower() for word in words)
        if not is_name and not (has_capital and candidate.score >= _ORDINARY_WORDS):
            return
        run: list[re.Match[str]] = []
        for word in [*words, None]:
            if word and self._is_part(
                word[0], has_capital, is_first=not run, is_last=word is words[-1]
            ):
                run.append(word)
                continue
            while run and run[-1][0] in en.NAME_PARTICLES:
                run.pop()
            if run and candidate.score >= self._least_score(
                text, run, is_name, candidate.kind
            ):
                initials = _INITIALS_BEFORE.search(
                    text, max(0, run[0].start() - 9), run[0].start()
                )
                yield Find(
                    (initials or run[0]).start(), run[-1].end(), PERSON, candidate.score
                )
            run = []

    def _is_part(
        self, word: str, has_capital: bool, *, is_first: bool, is_last: bool
    ) -> bool:
        plain = folded(word)
        if is_first and (plain in FORMS_OF_ADDRESS or (plain in TITLES and not is_last)):
            return False
        if plain in en.LETTERS_AFTER_A_NAME:
            return False
        if plain in en.NAME_PARTICLES:
            return True
        return not (
            word.islower() and (plain == "s" or has_capital and plain in self._ordinary)
        )

    def _least_score(
        self, text: str, run: list[re.Match[str]], is_name: bool, kind: str | None
    ) -> float:
        plain = [folded(word[0]) for word in run]
        if not is_name and (
            run[0][0].islower() or kind == "nominal" and plain[0] not in given_names()
        ):
            return float("inf")
        has_article = _ARTICLE_BEFORE.search(
            text, max(0, run[0].start() - 6), run[0].start()
        )
        if all(p.endswith("s") and p[:-1] in en.ROLES for p in plain):
            return float("inf") if has_article else _PLURAL_ROLE
        if unusual := [
            w[0]
            for w, p in zip(run, plain, strict=True)
            if len(p) > 2 and p not in self._ordinary
        ]:
            return _IN_LOWER_CASE if all(map(str.islower, unusual)) else _UNUSUAL_WORD
        is_role = all(
            p in en.ROLES or p in en.PRONOUNS or p in en.DETERMINERS or len(p) < 2
            for p in plain
        )
        if is_role or (not is_name and plain[0] not in given_names()):
            return float("inf")
        if has_article and len(run) == 1:
            return _AFTER_AN_ARTICLE
        return (
            _IN_LOWER_CASE
            if plain[0] in given_names() and run[0][0].istitle()
            else _ORDINARY_WORDS
        )

    def _is_whole_name(self, text: str, find: Find) -> bool:
        """Without a sentence around them, only a given name and another word are believed."""
        name = text[find.start : find.end]
        words = [folded(part) for word in WORD.findall(name) for part in parts_of(word)]
        unusual = [word for word in words if len(word) > 1 and word not in self._ordinary]
        is_listed = any(word in given_names() for word in words)
        if " " in name or len(words) == 1:
            return (
                bool(unusual)
                and (len(words) > 1 or is_listed)
                or (is_listed and len(words) > 1)
            )
        return len(unusual) + is_listed > 1 or (is_listed and not name.islower())

    def _after_titles(self, text: str) -> Iterator[Find]:
        for match in _AFTER_A_TITLE.finditer(text):
            word = folded(match[1])
            is_next_sentence = word in self._nlp.Defaults.stop_words
            if (
                word not in TITLES
                and not is_next_sentence
                and not text.startswith("Fr.", match.start())
            ):
                yield Find(*match.span(1), PERSON, 1.0)

    def _before_addresses(self, text: str, addresses: list[Find]) -> Iterator[Find]:
        """Gives each sender's or recipient's name, as in "Bo Eze <eze@example.org>"."""
        for address in addresses:
            if match := _BEFORE_AN_ADDRESS.search(
                text, max(0, address.start - 70), address.start
            ):
                words = list(WORD.finditer(text, *match.span(1)))[-3:]
                while words and (words[0][0].islower() or folded(words[0][0]) in TITLES):
                    del words[0]
                user = folded(text[address.start : address.end].partition("@")[0])
                unusual = [
                    w for w in map(folded, (w[0] for w in words)) if w not in self._ordinary
                ]
                is_in_the_address = any(len(word) > 2 and word in user for word in unusual)
                if len(words) > 1 and (
                    is_in_the_address or folded(words[0][0]) in given_names()
                ):
                    yield Find(words[0].start(), words[-1].end(), PERSON, 1.0)


def _label(label: str) -> str:
    name = label_name(label)
    return PERSON if name in _PERSON_LABELS else name


def _in_view(
    candidates: list[Candidate], view: PlainView, marks: list[Mark]
) -> Iterator[Candidate]:
    """Gives the candidates in pieces that hold no markup, by their offsets in the view."""
    marks = [mark for mark in marks if mark.kind != ESCAPES]
    ends = [mark.end for mark in marks]
    for candidate in candidates:
        start, at = candidate.start, bisect_right(ends, candidate.start)
        while start < candidate.end:
            end = min(candidate.end, marks[at].start) if at < len(marks) else candidate.end
            if start < end:
                yield candidate._replace(
                    start=view.own_offset(start), end=view.own_offset(end)
                )
            start, at = (marks[at].end if at < len(marks) else end), at + 1


class _Unread(NamedTuple):
    """The words that the pipeline passes over in their place, as a text of their own."""

    text: str
    # For each character of that text, and for its end, the offset in the view.
    offsets: list[int]

    def located(self, candidates: list[Candidate]) -> Iterator[Candidate]:
        for c in candidates:
            if "\n" not in self.text[c.start : c.end]:
                yield c._replace(
                    start=self.offsets[c.start], end=self.offsets[c.end - 1] + 1
                )


def _unread_words(view: PlainView, marks: list[Mark]) -> _Unread:
    """Gives the phrases inside tags, scripts and links, and glued words taken apart, each once."""
    lines: dict[str, list[int]] = {}
    for mark in marks:
        if mark.kind in (TAGS, LINKS) and mark.end - mark.start > 8:
            for phrase in _PHRASE.finditer(view.text, *map(view.own_offset, mark[:2])):
                if _HAS_CAPITALISED_WORD.search(phrase[0]):
                    lines.setdefault(phrase[0], list(range(*phrase.span())))
    for glued in _GLUED_WORDS.finditer(view.text):
        if re.fullmatch(r"[^\W\d_]+(?:-[^\W\d_]+)+", glued[0]) and not view.text.endswith(
            ("/", "=", "@"), 0, glued.start()
        ):
            continue  # It is a compound in a sentence.
        line = ""
        offsets: list[int] = []
        for word in WORD.finditer(view.text, *glued.span()):
            parts = parts_of(word[0])
            for part, at in zip(
                parts, accumulate(map(len, parts), initial=word.start()), strict=False
            ):
                capitalised = part.title() if len(part.title()) == len(part) else part
                line += f"{capitalised} "
                offsets += range(at, at + len(part) + 1)
        if line.count(" ") > 1:
            lines.setdefault(line, offsets)
    offsets = [at for own in lines.values() for at in (*own, own[-1], own[-1])]
    return _Unread("".join(f"{line}\n\n" for line in lines), offsets)
