"""`Pseudonymizer`, on strings."""

import csv
import io
import json
import re
import stat
import unicodedata

import pytest
import spacy
from helpers import ROOT
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_mdrnn import InputError, Pseudonymizer

PEOPLE = [
    "Ilse Vos",
    "Jan Vos",
    "Will Carver",
    "Zoë Müller",
    "Oda Lindgren",
    "Sean O'Keefe",
]


@pytest.fixture(scope="module")
def ruler():
    """It finds these names as they are written here, and nothing else."""
    nlp = spacy.blank("en")
    patterns = [{"label": "PERSON", "pattern": name} for name in PEOPLE]
    nlp.add_pipe("entity_ruler").add_patterns(
        [*patterns, {"label": "ORG", "pattern": "Acme"}]
    )
    return nlp


@pytest.fixture
def own(ruler):
    return Pseudonymizer(ruler)


def numbers(text):
    return re.findall(r"PERSON_(\d+)", text)


@pytest.mark.parametrize(
    "written",
    [
        *(
            "LINDGREN",
            "lindgren",
            "/home/olindgren/x",
            "Oda_Lindgren_CV.pdf",
            "@OdaLindgren",
        ),
        *(
            "?q=Oda+Lindgren&",
            "Oda%20Lindgren",
            "lindgren1987",
            "getLindgrenFile",
            "lindgreno",
        ),
        *(
            "odalindgren",
            "lindgrenfamily.example",
            "the Lindgrens",
            "Lind\u00adgren",
            "O. Lindgren",
        ),
        *("muller", "Mueller", "M%C3%BCller", r"M\u00fcller", "M&uuml;ller", "sokeefe"),
        unicodedata.normalize("NFD", "Müller"),
        *(
            "will.carver",
            "@will",
            "<!-- lindgren -->",
            '<a data-x="Lindgren">',
            r"C:\Users\oda\a",
        ),
    ],
)
def test_a_known_name_is_hidden_however_it_is_written(own, written):
    text = f"See {written} now. {', '.join(PEOPLE[2:])} came."
    hidden = own.pseudonymize(text)
    assert not re.search("(?i)oda|lind|gren|ller|keefe|will|carver", hidden)
    assert own.restore(hidden) == text


def test_ordinary_words_titles_and_clitics_stay(own):
    text = "Will Carver will come. Will you? Dr. Carver's car is here. I asked Will."
    assert own.pseudonymize(text) == (
        "PERSON_1 will come. Will you? Dr. PERSON_1b's car is here. I asked PERSON_1c."
    )


def test_a_person_has_one_number_across_calls(own):
    assert numbers(own.pseudonymize("Oda Lindgren met Ilse Vos. Lindgren left.")) == list(
        "121"
    )
    assert numbers(own.pseudonymize("Vos called Ms Lindgren.")) == list("21")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ilse Vos and Jan Vos came. Vos spoke, and Ilse left.", "1231"),
        ("Mr Vos brought his son, Jan Vos.", "21"),
        ("Ilse Vos wrote to Mr Vos, and Mrs Vos agreed.", "121"),
        ("Mr Brandt and Mrs Brandt came.", "12"),
    ],
)
def test_in_doubt_a_name_takes_a_new_number(own, text, expected):
    assert numbers(own.pseudonymize(text)) == list(expected)


