import pytest

# Each row: word, part of speech, parent, relation, and brackets with a slot for a head field.
ROWS = [
    ("The", "DET", 2, "det", "(e1-PER{0}(e2-PER{0}"),
    ("mayor", "NOUN", 9, "nsubj", "e2)"),
    ("of", "ADP", 5, "case", ""),
    ("New", "PROPN", 5, "compound", "(e3-GPE{1}"),
    ("York", "PROPN", 2, "nmod", "e3)e1)"),
    ("and", "CCONJ", 8, "cc", ""),
    ("her", "PRON", 8, "nmod:poss", "(e4-PER{2}(e2-PER{3})"),
    ("staff", "NOUN", 2, "conj", "e4)"),
    ("met", "VERB", 0, "root", ""),
    ("young", "ADJ", 11, "amod", "(e5-PER{4}"),
    ("Ilse", "PROPN", 9, "obj", ""),
    ("Vos", "PROPN", 11, "flat:name", "e5)"),
]


def conllu(heads=("",) * 5, tree=True):
    lines = [
        f"{n}\t{word}\t_\t{pos}\t_\t_\t{parent if tree else '_'}\t{relation}\t_\t"
        + (f"Entity={entity.format(*heads)}" if entity else "_")
        for n, (word, pos, parent, relation, entity) in enumerate(ROWS, 1)
    ]
    return "\n".join(lines) + "\n\n"


def kinds(doc):
    group = doc.spans["mg"]
    return list(zip((span.text for span in group), group.attrs["kinds"], strict=True))


def test_heads_and_kinds_come_from_the_tree(convert):
    [doc], printed = convert(conllu() * 2, "--heads")
    assert kinds(doc) == 2 * [
        ("mayor", "nominal"),
        ("New York", "name"),
        ("her", "pronoun"),
        ("staff", "nominal"),
        ("Ilse Vos", "name"),
    ]
    assert (
        "12 read, 10 kept, 0 repaired, 2 skipped\n  2 skipped: a shorter one has its head"
        in printed
    )
    assert "Kinds: name 4, nominal 4, pronoun 2" in printed
    assert "mg_unknown" not in doc.spans


def test_extents_keep_their_kinds(convert):
    [doc], _ = convert(conllu())
    assert kinds(doc)[0] == ("The mayor of New York", "nominal")
    assert kinds(doc)[-1] == ("young Ilse Vos", "name")


def test_a_head_field_comes_before_the_tree(convert):
    [doc], _ = convert(conllu(["-2", "-2", "-2", "-1", "-1"]), "--heads")
    assert doc.ents[-1].text == "young"
    message = convert(conllu(["-2", "-3", "-2", "-1", "-1"]), fails=True)
    assert "line 4: the head '3' is no place in a mention of 2 words" in message


def test_a_head_field_counts_empty_nodes(convert):
    lines = conllu(["-2", "-2", "-3", "-1", "-2"]).split("\n")
    lines.insert(7, "7.1" + "\t_" * 9)
    [doc], _ = convert("\n".join(lines), "--heads")
    assert ("staff", "nominal") in kinds(doc)


def test_without_a_head_the_extent_stays_and_is_counted(convert):
    [doc], printed = convert(conllu(tree=False), "--heads")
    assert len(doc.spans["mg"]) == 6
    assert "5 mentions have no known head" in printed
    assert "--heads needs a head field" in convert("Ghent B-GPE\n", "--heads", fails=True)


def record(**fields):
    span = {"start": 4, "end": 13, "label": "PER", **fields}
    return [{"text": "Ask the mayor.", "spans": [span]}]


def test_jsonl_states_heads_and_kinds(convert):
    stated = record(kind="nominal", head={"start": 8, "end": 13})
    assert kinds(convert(stated)[0][0]) == [("the mayor", "nominal")]
    assert kinds(convert(stated, "--heads")[0][0]) == [("mayor", "nominal")]


@pytest.mark.parametrize(
    "fields", [{"kind": "NOM"}, {"kind": []}, {"head": 8}, {"head": {"start": 0, "end": 5}}]
)
def test_a_bad_head_or_kind_is_named(convert, fields):
    [name] = fields
    assert f'line 1, span 1: "{name}" must be' in convert(record(**fields), fails=True)


@pytest.mark.slow
def test_every_gum_mention_has_a_head_and_a_kind(shared, convert):
    gum = shared / "data/gum"
    docs, printed = convert(gum / "dep", "--heads", "--ids", f"{gum}/splits.md#dev")
    assert (
        "7,897 read, 7,796 kept, 0 repaired, 101 skipped\n  101 skipped: a shorter one has its head"
        in printed
    )
    assert all(all(doc.spans["mg"].attrs["kinds"]) for doc in docs)
    assert "no known head" not in printed
