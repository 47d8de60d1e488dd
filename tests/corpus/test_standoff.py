"""brat and ACE 2005, whose annotations lie beside their text."""

import pytest
from ace_files import ACE, SGM, apf
from helpers import found, load, train_briefly, write

from scripts import project

TEXT = "Ilse Vos\nchairs the Liège board.\n"
ANN = (
    "T1\tPER 0 8\tIlse Vos\nT2\tGPE 20 25\tLiège\nR1\tIn Arg1:T1 Arg2:T2\n#1\tNote T1\tx\n"
)
MENTIONS = [("Ilse Vos", "PER"), ("Liège", "GPE")]


@pytest.mark.parametrize(
    "text, ann",
    [
        (TEXT, ANN),
        (TEXT.replace("\n", "\r\n"), ANN.replace("20 25", "21 26").replace("\n", "\r\n")),
        (TEXT.replace("\n", "\r\n"), ANN),
        (TEXT, ANN.replace("20 25", "21 26")),
        ("\ufeff" + TEXT, "\ufeff" + ANN),
        ("\ufeff" + TEXT, ANN.replace("0 8", "1 9").replace("20 25", "21 26")),
        (TEXT, ANN.replace("0 8", "0 4;5 8")),
    ],
)
@pytest.mark.parametrize("name", ["", "a.txt", "a.ann"])
def test_brat_as_it_is_saved(convert, tmp_path, text, ann, name):
    folder = write(tmp_path / "in", {"a.txt": text, "a.ann": ann, "annotation.conf": "x"})
    [doc], _ = convert(folder / name, "--strict")
    assert found(doc, "mg") == MENTIONS


def test_a_brat_gap_is_counted_and_unknown(convert, tmp_path):
    write(tmp_path / "in", {"a.txt": TEXT, "a.ann": ANN + "T3\tORG 16 19;26 31\tthe board"})
    [doc], printed = convert(tmp_path / "in", "--report")
    assert found(doc, "mg_unknown") == [("the Liège board", "ORG")]
    assert "a.ann, line 5: 'the Liège board' (ORG) skipped: discontinuous" in printed
    assert "--strict, and 1 mentions" in convert(tmp_path / "in", "--strict", fails=True)


def test_brat_without_annotations_or_text(convert, tmp_path):
    files = {"a.txt": TEXT, "a.ann": ANN, "b.txt": "Rain", "b.ann": "", "c.txt": "Ghent"}
    docs, _ = convert(write(tmp_path / "in", files))
    assert [doc[0].ent_iob_ for doc in docs] == ["B", "O", ""]
    assert "d.txt, is not beside" in convert(
        write(tmp_path / "in", {"d.ann": ANN}), fails=True
    )


def test_ace_extents_heads_and_kinds(convert, tmp_path):
    folder = write(tmp_path / "in", {"d.sgm": SGM, "d.apf.xml": apf(*ACE)})
    [doc], printed = convert(folder)
    assert found(doc, "mg") == [("AT&T", "ORG"), ("the mayor of Ghent", "PER")]
    assert doc.spans["mg"].attrs["kinds"] == ["name", "nominal"]
    assert "2 read, 2 kept, 0 repaired" in printed
    [doc], _ = convert(folder / "d.apf.xml", "--heads")
    assert found(doc, "mg") == [("AT&T", "ORG"), ("mayor", "PER")]


def test_ace_offsets_that_are_off_never_abort(convert, tmp_path):
    off = [
        ("GPE", "NAM", (26, "Ghent"), (26, "Ghent")),
        ("PER", "PRO", (99, "she"), (99, "she")),
    ]
    [doc], printed = convert(write(tmp_path / "in", {"d.sgm": SGM, "d.apf.xml": apf(*off)}))
    assert found(doc, "mg") == [("Ghent", "GPE")]
    assert "2 read, 1 kept, 1 repaired, 1 skipped" in printed


def test_no_xml_entity_is_resolved(convert, tmp_path):
    doctype = '<!DOCTYPE source_file [<!ENTITY a SYSTEM "d.sgm">]>'
    folder = write(tmp_path / "in", {"d.sgm": SGM, "d.apf.xml": apf(*ACE, doctype=doctype)})
    assert "declares an XML entity" in convert(folder, fails=True)


@pytest.mark.parametrize(
    "heads, expected",
    [
        (True, {"train": "news " * 4, "dev": "bc", "test": "bc cts cts un un wl wl"}),
        (False, {"train": 6, "dev": 1, "test": 1}),
    ],
)
def test_the_ace_release(cli, tmp_path, heads, expected):
    files = {"docs/file.tbl": "x", "dtd/apf.v5.1.1.dtd": "x"}
    for folder in ("English/{}/timex2norm", "English/{}/fp1", "Chinese/{}/adj"):
        for domain in ("bc", "bn", "cts", "nw", "un", "wl"):
            for number in range(2):
                stem = f"data/{folder.format(domain)}/{domain}_2003.{number}"
                files |= {
                    f"{stem}.sgm": SGM,
                    f"{stem}.apf.xml": apf(*ACE),
                    f"{stem}.tab": "x",
                }
    project.convert(
        "ace2005", write(tmp_path / "release", files), tmp_path / "out", heads=heads
    )
    ids = []
    for split, domains in expected.items():
        attrs = [doc.spans["mg"].attrs for doc in load(f"out/{split}.spacy")]
        ids += [a["id"] for a in attrs]
        assert (
            domains == len(attrs) or sorted(a["domain"] for a in attrs) == domains.split()
        )
    assert len(set(ids)) == len(ids)
    assert found(load("out/dev.spacy")[0], "mg")[1][0] == (
        "mayor" if heads else "the mayor of Ghent"
    )
    assert train_briefly("mention_detector" if heads else "span_proposer", "out") == (
        "ORG",
        "PER",
    )


def test_other_annotations_beside_ace_files_are_read(convert, tmp_path):
    files = {"d.sgm": SGM, "d.apf.xml": apf(*ACE), "d.tab": "x", "e.conll": "Ghent B-GPE"}
    assert "3 read, 3 kept" in convert(write(tmp_path / "in", files))[1]
