"""Empty, oddly spaced and very long texts."""

import textwrap

import numpy as np
import pytest
import spacy
from helpers import EXPECTED, KEYS, ROOT, TEXT, examples, fit, found, pairs, small
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

BLANKS = ["", " ", "\n\n \t"]
PROSE = f"{TEXT} She thanked her brother in Liège. Ilse Vos chairs the Ghent Harbour Board."
REUSES_FIXTURES = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def test_blank_texts_are_predicted(nlp, factory):
    for doc in [*map(nlp, BLANKS), *list(nlp.pipe([TEXT, *BLANKS]))[1:]]:
        group = doc.spans[KEYS[factory]]
        assert (len(group), len(group.attrs["scores"]), doc.ents) == (0, 0, ())


def test_blank_texts_are_trained_on(factory):
    nlp = spacy.blank("en")
    nlp.add_pipe(factory, config=small())
    blanks = examples(nlp, BLANKS)
    fit(nlp, blanks + examples(nlp))
    assert nlp.update(blanks)[factory] == 0
    assert found(nlp(TEXT), KEYS[factory]) == EXPECTED[factory]


@pytest.fixture
def first_version(factory):
    return spacy.load(ROOT / "tests/released/0.1.0" / factory)


@REUSES_FIXTURES
@given(
    gaps=st.lists(
        st.sampled_from([" ", "\n", "\r\n", "  ", " \n\t"]), min_size=20, max_size=20
    )
)
def test_first_version_models_read_any_spacing_alike(first_version, factory, gaps):
    wrapped = "".join(gap + word for gap, word in zip(gaps, PROSE.split(), strict=False))
    docs = [first_version(wrapped), first_version(PROSE)]
    group, plain = (doc.spans[KEYS[factory]] for doc in docs)
    assert [(" ".join(s.text.split()), s.label_) for s in group] == pairs(plain) != []
    assert all(span.text == span.text.strip() for span in group)
    np.testing.assert_allclose(group.attrs["scores"], plain.attrs["scores"], atol=1e-4)


@REUSES_FIXTURES
@given(width=st.integers(45, 100))
def test_wrapped_text_gives_the_same_spans(nlp, factory, width):
    text = " ".join([TEXT] * 9)
    docs = [nlp(textwrap.fill(text, width)), nlp(text)]
    group, plain = (doc.spans[KEYS[factory]] for doc in docs)
    assert [(" ".join(s.text.split()), s.label_) for s in group] == pairs(plain)
    assert all(span.text == span.text.strip() for span in group)


def test_a_novel_of_two_million_characters(nlp, factory):
    paragraph = f"{TEXT} Rain fell all night.\n\n" + "Unremarkableness " * 9 + "\n\n"
    copies = 2_000_000 // len(paragraph) + 1
    assert (
        found(nlp(paragraph * copies), KEYS[factory]).count(EXPECTED[factory][0]) == copies
    )


@pytest.mark.parametrize("backend", ["engine", "torch"])
def test_100_000_tokens_without_a_full_stop_are_read_in_windows(nlp, factory, backend):
    pipe, shapes = nlp.get_pipe(factory), []
    pipe.backend = backend
    encoder = pipe.model.shims[0].network.encoder
    encoder.register_forward_hook(lambda module, batch, states: shapes.append(states.shape))
    doc = nlp("She thanked her brother in Liège and The mayor of Ghent met her " * 7700)
    assert len(doc) > 100_000
    assert bool(shapes) == (backend == "torch")
    assert all(rows * tokens <= pipe.batch_tokens for rows, tokens, _ in shapes)
    # Mentions are found all the way through, and none twice.
    spans = [(span.start, span.end, span.label) for span in doc.spans[KEYS[factory]]]
    assert len(set(spans)) == len(spans)
    assert {start // 1000 for start, _, _ in spans} >= set(range(100))


def test_a_span_may_be_as_long_as_its_segment():
    nlp = spacy.blank("en")
    nlp.add_pipe("span_proposer", config=small())
    inner = " ".join(["very"] * 70)
    fit(nlp, examples(nlp, [f"Here is [PER the {inner} old man] now"]), 150)
    assert found(nlp(f"Here is the {inner} old man now"), "mg") == [
        (f"the {inner} old man", "PER")
    ]


@pytest.mark.parametrize(
    "lang, expected",
    [
        ("en", "Taylor ! -- I"),
        ("en", 'Tom ! " — she'),
        ("en", "Tom 's -- \" Yes"),
        ("en", "-- Get"),
        ("en", "great , - it"),
        ("de", "Siemens - Chef"),
        ("nl", "oud-premier"),
        ("zh", "北 京"),
    ],
)
def test_our_tokenizer(lang, expected, tmp_path):
    config = {"nlp": {"tokenizer": {"@tokenizers": "spacy-mdrnn.Tokenizer.v1"}}}
    spacy.blank(lang, config=config).to_disk(tmp_path)
    doc = spacy.load(tmp_path)(expected.replace(" ", ""))
    assert [token.text for token in doc] == expected.split()
