"""WikiGold's names in plain text, and wrapped in markup at random: see docs/raw-text.md."""

import html
import random
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import spacy

from spacy_mdrnn import api

from .names import Text, in_lines, score_names
from .results import RUNS, Figures, percent

_WRAPPED_NAMES, _WRAPPED_WORDS = 0.5, 0.05


class Style(NamedTuple):
    """Each pair is what stands before a stretch, and what stands after it."""

    inline: list[tuple[str, str]]
    lines: list[tuple[str, str]]
    escape: Callable[[str], str] = str


STYLES = {
    "plain text": Style([("", "")], [("", "\n")]),
    "HTML": Style(
        [("<b>", "</b>"), ("<em>", "</em>"), ('<a href="/wiki/A_b" class="x y">', "</a>")],
        [("<p>", "</p>"), ("<li>", "</li>\n"), ("", "<br/>"), ("<tr><td>", "</td></tr>")],
        html.escape,
    ),
    "Markdown": Style(
        [("**", "**"), ("_", "_"), ("*", "*"), ("[", "](https://example.com/wiki/A_b)")],
        [("", "\n"), ("", "\n\n"), ("## ", "\n"), ("* ", "\n"), ("- ", "\n"), ("> ", "\n")],
    ),
}


def wrapped(plain: Text, style: Style, draw: random.Random) -> Text:
    before, after = [""] * len(plain.text), [""] * len(plain.text)  # by character
    in_names = {at for start, end, _ in plain.names for at in range(start, end)}
    words = [m.span() for m in re.finditer(r"(?<!\S)\w+(?!\S)", plain.text)]
    chosen = [name[:2] for name in sorted(plain.names) if draw.random() < _WRAPPED_NAMES]
    chosen += [w for w in words if w[0] not in in_names and draw.random() < _WRAPPED_WORDS]
    for start, end in chosen:
        before[start], after[end - 1] = draw.choice(style.inline)
    for line in re.finditer(".+", plain.text):
        opening, closing = draw.choice(style.lines)
        before[line.start()] = opening + before[line.start()]
        after[line.end() - 1] += closing
    text, starts, ends = "", [], []
    for left, character, right in zip(before, plain.text, after, strict=True):
        starts.append(len(text := text + left))
        ends.append(len(text := text + style.escape(character.strip("\n"))))
        text += right
    return Text(text, {(starts[a], ends[b - 1], label) for a, b, label in plain.names})


def markup(*, data: Path, model: str = "en_mg_web", output: Path = RUNS) -> Figures:
    """Score the names of WikiGold in plain text, in HTML and in Markdown."""
    nlp, texts = (
        spacy.load(model),
        list(map(in_lines, api.convert(data / "wikigold").docs)),
    )
    for name, style in STYLES.items():
        draw = random.Random(0)
        scores = score_names(nlp, [wrapped(text, style, draw) for text in texts])
        yield "markup", {"WikiGold as": name, "F1": percent(scores["all"]["f"])}
