"""Made-up names in the shapes that forms, contracts and letters have, and prose has not.

Their words come from the names that the reader has found. Most stand in real sentences, in
the place of a name of their kind.
"""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from .entities import Entity, bare
from .readings import Reading

Labelled = tuple[str, list[Entity]]
_Parts = list[str | tuple[str, str]]  # plain text, or a name with its label

_WORD = r"[A-Z][a-zà-ÿ]{2,}"
_SENTENCE_END = re.compile(r"(?<=[a-z]{4}[.!?])\s+(?=[A-Z])|\n\s*\n")
_LONGEST_SENTENCE = 170  # characters
_GENERATIONS = ["Jr.", "Jr.", "Sr.", "Sr.", "Jr", "Sr", "II", "III", "IV"]
_LEGAL_FORMS = [
    "Inc.",
    "Inc",
    "LLC",
    "L.L.C.",
    "LLP",
    "L.L.P.",
    "LP",
    "L.P.",
    "Ltd",
    "Ltd.",
    "Limited",
    "plc",
    "PLC",
    "Corp.",
    "Corporation",
    "Co.",
    "N.A.",
    "P.C.",
    "PLLC",
    "GmbH",
    "AG",
    "S.A.",
    "N.V.",
    "B.V.",
    "Pty Ltd",
    "Co., Ltd.",
    "S.p.A.",
    "AB",
    "Incorporated",
]
_TRADES = [
    "Capital",
    "Holdings",
    "Associates",
    "Ventures",
    "Industries",
    "Systems",
    "Group",
    "Trust",
    "Energy",
    "Foods",
    "Properties",
    "Consulting",
    "Partners",
    "Technologies",
    "Motors",
    "Media",
    "Freight",
    "Insurance",
    "Bank",
    "Engineering",
    "Services",
    "Investments",
    "Brothers",
    "Solutions",
    "Labs",
    "Construction",
    "Realty",
    "Fund",
    "Pharmaceuticals",
    "Trading",
    "Supply",
    "Communications",
    "Management",
    "Financial",
    "Shipping",
]
_STREETS = [
    "Street",
    "St",
    "St.",
    "Road",
    "Rd",
    "Rd.",
    "Avenue",
    "Ave",
    "Ave.",
    "Drive",
    "Dr",
    "Dr.",
    "Lane",
    "Ln",
    "Boulevard",
    "Blvd",
    "Blvd.",
    "Way",
    "Court",
    "Ct",
    "Place",
    "Pl",
    "Terrace",
    "Close",
    "Crescent",
    "Parkway",
    "Pkwy",
    "Square",
    "Highway",
    "Circle",
]
_STATES = [
    "AL",
    "AZ",
    "CA",
    "CO",
    "CT",
    "FL",
    "GA",
    "IL",
    "MA",
    "MD",
    "MI",
    "MN",
    "NC",
    "NJ",
    "NY",
    "OH",
    "ON",
    "OR",
    "PA",
    "TX",
    "VA",
    "WA",
    "WI",
]
_PERSON_FIELDS = [
    "From",
    "To",
    "Cc",
    "Author",
    "Customer",
    "Employee",
    "Contact",
    "Applicant",
    "Insured",
    "Attn",
    "Full name",
    "Owner",
    "Prepared by",
    "Defendant",
    "Student",
    "Passenger",
    "Assigned to",
    "Account holder",
    "Physician",
    "By",
]
_FIRM_FIELDS = [
    "Company",
    "Employer",
    "Vendor",
    "Bill to",
    "Supplier",
    "Client",
    "Issuer",
    "Counsel",
]
_CLOSINGS = ["Regards,", "Sincerely,", "Thanks,", "Ship to:", "Address:", "Notices to:"]
_TITLES = [
    "Director",
    "Partner",
    "Vice President",
    "Sales Manager",
    "Attorney at Law",
    "Analyst",
]


def shaped_names(readings: Iterable[Reading], count: int) -> Iterator[Labelled]:
    """Texts, each with the names that were put into it."""
    maker = _Maker(readings)
    makers, weights = zip(*maker.shares().items(), strict=True)
    for make in maker.rng.choices(makers, weights, k=count):
        text, names = "", []
        for part in make():
            words = part if isinstance(part, str) else part[0]
            if not isinstance(part, str):
                names.append((len(text), len(text) + len(words), part[1]))
            text += words
        yield text, names


