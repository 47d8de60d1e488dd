import pytest
from helpers import found

CLEAN = 'Sentence #,Word,POS,Tag\ns1,NA,N,B-ORG\n,",",P,O\n,null,N,O\ns2,"""",P,O\n,Ghent,N,B-GPE\n'


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeffMy export,,,\r\n\r\n" + CLEAN.replace("\n", "\r\n") + ",,,\r\n",
        CLEAN.replace(",", ";").replace('";"', ",").replace("Word", " WORD "),
        CLEAN.replace(",", "\t").replace('"\t"', ",").replace('""""', '"'),
        CLEAN.replace("\n,", "\n\n,").replace("s2", "Sentence #,Word,POS,Tag\ns2"),
        'ner_tag,token\nB-ORG,NA\nO,","\nO,null\n,\nO,""""\nB-GPE,Ghent\n',
    ],
)
def test_as_people_save_it(convert, content):
    [doc], printed = convert(content)
    assert [sentence.text for sentence in doc.sents] == ["NA , null", '" Ghent']
    assert found(doc, "mg") == [("NA", "ORG"), ("Ghent", "GPE")]
    assert "Format: spreadsheet" in printed


def test_documents(convert):
    docs, _ = convert("doc_id,sentence_id,word,tag\na,1,x,B-X\na,2,y,O\nb,2,z,O\n")
    assert {doc.spans["mg"].attrs["id"]: doc.text for doc in docs} == {"a": "x y", "b": "z"}


@pytest.mark.parametrize(
    "row, message",
    [
        (",a,O", "expected 4 columns"),
        (",,N,O", "the word is empty"),
        (",a,N,", "'' is no tag"),
    ],
)
def test_a_bad_row_is_named(convert, row, message):
    assert f"in.txt, line 7: {message}" in convert(CLEAN + row, fails=True)
