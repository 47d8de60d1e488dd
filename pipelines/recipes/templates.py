"""Made-up text from a file of templates, as records with the names that were put into it.

A file has sections of lines. `{name}` in a line stands for a random line of that section, or for
what a function of that name gives. `[LABEL words]` marks a name, and `\\n` a line break.
"""

import random
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .world_names import WorldNames

_SLOT = re.compile(r"\{(\w+)(!upper|!lower)?\}")
# In drawn text, characters that no template has enclose a name and its label.
_OPEN, _MIDDLE, _CLOSE = "\x02", "\x1f", "\x03"
_MARKED = re.compile(f"{_OPEN}(.+?){_MIDDLE}(.*?){_CLOSE}", re.DOTALL)


def marked(words: str, label: str) -> str:
    return f"{_OPEN}{label}{_MIDDLE}{words}{_CLOSE}"


def as_record(text: str, **fields: Any) -> dict[str, Any]:
    """Gives a record of the text without its marks, with a span for each marked name."""
    plain, spans = "", []
    parts = _MARKED.split(text)
    for before, label, words in zip(parts[::3], parts[1::3], parts[2::3], strict=False):
        plain += before + words
        spans.append({"start": len(plain) - len(words), "end": len(plain), "label": label})
    return {"text": plain + parts[-1], "spans": spans, **fields}


class Templates:
    def __init__(self, file: str, rng: random.Random, names: WorldNames) -> None:
        self.rng = rng
        self.sections = _read_sections(Path(__file__).with_name(file))
        self._names, self._last = names, names.draw()
        self._functions: dict[str, Callable[[], str]] = {
            "given": self._new_person,
            "family": lambda: names.draw()[1],
            "same_family": lambda: self._last[1],  # of the last given name's country
            "letter": lambda: rng.choice("ABCDEFGHJKLMNOPRSTVW"),
            "number": lambda: str(rng.randrange(1, 10 ** rng.randint(1, 4))),
            "small": lambda: str(rng.randint(2, 28)),
            "digits": lambda: f"{rng.randrange(10**5):05}",
            "amount": self._amount,
        }

    def draw(self, section: str) -> str:
        """Gives a random line of the section, with its slots filled and its names marked."""
        if section in self._functions:
            return self._functions[section]()
        return _SLOT.sub(self._fill, self.rng.choice(self.sections[section]))

    def _fill(self, slot: re.Match[str]) -> str:
        text = self.draw(slot[1])
        return getattr(text, slot[2][1:])() if slot[2] else text

    def _new_person(self) -> str:
        self._last = self._names.draw()
        return self._last[0]

    def _amount(self) -> str:
        value = self.rng.randrange(1, 10 ** self.rng.randint(2, 6))
        cents = f".{self.rng.randrange(100):02}" if self.rng.random() < 0.35 else ""
        return f"{value:,}{cents}" if self.rng.random() < 0.8 else f"{value}{cents}"


def _read_sections(path: Path) -> dict[str, list[str]]:
    """A section opens with `== name`. Its lines may hold several entries between ` ~ `."""
    sections: dict[str, list[str]] = {}
    for line in path.read_text("utf-8").splitlines():
        if line.startswith("== "):
            entries = sections.setdefault(line[3:], [])
        elif line and not line.startswith("# "):
            line = re.sub(r"\[([A-Z_]{3,}) ([^\]]+)\]", lambda m: marked(m[2], m[1]), line)
            entries += line.replace("\\n", "\n").replace("\\t", "\t").split(" ~ ")
    return sections
