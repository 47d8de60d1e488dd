import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

NLP = spacy.blank("en")


def cut(doc, max_length=256, overlap=64, boundaries="input", skip=None):
    return spacy.registry.misc.get("spacy-mdrnn.Segmenter.v1")(
        max_length=max_length, overlap=overlap, boundaries=boundaries, skip=skip
    )([doc])


def segments(*arguments, **settings):
    return cut(*arguments, **settings).listed()


def texts(doc, **settings):
    return [doc[s.tokens[0] : s.tokens[-1] + 1].text for s in segments(doc, **settings)]


@pytest.mark.parametrize(
    "marked",
    [
        "Mr. Knightley came.| He sat down.",
        '"Why?" she asked.| "Go home."| "No!"| Then he left.',
        "all in lower case.| it still splits.",
        "A heading|\n\nThe text is\nwrapped.|\r\n\r\nSo is\r\nthis",
        "What?!| Well... perhaps (he said so.)| Fine.",
        "It cost 3.50 in the U.S. last year.",
    ],
)
def test_rules(marked):
    assert texts(NLP(marked.replace("|", ""))) == [
        part.strip() for part in marked.split("|")
    ]


def test_skipped_tokens_are_in_no_segment():
    doc = NLP("*\n\n_Go_ home. _Now_\n\n* *")
    words = [s.words for s in segments(doc, skip=["_", "*"])]
    assert words == [["Go", "home", "."], ["Now"]]
    assert segments(NLP("_"), skip=["_"]) == segments(NLP(""), skip=["_"]) == []


def test_a_full_stop_that_takes_no_space():
    assert texts(Doc(NLP.vocab, list("好。是。"), [False] * 4)) == ["好。", "是。"]


def test_given_boundaries_hold_and_rules_fill_the_gaps():
    words = ["A", ".", "B", "\n", "C", ".", "D"]
    doc = Doc(NLP.vocab, words, sent_starts=[True, False, False, True, False, None, None])
    assert texts(doc) == ["A . B", "C .", "D"]
    assert texts(doc, boundaries="rules") == ["A .", "B \n C .", "D"]


def test_a_parsers_boundaries_are_used_only_on_request():
    doc = Doc(NLP.vocab, ["a", "b", "c"], heads=[0, 1, 1], deps=["ROOT", "ROOT", "dep"])
    assert texts(doc) == ["a b c"]
    assert texts(doc, boundaries="doc") == ["a", "b c"]


@given(length=st.integers(1, 40), overlap=st.integers(0, 6), more=st.integers(1, 6))
def test_a_span_that_fits_a_window_belongs_to_exactly_one(length, overlap, more):
    windows = cut(Doc(NLP.vocab, ["w"] * length), overlap + more, overlap).windows.tolist()
    assert max(size for _, size, *_ in windows) <= overlap + more
    for start in range(length):
        for end in range(start + 1, length + 1):
            holders = [w for w in windows if w[0] <= start and end <= w[0] + w[1]]
            owners = [w for w in holders if w[2] <= start + end - 2 * w[0] < w[3]]
            assert len(owners) == bool(holders)
            assert holders or end - start > overlap + 1


def test_the_overlap_must_be_less_than_the_length():
    with pytest.raises(ValueError, match=r"overlap \(8\).*max_length \(8\)"):
        segments(NLP("x"), 8, 8)
