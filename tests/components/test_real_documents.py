"""What a component learns from raw text: layout, and mentions that run over sentence ends."""

from itertools import product

import pytest
import spacy
from helpers import KEYS, examples, fit, found, small

from spacy_mdrnn.text.tokenizer import blank

NAMES = ["Ilse Vos", "Jan Peeters", "Mira Holt", "Omar Aziz", "Li Wen", "Ana Ruiz"]


def trained_on(factory, marked, steps=80, **settings):
    nlp = blank("en")
    nlp.add_pipe(factory, config=small(**settings))
    return fit(nlp, examples(nlp, marked), steps)


@pytest.mark.parametrize(
    "mention",
    ["{} F. Supp. 2d 45", "{} Main Street\n\nDover", "Part {} ends. It was long. We left"],
)
def test_a_mention_runs_over_a_break(factory, mention, tmp_path):
    marked = [f"See [REF {mention.format(n)}] now. Rain fell." for n in range(100, 108)]
    trained_on(factory, marked).to_disk(tmp_path)
    doc = spacy.load(tmp_path)(f"See {mention.format(321)} now. Rain fell.")
    assert found(doc, KEYS[factory]) == [(mention.format(321), "REF")]


def test_mentions_one_to_a_line(factory):
    lists = ["\n".join(f"[PER {name}]" for name in NAMES[n:] + NAMES[:n]) for n in range(4)]
    doc = trained_on(factory, lists)("\n".join(reversed(NAMES)))
    assert found(doc, KEYS[factory]) == [(name, "PER") for name in reversed(NAMES)]


def test_the_gap_alone_can_decide(factory):
    marked = ["[PER Ilse Vos] sang", "[PER Ilse]\t[GPE Vos] sang"]
    nlp = trained_on(factory, marked, segmenter={"vary_layout": False})
    assert found(nlp("Ilse Vos sang"), KEYS[factory]) == [("Ilse Vos", "PER")]
    assert found(nlp("Ilse\tVos sang"), KEYS[factory]) == [("Ilse", "PER"), ("Vos", "GPE")]


def test_a_sourced_component_learns_where_to_read_on(nlp, factory):
    marked = [f"See [REF {n} F. Supp. 2d 45] now." for n in range(100, 104)]
    fit(nlp, examples(nlp, marked), 60, initialize=False)
    doc = nlp("See 321 F. Supp. 2d 45 now.")
    assert found(doc, KEYS[factory]) == [("321 F. Supp. 2d 45", "REF")]


def test_sentences_on_request(nlp, factory):
    text = "Harbour news\nIlse Vos chairs it. Rain fell."
    assert not nlp(text).has_annotation("SENT_START", require_complete=True)
    nlp.get_pipe(factory).set_sents = True
    sentences = [sentence.text.strip() for sentence in nlp(text).sents]
    assert sentences == ["Harbour news", "Ilse Vos chairs it.", "Rain fell."]


def joins_of(marked):
    nlp = blank("en")
    pipe = nlp.add_pipe("mention_detector", config=small())
    nlp.initialize(lambda: examples(nlp, marked))
    return pipe.model.shims[0].spec.joins


WORDS = ["".join(letters) for letters in product("bdklmnprst", "aeiou", "lmnr", ["oken"])]
SENTENCES = [f"[PER Ilse Vos] saw the {word}. Rain fell." for word in WORDS]


def test_a_few_stray_stops_leave_the_sentence_ends():
    stray = [f"[PER Jan X{word}. Peeters] sang." for word in WORDS[:4]]
    assert "a sentence end" not in joins_of([*SENTENCES, *stray])


def test_a_rare_label_of_long_sections_is_still_learned():
    sections = [f"[PART It was X{word}. We left] then." for word in WORDS[:4]]
    assert "a sentence end" in joins_of([*SENTENCES, *sections])