PIECES = [
    *(
        *PEOPLE,
        "Vos",
        "vos",
        "Lindgren",
        "will",
        "Oda",
        "a@b.example",
        "PERSON_1",
        "person_2b",
    ),
    *(
        "PERSON_",
        "EMAIL_1",
        "VERBATIM_1",
        r"PERSON\_1",
        "1",
        "b",
        "B",
        "Ab",
        "_",
        " ",
        "\n",
        '"',
    ),
    *(
        "%20",
        r"\n",
        "\\",
        "[",
        "é",
        "\u0301",
        "\u200b",
        "<b>",
        "&amp;",
        "'s",
        "\ud83d",
        '{"a":',
    ),
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@settings(max_examples=400)
@given(st.lists(TEXTS, min_size=1, max_size=4), st.randoms())
def test_any_text_comes_back_whole_and_in_chunks(ruler, texts, rng):
    own = Pseudonymizer(ruler, names=PEOPLE)
    for hidden, text in zip([own.pseudonymize(text) for text in texts], texts, strict=True):
        assert own.restore(hidden, strict=True) == text
        cuts = sorted(rng.choices(range(len(hidden) + 1), k=5))
        chunks = [
            hidden[a:b] for a, b in zip([0, *cuts], [*cuts, len(hidden)], strict=True)
        ]
        assert (
            "".join(own.restore_stream(chunks))
            == "".join(own.restore_stream(hidden))
            == text
        )


@pytest.mark.parametrize(
    ("answer", "restored"),
    [
        ("[PERSON_1], <PERSON_1>", "[Oda Lindgren], <Oda Lindgren>"),
        ("**Person_1**'s", "**Oda Lindgren**'s"),
        (r"PERSON\_1B and person_1b.", "Lindgren and Lindgren."),
        ("a salesperson_1", "a salesperson_1"),
    ],
)
def test_what_a_language_model_makes_of_a_placeholder(own, answer, restored):
    own.pseudonymize("Oda Lindgren, or Lindgren")
    assert own.restore(answer) == restored


def test_an_unknown_placeholder_stays_and_is_reported(own):
    own.pseudonymize("Oda Lindgren")
    with pytest.warns(UserWarning, match="no placeholder PERSON_12"):
        assert own.restore("PERSON_12 and PERSON_1") == "PERSON_12 and Oda Lindgren"
    with pytest.raises(InputError, match="PERSON_1z"):
        own.restore("PERSON_1z", strict=True)


def test_a_stream_holds_back_only_what_may_begin_a_placeholder(own):
    own.pseudonymize("Oda Lindgren")
    chunks = ["Ask ", "PERS", "ON_1", " soon, ", "step", " by step."]
    assert list(own.restore_stream(chunks)) == [
        "Ask ",
        "Oda Lindgren soon, ",
        "step",
        " by step.",
    ]


def test_json_and_csv_stay_valid(ruler):
    own = Pseudonymizer(ruler, labels=["CARD"], names=["Nora Vos"])
    record = {"to": "Hi\nVos,\tsee\nora", "card": 4111111111111111, "n": [7, "Zoë Müller"]}
    hidden = own.pseudonymize(text := json.dumps(record))
    assert json.loads(hidden)["to"].endswith(",\tsee\nora") and "4111" not in hidden
    assert own.restore(hidden) == "".join(own.restore_stream(hidden)) == text
    rows = list(csv.reader(io.StringIO(own.pseudonymize('a,b,c\nNora,Vos,"Vos, Nora"\n'))))
    assert [len(row) for row in rows] == [3, 3] and "Vos" not in str(rows)


@pytest.mark.parametrize(
    ("label", "secret", "harmless"),
    [
        ("EMAIL", "bob@corp.internal", "report.py logo@2x.png"),
        ("PHONE", "(212) 555-0187", "2024-05-17 12.50"),
        ("PHONE", "+44 20 7946 0958", "1,250,000"),
        ("CARD", "4111 1111 1111 1111", "4111 1111 1111 1112"),
        ("ACCOUNT", "DE89 3704 0044 0532 0130 00", "DE89 only"),
        ("IP", "192.168.0.17", "1.2.3.400 12:30:15"),
        ("IP", "2001:db8::1", "std::map"),
        ("ORG", "Acme", "Acne"),
    ],
)
def test_other_labels(ruler, label, secret, harmless):
    hidden = Pseudonymizer(ruler, labels=[label]).pseudonymize(
        f"It is {secret} but not {harmless}."
    )
    assert hidden == f"It is {label}_1 but not {harmless}."


def test_names_to_hide_and_words_to_keep(ruler):
    own = Pseudonymizer(ruler, names=["Grumpy Quist"], keep=["Oda Lindgren"])
    assert own.pseudonymize("quist met Oda Lindgren.") == "PERSON_1 met Oda Lindgren."


def test_a_wrong_label_or_pipeline_is_refused(ruler):
    with pytest.raises(InputError, match="no label PHONES to hide.*PHONE"):
        Pseudonymizer(ruler, labels=["phones"])
    with pytest.raises(InputError, match="no label for people"):
        Pseudonymizer(spacy.blank("en"))


def test_the_key_is_private_and_goes_on(ruler, tmp_path):
    first, second = (Pseudonymizer(ruler, key=tmp_path / "key.json") for _ in range(2))
    assert first.pseudonymize("Oda Lindgren") == "PERSON_1"
    assert second.pseudonymize("Ilse Vos and LINDGREN") == "PERSON_2 and PERSON_1b"
    assert first.restore("PERSON_2") == "Ilse Vos"
    assert stat.S_IMODE((tmp_path / "key.json").stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"format_version": 9}', "version 9"),
        ('{"Ilse": 1}', "is no key"),
        ("{", "is no key"),
    ],
)
def test_a_bad_key_is_refused_and_kept(ruler, tmp_path, content, message):
    (path := tmp_path / "key.json").write_text(content)
    with pytest.raises(InputError, match=message):
        Pseudonymizer(ruler, key=path)
    assert path.read_text() == content


