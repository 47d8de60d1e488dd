"""`predict` as a batch job."""

import contextlib
import datetime
import errno
import gzip
import json
import os
import sys
import time
from pathlib import Path

import psutil
import pyarrow
import pytest
from helpers import EXPECTED, TEXT, load, write
from pyarrow import parquet

from spacy_mdrnn.files.jobs import Job


def records(path="out.jsonl"):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def fields(path="out.jsonl"):
    return [{k: v for k, v in record.items() if k != "spans"} for record in records(path)]


@pytest.fixture
def predict(cli, models):
    def run(input, *options, output="out.jsonl", model="span_proposer", **keywords):
        return cli("predict", models[model], input, output, *options, **keywords)

    return run


def texts(count):
    given = [{"n": n, "text": f"{TEXT} Word{n}."} for n in range(count)]
    Path("in.jsonl").write_text("\n".join(map(json.dumps, given)))
    return given


def test_a_folder_of_every_kind_of_input(predict):
    files = {
        "a.csv": '\ufeffn;body\r\n1;"a\r\n""b"""\r\n\r\n',
        "b.json": json.dumps([{"body": "c", "text": [2]}], indent=1),
        "c.jsonl.gz": gzip.compress(b'{"body": "d"}'),
        "e.txt": "f",
    }
    row = {"body": "e", "day": datetime.date(2020, 1, 2), "x": float("nan"), "b": b"\0"}
    parquet.write_table(
        pyarrow.Table.from_pylist([row]), write(Path("in"), files) / "d.parquet"
    )
    assert "words a second" in predict("in", "--text-key", "body")
    assert fields() == [
        {"n": "1", "body": 'a\r\n"b"'},
        {"body": "c", "text": [2]},
        {"body": "d"},
        {"body": "e", "day": "2020-01-02", "x": None, "b": "AA=="},
        {"id": "e.txt", "body": "f"},
    ]
    assert sorted(os.listdir()) == ["in", "out.jsonl"]


def test_other_outputs_keep_the_fields(predict):
    Path("in.jsonl").write_text(json.dumps({"text": TEXT, "label": "=1", "meta": {"a": 1}}))
    predict("in.jsonl", output="out.csv")
    header, row, *_ = Path("out.csv").read_text("utf-8-sig").splitlines()
    assert header.endswith("score,head,input_label,meta")
    assert row.endswith(""",'=1,"{""a"": 1}\"""")
    predict("in.jsonl", output="out.spacy")
    assert json.loads(load("out.spacy")[0].user_data["fields"])["meta"] == {"a": 1}


def test_bad_records_are_set_aside(predict):
    files = {
        "a.jsonl": b'{"text\n{"text": "a"}\n{"text": 5}\n{"text": "\xe8"}\n' + b"[" * 5000,
        "b.csv": 'n,text\n1\n2,"b"c\n3,d\n',
        "c.txt": b"\xe8",
    }
    printed = predict(write(Path("in"), files))
    assert [record["text"] for record in records()] == ["a", "d"]
    rejects = records("out.jsonl.rejects.jsonl")
    expected = {
        "a.jsonl, line 1": "not valid JSON",
        "a.jsonl, line 3": "a string under",
        "a.jsonl, line 4": "--encoding",
        "a.jsonl, line 5": "nests deeper",
        "b.csv, line 2": "expected 2 columns",
        "b.csv, line 3": "not valid CSV",
        "c.txt": "--encoding",
    }
    for reject, (place, reason) in zip(rejects, expected.items(), strict=True):
        assert reject["place"].endswith(place)
        assert reason in reject["reason"]
    assert rejects[1]["content"] == '{"text": 5}'
    assert "Rejected 7 records" in printed
    texts(1)
    predict("in.jsonl")
    assert not Path("out.jsonl.rejects.jsonl").exists()