class _Maker:
    def __init__(self, readings: Iterable[Reading]) -> None:
        self.rng = random.Random(0)
        words: dict[str, set[str]] = defaultdict(set)
        # For each kind of name, the text before and after one in a short sentence.
        self._frames: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for reading in readings:
            for start, end, label in bare(reading.text, reading.entities):
                name, kind = reading.text[start:end], label
                if label == "PERSON" and re.fullmatch(f"{_WORD} {_WORD}", name):
                    words["given"].add(name.split()[0])
                    words["family"].add(name.split()[1])
                elif label == "PERSON" and re.fullmatch(_WORD, name):
                    kind = "surname"
                elif label in ("GPE", "ORG") and re.fullmatch(_WORD, name):
                    words[label].add(name)
                elif label != "ORG":
                    continue
                self._add_frame(kind, reading.text[:start], reading.text[end:])
        self._words = {kind: sorted(found) for kind, found in words.items()}

    def _add_frame(self, kind: str, before: str, after: str) -> None:
        before, after = _SENTENCE_END.split(before)[-1], _SENTENCE_END.split(after)[0]
        # Nothing beside the name may look like a part of it.
        is_apart = not re.search(
            r"(\bthe|\b[A-Z][\w.]*,?)\s+$|\S$", before
        ) and not re.match(r",?\s+[A-Z&]|[-/]", after)
        if is_apart and 20 < len(before + after) < _LONGEST_SENTENCE:
            self._frames[kind].append(
                (re.sub(r"\s+", " ", before), re.sub(r"\s+", " ", after))
            )

    def shares(self) -> dict[Callable[[], _Parts], int]:
        return {
            lambda: self._in_sentence("PERSON", self._with_initials()): 14,
            lambda: self._in_sentence("PERSON", self._with_generation()): 8,
            lambda: self._in_sentence("PERSON", self._surname_first()): 7,
            lambda: self._in_sentence("ORG", self._firm()): 28,
            # Any place or firm may be somebody's surname.
            lambda: self._in_sentence(
                "surname", self._word("GPE", "GPE", "GPE", "ORG")
            ): 10,
            self._field: 18,
            self._address: 15,
        }

    def _word(self, *kinds: str) -> str:
        return self.rng.choice(self._words[self.rng.choice(kinds)])

    def _sometimes(self, share: float, text: str) -> str:
        return text if self.rng.random() < share else ""

    def _in_sentence(self, kind: str, name: str) -> _Parts:
        before, after = self.rng.choice(self._frames[kind])
        after = after.removeprefix("." * name.endswith("."))
        return [before, (name, "ORG" if kind == "ORG" else "PERSON"), after]

    def _full_name(self) -> str:
        middle = self._sometimes(0.25, f" {self._word('given')[0]}.")
        return f"{self._word('given')}{middle} {self._word('family')}"

    def _with_initials(self) -> str:
        letters = [
            self._word("given")[0] for _ in range(self.rng.choice([1, 1, 1, 2, 2, 3]))
        ]
        initials = self.rng.choice([". ", ". ", "."]).join(letters) + "."
        given = self._sometimes(0.15, f" {self._word('given')}")
        return f"{initials}{given} {self._word('family')}"

    def _with_generation(self) -> str:
        return f"{self._full_name()}{self._sometimes(0.7, ',')} {self.rng.choice(_GENERATIONS)}"

    def _surname_first(self) -> str:
        family, initial = self._word("family"), f"{self._word('given')[0]}."
        given = self._word("given") + self._sometimes(0.25, f" {initial}")
        family = self._sometimes(0.15, family.upper()) or family
        return f"{family}, {self._sometimes(0.12, initial) or given}"

    def _firm(self) -> str:
        one, two, three = (self._word("family") for _ in range(3))
        trade, form = self.rng.choice(_TRADES), self.rng.choice(_LEGAL_FORMS)
        form = f"{self._sometimes(0.45, ',')} {form}"
        name = self.rng.choice(
            [
                f"{one} & {two}{self._sometimes(0.75, form)}",
                f"{one} & {two}{form}",
                f"{one}{self._sometimes(0.6, ',')} {two} & {three}{self._sometimes(0.7, form)}",
                f"{one} & {self.rng.choice(['Sons', 'Co.', 'Company', 'Associates'])}",
                f"{one} {trade}{form}",
                f"{self._word('family', 'GPE', 'ORG')} {trade}{self._sometimes(0.8, form)}",
                f"{self._word('GPE', 'ORG')} {self.rng.choice(_TRADES)} {trade}{form}",
                f"{self._word('family', 'ORG')}{form}",
            ]
        )
        return self._sometimes(0.18, name.upper()) or name

    def _person(self) -> str:
        shapes = [self._full_name, self._with_initials, self._with_generation]
        return self.rng.choices(shapes, [4, 1, 1])[0]()

    def _field(self) -> _Parts:
        """A line of a form, a mail's header or a list."""
        if self.rng.random() < 0.2:
            fields, name = _FIRM_FIELDS, (self._firm(), "ORG")
        else:
            is_inverted = self.rng.random() < 0.7
            fields = _PERSON_FIELDS
            name = self._surname_first() if is_inverted else self._person(), "PERSON"
        return [self._sometimes(0.8, f"{self.rng.choice(fields)}: "), name]

    def _address(self) -> _Parts:
        """On lines of its own, as in a letter, or on one line."""
        gap = self.rng.choice(["\n", "\n", "\n", ", "])
        side = self._sometimes(
            0.15, self.rng.choice(["N. ", "South ", "W ", "East ", "Old "])
        )
        number = self.rng.randrange(1, 10 ** self.rng.randint(2, 4))
        street = f"{number} {side}{self._word('family', 'family', 'GPE', 'given')}"
        lines: list[_Parts] = [
            [self._sometimes(0.3 * (gap == "\n"), f"{self.rng.choice(_CLOSINGS)}\n")],
            [(self._person(), "PERSON"), gap],
            [self._sometimes(0.2, self.rng.choice(_TITLES) + gap)],
            [(self._firm(), "ORG"), gap] * (self.rng.random() < 0.3),
            [(f"{street} {self.rng.choice(_STREETS)}", "FAC")],
            [self._sometimes(0.2, f", Suite {self.rng.randrange(1, 900)}"), gap],
            [(self._word("GPE"), "GPE")],
            [", ", (self.rng.choice(_STATES), "GPE"), f" {self.rng.randrange(10**5):05}"]
            * (self.rng.random() < 0.5),
        ]
        return [part for line in lines for part in line]
