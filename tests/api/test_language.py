"""Text that is plainly not English is not trained on as English in silence."""

import pytest

from spacy_mdrnn import InputError, api

TEXTS = {
    "de": "Anna hat den Drucker am Montag nicht mehr gefunden, weil er in der Küche war.",
    "nl": "Anna heeft de printer op maandag niet meer gevonden, omdat hij in de keuken stond.",
    "fr": "Anna n'a pas trouvé l'imprimante lundi, parce qu'elle était dans la cuisine.",
    "ru": "Anna не нашла принтер в понедельник, потому что он был на кухне.",
}


def gold(text):
    spans = [{"start": 0, "end": 4, "label": "PER"}]
    return [{"text": f"{text} {number}", "spans": spans} for number in range(12)]


@pytest.mark.parametrize("lang", TEXTS)
def test_it_is_refused(lang, models, tmp_path):
    advice = "with --lang\\." if lang == "ru" else f"as in --lang {lang}"
    with pytest.raises(InputError, match=advice):
        api.train(
            gold(TEXTS[lang]), tmp_path / "a", dev=gold(TEXTS[lang]), base="none", steps=4
        )
    with pytest.raises(InputError, match=advice):
        api.distill(models["span_proposer"], [TEXTS[lang]] * 9, tmp_path / "b", base="none")
    with pytest.raises(InputError, match=advice):
        api.audit(gold(TEXTS[lang]), base="none")


def test_bootstrap_refuses_it_too(models, tmp_path):
    (terms := tmp_path / "terms.txt").write_text("Anna")
    with pytest.raises(InputError, match="as in --lang de"):
        api.bootstrap(
            terms,
            [TEXTS["de"]] * 9,
            tmp_path / "a",
            label="A",
            base=models["span_proposer"],
        )


@pytest.mark.parametrize(
    ("text", "lang"),
    [
        (TEXTS["de"], "de"),
        (TEXTS["de"], "en"),
        (
            "Anna IL-2 gene expression, NF-kappa B activation via CD28, de novo synthesis",
            None,
        ),
    ],
)
def test_a_given_language_and_english_jargon_pass(text, lang, tmp_path):
    trained = api.train(
        gold(text), tmp_path, dev=gold(text), base="none", steps=4, lang=lang
    )
    assert trained.load().lang == (lang or "en")
