import pytest
from helpers import found, pairs
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

WORDS = ["Ilse", "Vos", "met", "her"]
MENTIONS = [("Ilse Vos", "PER"), ("her", "PER")]
CLEAN = "Ilse B-PER\nVos I-PER\nmet O\n\nher B-PER\n"


@pytest.mark.parametrize(
    "tags",
    [
        "I-PER I-PER O I-PER",
        "B-PER I-PER O B-PER",
        "B-PER E-PER O S-PER",
        "B-PER L-PER O U-PER",
        "b-PER i-PER o b-PER",
        "PER PER O PER",
    ],
)
def test_tag_schemes(convert, tags):
    [doc], printed = convert(
        "".join(f"{w} {t}\n" for w, t in zip(WORDS, tags.split(), strict=True))
    )
    assert found(doc, "mg") == pairs(doc.ents) == MENTIONS
    assert "Format: columns" in printed


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(" ", "\t").replace("\n", "\t\n"),
        CLEAN.replace(" ", "   ").replace("\n\n", "\n  \n\n"),
        CLEAN.replace(" ", ";").replace("\n\n", "\n;\n"),
        CLEAN.replace(" ", ",").replace("Vos", '"Vos"').replace("\n", "\r"),
        '"Ilse"\t"B-PER"\n"Vos"\t"I-PER"\n"met"\t"O"\n\n"her"\t"B-PER"',
        "Token Tag\n" + CLEAN,
        "# a comment\n-DOCSTART- -X- O\n" + CLEAN.rstrip(),
        "Ilse NNP B-NP B-PER\nVos NNP I-NP I-PER\nmet VBD B-VP O\n\nher PRP B-NP B-PER",
        "#\tsource\t[2020]\n1\tIlse\tB-PER\tO\n2\tVos\tI-PER\tO\n3\tmet\tO\tO\n\n1\ther\tB-PER\tO",
    ],
)
def test_files_as_people_save_them(convert, content):
    [doc], _ = convert(content)
    assert [sentence.text for sentence in doc.sents] == ["Ilse Vos met", "her"]
    assert found(doc, "mg") == MENTIONS


def test_odd_tokens(convert):
    [doc], _ = convert('San Remo\tB-LOC\n#\tO\n#tag\tB-MISC\n"\tO\n12\tO\nO\tO\n')
    assert [token.text for token in doc] == ["San Remo", "#", "#tag", '"', "12", "O"]
    assert found(doc, "mg") == [("San Remo", "LOC"), ("#tag", "MISC")]


def test_layers_and_documents(convert):
    docs, printed = convert(
        "-DOCSTART-\nGhent B-LOC B-ORG\nPort O I-ORG\n-DOCSTART-\nNo O O\n"
    )
    assert [found(doc, "mg") for doc in docs] == [
        [("Ghent Port", "ORG"), ("Ghent", "LOC")],
        [],
    ]
    assert pairs(docs[0].ents) == [("Ghent Port", "ORG")]
    assert [doc.spans["mg"].attrs["id"] for doc in docs] == ["in.txt:1", "in.txt:2"]
    assert "1 mentions overlap another" in printed


@pytest.mark.parametrize(
    "row, message",
    [
        ("met", "line 3: expected 2 columns, found 1"),
        ("met VBD O", "line 3: expected 2 columns, found 3"),
        ("met 0", "line 3: '0' is no tag"),
        ("met B_PER", "line 3: 'B_PER' is no tag"),
    ],
)
def test_a_bad_row_is_named(convert, row, message):
    assert f"in.txt, {message}" in convert(CLEAN.replace("met O", row), fails=True)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    runs=st.lists(
        st.tuples(
            st.lists(st.text("aé#🙂-O1", min_size=1, max_size=3), min_size=1, max_size=3),
            st.sampled_from([None, "PER", "B-X"]),
        ),
        max_size=5,
    )
)
def test_any_tagged_words_come_back(convert, runs):
    runs = [(["Ghent"], "GPE"), *runs]
    runs = [([word + "\u2028x" for word in words], label) for words, label in runs]
    rows = [
        f"{word}\t{'BI'[i > 0]}-{label}\n" if label else f"{word}\tO\n"
        for words, label in runs
        for i, word in enumerate(words)
    ]
    [doc], _ = convert("".join(rows))
    assert found(doc, "mg") == [(" ".join(words), label) for words, label in runs if label]


def test_one_damaged_token_number_does_not_turn_the_numbers_into_words(convert):
    numbers = ["NaN", *(f"{n}.0" for n in range(2, 13))]
    [doc], _ = convert("".join(f"{number}\tGhent\tB-GPE\n" for number in numbers))
    assert {token.text for token in doc} == {"Ghent"}


def test_labels_are_listed_and_lookalikes_pointed_out(convert):
    _, printed = convert(CLEAN + "him B-per\n")
    assert "Labels: PER 2, per 1\n  Warning: PER and per look alike" in printed


def test_numbered_tags_need_their_names(convert):
    content = "Ilse 1\nVos 2\nmet 0\n\nher 1\n"
    assert "--label-names" in convert(content, "--format", "columns", fails=True)
    [doc], _ = convert(content, "--label-names", "O,B-PER,I-PER")
    assert found(doc, "mg") == MENTIONS


def test_decomposed_accents(convert):
    [doc], _ = convert("Lie\u0300ge B-CITE\u0301\n")
    assert found(doc, "mg") == [("Liège", "CITÉ")]
