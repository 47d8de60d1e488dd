"""The formats of public corpora, in the shapes that their own documentation allows."""

import json
from pathlib import Path

import pyarrow
import pytest
from helpers import found
from pyarrow import parquet


def tabbed(text):
    """Spaces become tabs, but in comments. A ~ is a space."""
    lines = (line.strip() for line in text.strip().split("\n"))
    return "".join(
        (line if line.startswith("#") else line.replace(" ", "\t").replace("~", " ")) + "\n"
        for line in lines
    )


def mentions(docs):
    return [found(doc, "mg") if doc.spans else None for doc in docs]


HIPE = tabbed("""
    TOKEN NE-COARSE-LIT NE-COARSE-METO NE-NESTED MISC
    # hipe2022:document_id = one
    Bank B-org O O _
    of I-org O O EndOfLine
    St I-org O B-loc NoSpaceAfter
    . I-org O I-loc EndOfSentence
    Gall I-org O I-loc NoSpaceAfter
    . O O O EndOfSentence
    Paris B-loc B-org O _

    # document_id = two
    Masked _ _ _ _
""")


def test_hipe(convert):
    docs, printed = convert(HIPE)
    assert [s.text for s in docs[0].sents] == ["Bank of St. Gall.", "Paris"]
    nested = [("Bank of St. Gall", "org"), ("St. Gall", "loc"), ("Paris", "loc")]
    assert mentions(docs) == [nested, None]
    assert "NE-COARSE-LIT and NE-NESTED" in printed
    assert mentions(convert(HIPE, "--spans-key", "ne-coarse-meto")[0])[0] == [
        ("Paris", "org")
    ]
    assert mentions(convert(HIPE.replace("TOKEN", "Token"))[0]) == [nested, None]
    assert "from: NE-COARSE-LIT," in convert(HIPE, "--spans-key", "NE-X", fails=True)
    assert "line 13: expected 5 columns" in convert(HIPE + "short\tO\n", fails=True)


def test_conllu_plus_with_numbered_spans(convert):
    content = tabbed("""
        # global.columns = ID FORM MISC RONEC:CLASS PARSEME:MWE
        1 Banca _ 1:ORG *
        2 Cluj SpaceAfter=No 1;2:GPE *
        3 , _ * 1:VID
        4 ea _ 3:PER 1
    """)
    assert "one of: RONEC:CLASS, PARSEME:MWE" in convert(content, fails=True)
    [doc], _ = convert(content, "--spans-key", "RONEC:CLASS")
    assert doc.text == "Banca Cluj, ea"
    assert found(doc, "mg") == [("Banca Cluj", "ORG"), ("Cluj", "GPE"), ("ea", "PER")]


def test_conllu_plus_without_ids(convert):
    content = "# global.columns = FORM CONLL:NER\n#\tO\nAnna\tB-PER\n\nPest\tI-LOC\n"
    [doc], _ = convert(content)
    assert [s.text for s in doc.sents] == ["# Anna", "Pest"]
    assert found(doc, "mg") == [("Anna", "PER"), ("Pest", "LOC")]


WEBANNO = tabbed(r"""
    #FORMAT=WebAnno TSV 3.3
    #T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue
    #T_SP=webanno.custom.Mention|note|label
    #T_RL=webanno.custom.Link|kind|BT_webanno.custom.Mention

    #Text=😊Ghentish a_b port.
    1-1 0-10 😊Ghentish ADJ _ _ _ _
    1-1.1 2-7 Ghent _ * A\|B _ _
    1-2 11-14 a\_b N *[1]|*[2] ORG[1]|*[2] _ _
    1-3 15-19 port N *[1] ORG[1] _ _
    1-4 19-20 . P _ _ _ _

    #Text=She
    2-1 22-25 She PRON * PER _ _
""")


def test_webanno(convert):
    [doc], printed = convert(WEBANNO)
    assert doc.text == "😊Ghentish a_b port.\n\nShe"
    assert found(doc, "mg") == [("Ghent", "A|B"), ("a_b port", "ORG"), ("She", "PER")]
    assert "Mention.label" in printed and "1 skipped: no label" in printed
    two_layers = WEBANNO.replace("api.lexmorph.type.pos.POS|PosValue", "NamedEntity|value")
    assert "NamedEntity.value, Mention.label" in convert(two_layers, fails=True)
    assert len(convert(two_layers, "--spans-key", "Mention")[0][0].spans["mg"]) == 3


def test_pubtator(convert):
    content = "7|t|Gout | aspirin.\n7|a|It helps gout.\n7\t0\t4\tGout\tDisease\tD1\n"
    content += "7\t25\t29\tgout\tDisease\n7\tCID\tD2\tD1\n\n8|t|Nothing.\n8|a|\n"
    docs, printed = convert(content)
    assert mentions(docs) == [[("Gout", "Disease"), ("gout", "Disease")], []]
    assert "1 relations are not read" in printed
    assert "line 4: 26 to 29" in convert(content.replace("\t25", "\t26"), fails=True)


