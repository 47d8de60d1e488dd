"""The commands `pseudonymize` and `restore`."""

import errno
import os
from email.message import EmailMessage
from pathlib import Path

import pytest
import spacy
from helpers import write

from spacy_mdrnn.pseudonyms import jobs
from spacy_mdrnn.pseudonyms.key import locked

FILES = {
    "a.txt": "\ufeffask lindgren\r\nor <b>not</b>\r\n",
    "lindgren/Oda_Lindgren.md": "# Notes\n\n[Oda Lindgren](mailto:o@example.org) came.",
    "z.json": '{\n  "by": "Oda Lindgren"\n}',
    "plain.eml": "From: Oda Lindgren <o@example.org>\nMessage-ID: <1>\n\nHello\n",
}


@pytest.fixture
def hide(cli, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "PER", "pattern": "Oda Lindgren"}])
    nlp.to_disk("model")
    write(Path("in"), FILES)

    def run(*options, output="out", key="key.json", fails=False):
        return cli(
            "pseudonymize",
            "in",
            output,
            "--key",
            key,
            "--model",
            "model",
            *options,
            fails=fails,
        )

    return run


def content(folder):
    files = (file for file in Path(folder).rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def has_the_name(folder):
    return "lindgren" in str(content(folder)).lower()


@pytest.mark.parametrize("processes", [1, 2])
def test_a_folder_is_hidden_and_comes_back_byte_for_byte(hide, cli, processes):
    printed = hide("--n-process", processes)
    assert len(content("out")) == len(FILES) and not has_the_name("out")
    assert "lindgren" not in printed.lower()
    cli("restore", "out", "back", "--key", "key.json")
    assert content("back") == content("in")


def test_what_is_no_text_is_left_out_and_named_without_its_name(hide):
    write(Path("in"), {"Lindgren.png": b"\x89PNG\0\0\0Lindgren", "b.txt": b"Lindgren \xe8"})
    printed = hide()
    assert "Left out 2 files" in printed and ".png: is a picture" in printed
    assert "lindgren" not in printed.lower() and len(content("out")) == len(FILES)


def test_an_encoded_mail_is_written_as_text(hide):
    mail = EmailMessage()
    mail["Subject"] = "Für Lindgren"
    mail.set_content("Oda Lindgren ist müde.", cte="base64")
    write(Path("in"), {"b.eml": mail.as_bytes()})
    hide()
    assert "b.eml" not in content("out")
    assert "PERSON_1 ist müde." in content("out")["b.eml.txt"].decode()


@pytest.mark.parametrize("options", [{"key": "out/key.json"}, {"output": "in"}])
def test_the_key_and_the_input_stay_out_of_the_output(hide, options):
    hide(**options, fails=True)
    assert not Path("out").exists() and len(content("in")) == len(FILES)


def test_two_runs_cannot_share_a_key(hide):
    with locked(Path("key.json")):
        assert "another run is using this key" in hide(fails=True)


def test_a_stopped_run_leaves_no_name_and_no_output_and_goes_on(hide, monkeypatch):
    def fsync(descriptor):
        if any(Path(".out.job/work").glob("*.shard")):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(jobs, "SHARD_CHARACTERS", 1)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        hide(fails=True)
    assert not Path("out").exists() and not has_the_name(".out.job")
    assert "Resuming after 1" in hide()
    assert len(content("out")) == len(FILES) and not Path(".out.job").exists()


def test_the_report_has_what_was_hidden_and_what_was_left(hide):
    write(Path("in"), {"b.txt": "Then <i>Zorblat</i> came."})
    hide("--report", "review.html")
    hidden, left = Path("review.html").read_text("utf-8").split('id="left"')
    assert "Oda Lindgren</bdi> → <code>PERSON_1<" in hidden
    assert "Zorblat" in left and "<i>" not in left
    assert "must be a file outside" in hide("--report", "out/review.html", fails=True)


def test_restore_names_the_placeholders_that_it_does_not_know(hide, cli):
    hide()
    Path("answer.txt").write_text("PERSON_1 met PERSON_77.")
    assert "answer.txt: PERSON_77" in cli(
        "restore", "answer.txt", "b.txt", "--key", "key.json"
    )
    assert Path("b.txt").read_text() == "Oda Lindgren met PERSON_77."