def test_a_key_of_format_1_opens():
    own = Pseudonymizer(key=ROOT / "tests/released/pseudonym-key-1.json")
    assert (
        own.restore('PERSON_1b <EMAIL_1>: "CARD_1"')
        == "Vos <iv@example.org>: 4111111111111111"
    )


@pytest.mark.parametrize(
    ("name", "text", "gone"),
    [
        ("en_mg_web", "<script>var a = 'Priya Raghunathan';</script>", "Raghunathan"),
        ("en_mg_web", "Open Maria_Kowalczyk_CV.pdf first.", "Kowalczyk"),
        ("en_mg_web", "thanks, priya. tell oluwaseun that i said hi", "oluwaseun"),
        (
            "en_mg_literary",
            "The old captain bowed to Mrs. Fairleigh and her son.",
            "Fairleigh",
        ),
        ("de_mg_web", "Frau Schröder hat mit Jürgen Brandt gesprochen.", "Jürgen"),
    ],
)
def test_the_ready_pipelines(name, text, gone):
    nlp = spacy.load(name)
    before = nlp.config.to_str(), nlp.pipe_names
    own = Pseudonymizer(nlp)
    hidden = own.pseudonymize(text)
    assert gone not in hidden and own.restore(hidden) == text
    assert all(
        word in hidden
        for word in ("Frau", "Mrs.", "her son", "old captain")
        if word in text
    )
    assert (nlp.config.to_str(), nlp.pipe_names) == before


def test_a_users_own_pipeline(nlp):
    assert "Vos" not in Pseudonymizer(nlp).pseudonymize(
        "Ilse Vos chairs the Ghent Harbour Board."
    )


def test_a_name_is_hidden_and_the_description_before_it_stays():
    text = "Former Polish Foreign Minister Jan Wrona advised the Bush administration."
    hidden = "Former Polish Foreign Minister PERSON_1 advised the PERSON_2 administration."
    assert Pseudonymizer().pseudonymize(text) == hidden


def test_the_letters_after_a_name_stay_and_so_do_the_parties():
    text = "APPEARANCES:\nINGRID HOLM, ESQ., Boston; on behalf of the Petitioners."
    assert Pseudonymizer().pseudonymize(text) == text.replace("INGRID HOLM", "PERSON_1")
