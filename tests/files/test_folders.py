"""A folder's files are all read, or named with the reason."""

import pytest
from helpers import TEXT, write

from spacy_mdrnn import InputError, api


@pytest.fixture
def model(models):
    return models["span_proposer"]


def test_a_linked_subfolder_is_read_once(model, tmp_path):
    write(tmp_path, {"in/a.txt": TEXT, "elsewhere/b.txt": TEXT})
    (tmp_path / "in/more").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "in/loop").symlink_to(tmp_path / "in")
    records = api.predict(model, tmp_path / "in").records
    assert [record["id"] for record in records] == ["a.txt", "more/b.txt"]


@pytest.mark.parametrize(
    ("content", "encoding", "reason"),
    [
        (TEXT.encode("utf-16-le"), "utf-8", "If it is UTF-16"),
        ("Liège".encode(), "cp1252", "is UTF-8, which --encoding cp1252 would garble"),
    ],
)
def test_a_file_in_another_encoding_is_named(model, tmp_path, content, encoding, reason):
    write(tmp_path, {"a.txt": TEXT, "b.txt": content})
    result = api.predict(model, tmp_path, encoding=encoding)
    [reject] = result.rejects
    assert len(result.records) == 1
    assert reject["place"].endswith("b.txt") and reason in reject["reason"]
    with pytest.raises(InputError, match="b.txt"):
        api.predict(model, tmp_path / "b.txt", encoding=encoding)
