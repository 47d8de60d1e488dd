"""Chains, from each format that has them."""

from collections import defaultdict

from ace_files import ACE, SGM, apf
from helpers import write

from spacy_mdrnn.annotations.gold import gold_links


def chains(doc):
    by_name = defaultdict(list)
    for start, end, name in sorted(gold_links(doc), key=lambda link: link[:2]):
        by_name[name].append(doc[start:end].text)
    return list(by_name.values())


def conll2012(*rows):
    lines = [
        f"d 0 {n} {word} - - - - - - {name} {chain}"
        for n, (word, name, chain) in enumerate(rows)
    ]
    return "\n".join(["#begin document (d); part 000", *lines, "", "#end document"])


def test_jsonl_and_converting_again(convert, tmp_path):
    spans = [
        {"start": 0, "end": 3, "label": "PER", "chain": 0},
        {"start": 8, "end": 11, "label": "PER", "chain": "0"},
        {"start": 12, "end": 15, "label": "PER"},
    ]
    [doc], _ = convert([{"text": "Ann met her son.", "spans": spans}])
    assert chains(doc) == [["Ann", "her"], ["son"]]
    [again], _ = convert((tmp_path / "out.spacy").rename(tmp_path / "first.spacy"))
    assert chains(again) == chains(doc)


def test_gold_without_chains_has_none(convert):
    [doc], _ = convert([{"text": "Ann", "spans": [{"start": 0, "end": 3, "label": "PER"}]}])
    assert gold_links(doc) is None


def test_corefud(convert):
    rows = [
        ("Ann", "(e1-person)"),
        ("met", ""),
        ("her", "(e2-person(e1-person)"),
        ("son", "e2)"),
    ]
    lines = [
        f"{n}\t{word}\t_\t_\t_\t_\t_\t_\t_\t{f'Entity={entity}' if entity else '_'}"
        for n, (word, entity) in enumerate(rows, 1)
    ]
    [doc], _ = convert("\n".join(["# global.Entity = eid-etype", *lines, ""]))
    assert chains(doc) == [["Ann", "her"], ["her son"]]


def test_conll2012_keeps_its_names_as_the_mentions(convert, tmp_path):
    rows = [
        ("Ann", "(PERSON)", "(7)"),
        ("met", "*", "-"),
        ("her", "*", "(8|(7)"),
        ("son", "*", "8)"),
    ]
    [doc], _ = convert(conll2012(*rows))
    assert [span.text for span in doc.spans["mg"]] == ["Ann"]
    assert chains(doc) == [["Ann", "her"], ["her son"]]
    first = (tmp_path / "out.spacy").rename(tmp_path / "first.spacy")
    assert chains(convert(first, "--sentences", 1)[0][0]) == chains(doc)


def test_conll2012_without_names(convert):
    [doc], printed = convert(conll2012(("Ann", "-", "(7)"), ("she", "-", "(7)")))
    assert [span.label_ for span in doc.spans["mg"]] == ["MENTION"] * 2
    assert chains(doc) == [["Ann", "she"]] and "have no type" in printed


def test_conll2012_with_a_stray_bracket(convert):
    assert "line 2: the mention (7 never closes" in convert(
        conll2012(("A", "*", "(7")), fails=True
    )
    assert "line 2: 7) opens no mention" in convert(conll2012(("A", "*", "7)")), fails=True)


def test_ace(convert, tmp_path):
    one_entity = apf(*ACE).replace('</entity><entity TYPE="PER">', "")
    for annotations, expected in ((apf(*ACE), 2), (one_entity, 1)):
        [doc], _ = convert(
            write(tmp_path / "ace", {"d.sgm": SGM, "d.apf.xml": annotations})
        )
        assert len(chains(doc)) == expected


def corefud(*entities):
    lines = ["# newdoc id = a", "# global.Entity = eid-etype-head-other"]
    lines += [
        f"{n}\tw{n}\t_\tNOUN\t_\t_\t0\troot\t_\tEntity=({entity})"
        for n, entity in enumerate(entities, 1)
    ]
    return "\n".join(lines) + "\n\n"


def test_mentions_that_corefud_marks_as_alone_share_no_chain(convert):
    [doc], _ = convert(
        corefud("NOCOREF:a-person-1", "NOCOREF:a-person-1", *["e1-place-1"] * 2)
    )
    first, second, third, fourth = doc.spans["mg"].attrs["chains"]
    assert third == fourth and (first is None or first != second)


def test_a_mention_without_a_type_keeps_its_link(convert):
    [doc], _ = convert(corefud("e1-person-1", "e1--1", "e2--1", "e2--1"))
    chains = [chain for *_, chain in sorted(gold_links(doc))]
    assert chains[0] == chains[1] != chains[2] == chains[3]
    assert [span.label_ for span in doc.spans["mg"]] == ["person"]
