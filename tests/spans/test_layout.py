import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_mdrnn.text.segmenter import layout
from spacy_mdrnn.text.segmenter.layout import read_layout
from spacy_mdrnn.text.segmenter.segments import default_segmenter
from spacy_mdrnn.text.tokenizer import blank

NLP = blank("en")
PROSE = (
    "The mayor of Ghent thanked Ilse Vos, who has chaired the Harbour Board since the old "
    "clock makers left for Liège, and promised that Belgium would pay for a new bridge"
)


def segments(text):
    return [" ".join(s.words) for s in default_segmenter()([NLP(text)]).listed()]


@pytest.mark.parametrize(
    "between, gap",
    [
        (" ", layout.SPACE),
        ("\u00a0", layout.SPACE),
        (" \u200b", layout.SPACE),
        ("\t", layout.WIDE_GAP),
        ("   ", layout.WIDE_GAP),
        *((end, layout.SHORT_LINE) for end in ("\n", "\r", "\r\n", " \n  ")),
        *((end, layout.BLANK_LINE) for end in ("\n\n", "\r\r", "\r\n \r\n", "\f")),
    ],
)
def test_each_gap(between, gap):
    gaps = read_layout([NLP(f"Ilse{between}Vos,")]).gaps
    assert gaps.tolist() == [layout.SPACE, gap, layout.NO_GAP]


@given(st.integers(45, 120), st.sampled_from(["\n", "\r\n", "\r"]))
def test_a_wrapped_paragraph_is_read_as_one(width, end):
    assert segments(end.join(textwrap.wrap(PROSE, width))) == segments(PROSE)


def test_headlines_and_list_items_end_at_their_lines():
    text = f"Bridge for Ghent\n{textwrap.fill(PROSE, 72)}.\nIlse Vos\nJan Peeters"
    headline, _, *names = segments(text)
    assert [headline, *names] == ["Bridge for Ghent", "Ilse Vos", "Jan Peeters"]


def test_a_footnote_stays_with_its_sentence():
    assert segments("It is in Dover.[2] He left.") == [
        "It is in Dover . [ 2 ]",
        "He left .",
    ]


@given(st.lists(st.sampled_from([*" \n\r\t.\u200b!", "Ilse", "met", "Mr."])).map("".join))
def test_every_word_is_in_one_segment(text):
    doc = NLP(text)
    layout, _, windows = default_segmenter()([doc])
    words = [word for start, length, *_ in windows for word in range(start, start + length)]
    # The words of a cell's caption have no token.
    read = [
        layout.tokens[word] for word in words if layout.ends[word] > layout.tokens[word]
    ]
    assert read == [token.i for token in doc if token.text.strip().strip("\u200b")]
