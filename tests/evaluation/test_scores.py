import pytest
import spacy
from helpers import MARKED, examples, fit, gold_doc, small
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import classification_report
from spacy.tokens import Doc, Span
from spacy.training import Example, iob_to_biluo
from spacy.training.iob_utils import biluo_to_iob

NLP = spacy.blank("en")
score_ents = spacy.registry.scorers.get("spacy-mdrnn.EntsScorer.v1")()
score_spans = spacy.registry.scorers.get("spacy-mdrnn.SpansScorer.v1")()
TAG = st.sampled_from(["O", "O", "B-A", "I-A", "B-B", "I-B"])


def tagged(tags):
    return Doc(NLP.vocab, ["w"] * len(tags), ents=biluo_to_iob(iob_to_biluo(tags)))


@given(st.lists(st.lists(st.tuples(TAG, TAG), min_size=1, max_size=8), max_size=4))
def test_flat_scores_equal_seqevals(sentences):
    sentences = [[("B-A", "B-B")], *sentences]
    gold, predicted = ([[pair[side] for pair in s] for s in sentences] for side in (0, 1))
    ours = score_ents(map(Example, map(tagged, predicted), map(tagged, gold)))
    theirs = classification_report(gold, predicted, output_dict=True, zero_division=0)
    rows = {
        "micro avg": {name: ours[f"ents_{name}"] for name in "prf"},
        **ours["ents_per_type"],
    }
    assert set(rows) == set(theirs) - {"macro avg", "weighted avg"}
    for label, row in rows.items():
        expected = [theirs[label][name] for name in ("precision", "recall", "f1-score")]
        assert [row[name] for name in "prf"] == pytest.approx(expected)


def test_perfect_nested_output_scores_one():
    perfect = [Example(gold_doc(NLP, text), gold_doc(NLP, text)) for text in MARKED]
    assert score_spans(perfect, spans_key="mg")["spans_mg_f"] == 1


def test_a_prediction_that_misses_the_gold_tokens_is_wrong():
    reference = Doc(NLP.vocab, ["Ghent-based", "Vos"], [False, False])
    reference.spans["mg"] = [Span(reference, 1, 2, "PER")]
    scores = score_spans(
        [Example(gold_doc(NLP, "[GPE Ghent]-based [PER Vos]"), reference)], spans_key="mg"
    )
    assert (scores["spans_mg_p"], scores["spans_mg_r"]) == (0.5, 1)


def test_what_is_unknown_is_not_scored():
    predicted, reference = gold_doc(NLP, "[A x] [A y]"), gold_doc(NLP, "[A x] y")
    reference.spans["mg_unknown"] = [reference[1:]]
    unannotated = Example(predicted, NLP.make_doc("x y"))
    assert (
        score_spans([Example(predicted, reference), unannotated], spans_key="mg")[
            "spans_mg_p"
        ]
        == 1
    )
    assert score_spans([unannotated], spans_key="mg")["spans_mg_f"] is None


def test_the_weighted_score_is_real_under_any_key():
    nlp = spacy.blank("en")
    nlp.add_pipe("span_proposer", config=small(spans_key="sc"))
    scores = fit(nlp, examples(nlp, key="sc")).evaluate(examples(nlp, key="sc"))
    weights = nlp.config["training"]["score_weights"]
    assert (
        sum(scores[name] * weight for name, weight in weights.items())
        == scores["spans_sc_f"]
        == 1
    )