@pytest.mark.parametrize("listed", [False, True])
def test_parquet_from_the_hub(convert, listed):
    classes = {"names": ["O", "B-PER", "I-PER"], "_type": "ClassLabel"}
    feature = [classes] if listed else {"feature": classes, "_type": "List"}
    table = pyarrow.Table.from_pylist(
        [{"tokens": ["Li", "Wen", "left"], "tags": [1, 2, 0]}]
    )
    parquet.write_table(table, "plain.parquet")
    assert "--label-names" in convert(Path("plain.parquet"), fails=True)
    metadata = {"huggingface": json.dumps({"info": {"features": {"tags": feature}}})}
    parquet.write_table(table.replace_schema_metadata(metadata), "hub.parquet")
    assert mentions(convert(Path("hub.parquet"))[0]) == [[("Li Wen", "PER")]]


def test_ragged_layers(convert):
    content = (
        "mayor B-OCC\nBank I-OCC B-ORG\nof I-ORG I-OCC\nAcme B-ORG I-ORG I-OCC\nleft O\n"
    )
    [doc], _ = convert(content)
    assert found(doc, "mg") == [
        ("mayor Bank of Acme", "OCC"),
        ("Bank of Acme", "ORG"),
        ("Acme", "ORG"),
    ]
    assert "line 2: expected 3 columns" in convert("a O O\nb B-X\nc O O\n", fails=True)


@pytest.mark.parametrize(
    "line", ["A/B|N|I-X 1/2|N|O", "A/B/B-X 1/2/O c/O", "A/B/N/B-X c/N/O"]
)
def test_words_joined_to_their_tags(convert, line):
    assert mentions(convert(f"{line}\n\n{line}\n")[0]) == [[("A/B", "X")]] * 2


@pytest.mark.parametrize(
    "spans",
    [
        {"label": {"PER": {"Ilse": [[0, 3]]}}},
        {"entities": [{"name": "Ilse", "span": [0, 4], "type": "PER"}]},
        {"entities": [{"text": ["Ilse"], "offsets": [[0, 4]], "type": "PER"}]},
        {"spans": [{"entity_type": "PER", "start_position": 0, "end_position": 4}]},
        {
            "mentions": [
                {"category": "PER", "startOffset": 0, "endOffset": 4, "name": "Q42"}
            ]
        },
    ],
)
def test_json_with_other_keys(convert, spans):
    assert mentions(convert([{"text": "Ilse left", **spans}])[0]) == [[("Ilse", "PER")]]


def test_stated_words_show_inclusive_ends(convert):
    span = {"start_idx": 0, "end_idx": 3, "type": "PER", "entity": "Ilse"}
    assert "--ends inclusive" in convert(
        [{"text": "Ilse left", "entities": [span]}], fails=True
    )
    _, printed = convert([["Ilse left", {"entities": [[0, 3, "PER"]]}]])
    assert "--ends inclusive" in printed


def corefud(*rows):
    return "".join("{}\t{}\t_\t_\t_\t_\t_\t_\t_\t{}\n".format(*row.split()) for row in rows)


def test_mentions_without_a_type(convert):
    [doc], printed = convert(corefud("1 Mira Entity=(e1--1)", "2 rit _"))
    assert (
        found(doc, "mg") == [("Mira", "MENTION")] and "1 mentions have no type" in printed
    )
    [doc], printed = convert(corefud("1 eso Entity=(e2--1)", "2 Mira Entity=(e1-person-1)"))
    assert found(doc, "mg") == [("Mira", "person")]
    assert [span.text for span in doc.spans["mg_unknown"]] == ["eso"]


def test_a_contraction_stays_as_it_is_written(convert):
    rows = "1-2 au _", "1 à _", "2 le Entity=(e1-place", "3 port Entity=e1)"
    [doc], printed = convert(
        corefud(*rows, "4-5 Ann's _", "4 Ann Entity=(e2-person)", "5 's _")
    )
    assert doc.text == "au port Ann's"
    assert found(doc, "mg") == [("au port", "place"), ("Ann", "person")]
    assert "1 repaired: expanded to a whole contraction" in printed


def test_the_collected_cases(shared, convert):
    folder = shared / "cases/files"
    expected = json.loads((folder / "expected.json").read_text("utf-8"))
    options = expected.pop("options")
    for name, pairs in expected.items():
        docs, _ = convert(folder / name, *options.get(name, ()))
        assert sorted(list(pair) for doc in docs for pair in found(doc, "mg")) == pairs, (
            name
        )
