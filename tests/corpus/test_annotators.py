"""What a person rejected, disputed or never checked is no gold."""

import json
from pathlib import Path

import pytest
from helpers import found, write

TEXT = "Ines ate a Mango ."
INES, MANGO = [0, 4, "PER"], [11, 16, "ORG"]
ENTITIES = "#T_SP=de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity|value"


def tags(doc):
    """A dash for each token that is unknown."""
    return "".join(token.ent_iob_ or "-" for token in doc)


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def webanno(*spans, layer=ENTITIES):
    rows, start = [], 0
    for number, word in enumerate(TEXT.split(), 1):
        label = next((label for at, _, label in spans if at == start), "_")
        rows.append(f"1-{number}\t{start}-{start + len(word)}\t{word}\t{label}\t\n")
        start += len(word) + 1
    return f"#FORMAT=WebAnno TSV 3.3\n{layer}\n\n\n#Text={TEXT}\n" + "".join(rows)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"annotation/a/bo": [INES, MANGO], "curation/a/CURATION_USER": [INES]}, "BOOOO"),
        ({"annotation/a/bo": [INES], "curation/a/CURATION_USER": [INES, MANGO]}, "BOOBO"),
        ({"annotation/a/bo": [INES, MANGO], "annotation/a/cy": [INES]}, "BOO-O"),
        ({"annotation/a/bo": [INES], "annotation/a/cy": [INES, MANGO]}, "BOO-O"),
        ({"annotation/a/bo": [INES], "annotation/a/INITIAL_CAS": [INES, MANGO]}, "BOO-O"),
    ],
)
def test_inception(convert, files, expected):
    export = {f"{name}.tsv": webanno(*spans) for name, spans in files.items()}
    export |= {"source/a": TEXT, "exportedproject.json": '{"name": "fruit"}'}
    [doc], _ = convert(write(Path("export"), export))
    assert tags(doc) == expected


def test_a_document_without_the_layer_has_no_mention(convert):
    other = webanno(MANGO, layer="#T_SP=webanno.custom.Taste|value").replace("Ines", "Olga")
    folder = write(Path("export"), {"a.tsv": webanno(INES), "b.tsv": other})
    docs, _ = convert(folder, "--spans-key", "NamedEntity")
    assert list(map(tags, docs)) == ["BOOOO", "OOOOO"]


def member(*spans, **fields):
    return lines({"id": 1, "text": TEXT, "label": list(spans), **fields})


def test_doccano_members_who_disagree(convert):
    files = {
        "admin.jsonl": member(),
        "anna.jsonl": member(INES, MANGO),
        "bo.jsonl": member(INES),
    }
    [doc], printed = convert(write(Path("export"), files))
    assert tags(doc) == "BOO-O"
    assert "1 skipped: the annotators disagree" in printed


def test_doccano_members_with_labels_of_their_own(convert):
    files = {"anna.jsonl": member(INES), "bo.jsonl": member(MANGO)}
    [doc], _ = convert(write(Path("export"), files))
    assert tags(doc) == "BOOBO"


@pytest.mark.parametrize("importer", ["admin", "zoe"])
def test_imported_suggestions_are_nobodys_labels(convert, importer):
    task = {"passage": "1@0", "suggested": [INES, MANGO]}
    files = {
        f"{importer}.jsonl": member(INES, MANGO, **task),
        "bo.jsonl": member(INES, **task),
    }
    [doc], printed = convert(write(Path("export"), files))
    assert tags(doc) == "BOO-O"
    assert "1 skipped: a suggestion that nobody confirmed" in printed


def test_prodigy_annotators_who_disagree(convert):
    def record(name, *spans):
        spans = [dict(zip(("start", "end", "label"), s, strict=True)) for s in spans]
        return {"text": TEXT, "spans": spans, "answer": "accept", "_annotator_id": name}

    [doc], _ = convert([record("anna", INES, MANGO), record("bo", INES)])
    assert tags(doc) == "BOO-O"


def test_dataturks(convert):
    def record(text, **more):
        point = {"start": 0, "end": 3, "text": text[:4]}
        return {
            "content": text,
            "annotation": [{"label": ["PER"], "points": [point]}],
            **more,
        }

    rejected = record("Olga left", metadata={"evaluation": "INCORRECT"})
    docs, _ = convert([record(TEXT), rejected, {"content": "Rain", "annotation": None}])
    assert found(docs[0], "mg") == [("Ines", "PER")]
    assert list(map(tags, docs)) == ["BOOOO", "--", "-"]


def test_a_tag_of_minus_one_is_unknown(convert):
    given = [[1, 0, 0, -1, 0], [-1] * 5]
    records = [{"tokens": TEXT.split(), "ner_tags": each} for each in given]
    docs, _ = convert(records, "--label-names", "O,B-PER,I-PER")
    assert list(map(tags, docs)) == ["BOO-O", "-----"]


def test_hipe_has_one_set_of_labels_and_may_lack_its_last_cell(convert):
    rows = [
        "TOKEN\tNE-COARSE-LIT\tNE-FINE-LIT\tNE-NESTED\tMISC",
        "Gare\tB-org\tB-org.ent\tO\t",
        "Aigle\tI-org\tI-org.ent\tB-loc.adm.town\tEndOfSentence",
    ]
    [doc], _ = convert("\n".join(rows))
    assert found(doc, "mg") == [("Gare Aigle", "org"), ("Aigle", "loc")]
