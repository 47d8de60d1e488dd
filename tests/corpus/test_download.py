"""The pinned downloads, against archives on disk that are laid out as GitHub's are."""

import zipfile

import pytest

from scripts.corpora import CORPORA, find_splits
from scripts.download import DOWNLOADS, download


def serve(host, corpus, files):
    for archive in DOWNLOADS[corpus].archives:
        path = host / archive.repository / "archive" / f"{archive.commit}.zip"
        path.parent.mkdir(parents=True)
        with zipfile.ZipFile(path, "w") as packed:
            for name, content in files.items():
                packed.writestr(f"repository-{archive.commit}/{name}", content)
    return host.as_uri()


@pytest.fixture
def data(tmp_path):
    (tmp_path / "data").mkdir()
    return tmp_path / "data"


@pytest.mark.parametrize("name", DOWNLOADS)
def test_the_real_files_pass_their_checksum(shared, tmp_path, data, name):
    folder = shared / "data" / CORPORA[name].folder
    files = {
        p.relative_to(folder).as_posix(): p.read_bytes()
        for p in folder.rglob("*")
        if p.is_file()
    }
    files["dep/GUM_reddit_x.conllu"] = files["_build/dep/GUM_bio_x.conllu"] = b"not wanted"
    download(name, data, serve(tmp_path / "host", name, files))
    assert all(source.exists() for source, _ in find_splits(name, data).values())
    assert [path.name for path in data.iterdir()] == [folder.name]


def test_other_files_are_refused_and_nothing_is_kept(tmp_path, data):
    host = serve(tmp_path / "host", "dutch", {"data/ned.train": b"Gent N B-LOC\n"})
    with pytest.raises(ValueError, match="not the pinned ones"):
        download("dutch", data, host)
    with pytest.raises(ValueError, match=r"gum/archive/\w+.zip: the download failed"):
        download("gum", data, host)
    assert not list(data.iterdir())
