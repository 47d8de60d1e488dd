import pickle
import re

import pytest
import spacy
from helpers import MARKED, gold_doc
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.training import Example

from spacy_mdrnn.text.tokenizer import blank

NLP = blank("en")
AWKWARD = [
    *"\u200b\u00ad\ufeff\u200d\ud83d\r\n\t =.-[]_'2",
    *("<b>", "</b>", "<", "&amp;", "&nbsp;", "*", "](x)", "|", '"', ",", "#", "\\u00e9"),
    *("5km", "a1", "US", "7"),
    "Mr.",
    "don't",
    "Dover",
    "x" * 90,
]
TEXTS = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=4), max_size=25).map("".join)


def words(text, nlp=NLP):
    return [token.text for token in nlp(text)]


@given(TEXTS)
def test_offsets_index_the_users_text(text):
    doc = NLP(text)
    storable = re.sub("[\ud800-\udfff]", "\ufffd", text)
    assert doc.text == storable
    assert all(storable[t.idx : t.idx + len(t)] == t.text != "" for t in doc)


QUICK = {"de": blank("de").tokenizer, "en": NLP.tokenizer}
PLAIN = {lang: Tokenizer(t.vocab).from_bytes(t.to_bytes()) for lang, t in QUICK.items()}


@pytest.mark.parametrize("lang", QUICK)
@given(TEXTS.filter(lambda text: "\ud83d" not in text))
def test_remembering_changes_no_token(lang, text):
    quick = Tokenizer.__call__(QUICK[lang], text)
    assert [token.text for token in quick] == words(text, PLAIN[lang])


def test_a_changed_rule_holds_at_once():
    nlp = blank("en")
    assert words("Mr. a+b", nlp) == ["Mr.", "a+b"]
    nlp.tokenizer.infix_finditer = re.compile(r"\+").finditer
    assert words("Mr. a+b", nlp) == ["Mr.", "a", "+", "b"]
    assert words("Mr. a+b", pickle.loads(pickle.dumps(nlp))) == ["Mr.", "a", "+", "b"]


@pytest.mark.parametrize(
    "text, tokens",
    [
        ("in Dover.[2] He", "in Dover . [ 2 ] He"),
        ("Dover[12][3]", "Dover [ 12 ] [ 3 ]"),
        ("Dover² and 3 km²", "Dover ² and 3 km²"),
        ("Capt. Ahab saw Mt. Etna.", "Capt. Ahab saw Mt. Etna ."),
        ("Lon\u00addon, too", "Lon\u00addon , too"),
        ("\ufeff(Dover)", "\ufeff ( Dover )"),
    ],
)
def test_tokens(text, tokens):
    assert words(text) == tokens.split(" ")


@pytest.mark.parametrize(
    "unit", ["=", ".", "(", "a.", "-", "'s", "a\u200b", "<a", "[a", '",', "&"]
)
def test_the_rules_never_read_a_long_stretch(unit):
    """Their time grows with the square of what they read at once."""
    nlp, lengths = blank("en"), []
    search = nlp.tokenizer.suffix_search
    nlp.tokenizer.suffix_search = lambda text: lengths.append(len(text)) or search(text)
    assert nlp(unit * 4000).text == unit * 4000
    assert max(lengths) <= 80


def learned(texts):
    """A pipeline that has learned from texts with the gold between braces."""
    nlp, data = blank("en"), []
    for text in texts:
        before, inside, after = re.split("[{}]", text)
        gold = Doc(nlp.vocab, words=[before, inside, after], spaces=[False] * 3)
        gold.spans["mg"] = [gold.char_span(len(before), len(before + inside), "X")]
        data.append(Example(nlp.make_doc(gold.text), gold))
    return nlp, nlp.initialize(lambda: data)


def test_regular_cuts_are_learned_and_saved(tmp_path):
    nlp, _ = learned(
        ["DOB:{12/03/71} here", "Her DOB:{01/01/80}.", "an {IL-2}-bound cell"] * 2
    )
    nlp.to_disk(tmp_path)
    for pipeline in (nlp, spacy.load(tmp_path)):
        assert "30/11/02" in words("REF:30/11/02", pipeline)
        assert words("IL-4-dependent", pipeline)[-2:] == ["-", "dependent"]
    assert "30/11/02" not in words("REF:30/11/02")


def test_gold_that_fits_the_tokens_teaches_no_cut():
    nlp = blank("en")
    golds = [gold_doc(nlp, marked) for marked in MARKED]
    nlp.initialize(lambda: [Example(gold, gold) for gold in golds])
    assert nlp.tokenizer.learned_cuts == []