def test_nothing_readable_is_an_error(predict):
    texts(2)
    assert "--text-key" in predict("in.jsonl", "--text-key", "body", fails=True)
    assert "is the input" in predict("in.jsonl", output="in.jsonl", fails=True)
    assert sorted(os.listdir()) == ["in.jsonl", "out.jsonl.rejects.jsonl"]


def test_shards_and_processes_change_nothing(predict, factory):
    given = texts(30)
    predict("in.jsonl", "--shard-characters", 500, "--n-process", 2, model=factory)
    assert fields() == given
    for record in records():
        spans = [(s["text"], s["label"]) for s in record["spans"] if s["end"] < len(TEXT)]
        assert spans == EXPECTED[factory]


def test_caches_stay_right_as_words_are_forgotten(nlp):
    def spans(text):
        doc = nlp(text)
        return [
            (s.text, s.label_, round(s._.mention_score, 4))
            for g in doc.spans.values()
            for s in g
        ]

    sizes, found = [], []
    for number in range(3):
        with nlp.memory_zone():
            found.append(spans("The mayor of Zzyzx met her."))
            spans(f"Other{number} words{number}")
        sizes.append(len(nlp.vocab.strings))
    assert found == [spans("The mayor of Zzyzx met her.")] * 3
    assert len(set(sizes)) == 1


def test_a_full_disk_loses_no_shard_and_only_the_same_job_resumes(predict, monkeypatch):
    def fsync(descriptor):
        if len(list(Path(".out.jsonl.job/work").glob("*.shard"))) == 3:
            raise OSError(errno.ENOSPC, "No space left on device")

    command, given = ("in.jsonl", "--shard-characters", 1), texts(5)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        assert "the disk is full" in predict(*command, fails=True)
    assert not Path("out.jsonl").exists()
    assert "another model" in predict(*command, model="mention_detector", fails=True)
    texts(6)
    assert "another input" in predict(*command, fails=True)
    texts(5)
    assert "Resumed after 3" in predict(*command)
    assert fields() == given


def test_a_run_that_is_still_going_is_left_alone(predict):
    texts(1)
    with Job.for_file(Path("out.jsonl"), restart=False).locked():
        assert "another run is still writing" in predict(
            "in.jsonl", "--restart", fails=True
        )


def start(models, *options):
    """A job in a process of its own, once it has finished a shard."""
    command = [
        "-m",
        "spacy_mdrnn",
        "predict",
        models["span_proposer"],
        "in.jsonl",
        "out.jsonl",
    ]
    process = psutil.Popen(
        [sys.executable, *command, "--shard-characters", "2000", *options]
    )
    while not any(Path(".out.jsonl.job/work").glob("*.shard")):
        assert process.poll() is None
        time.sleep(0.01)
    return process


def test_killed_and_started_again(models, predict):
    given = texts(3000)
    process = start(models, "--n-process", "2")
    workers = process.children()
    process.kill()
    assert "Resumed after" in predict("in.jsonl", "--shard-characters", 2000)
    assert fields() == given
    assert not any(w.is_running() and w.status() != psutil.STATUS_ZOMBIE for w in workers)


@pytest.mark.slow
def test_ray_gives_the_same_output_though_a_worker_dies(models, predict):
    texts(3000)
    predict("in.jsonl", "--shard-characters", 2000, output="local.jsonl")
    process = start(models, "--ray", "local", "--n-process", "2")
    try:
        family = process.children(recursive=True)
        next(p for p in family if "ray::_call" in " ".join(p.cmdline())).kill()
        addresses = set()
        for member in family:
            with contextlib.suppress(psutil.NoSuchProcess):
                listening = [c for c in member.net_connections() if c.status == "LISTEN"]
                addresses |= {connection.laddr.ip for connection in listening}
        assert process.wait(timeout=300) == 0
    finally:
        if process.poll() is None:
            process.terminate()
    assert records() == records("local.jsonl")
    assert {address.removeprefix("::ffff:") for address in addresses} == {"127.0.0.1"}
