"""A job locks its output, keeps its work, and publishes all of its result or none."""

import shutil
from itertools import count
from pathlib import Path

import pytest

from spacy_mdrnn import InputError
from spacy_mdrnn.files.jobs import Job

NAMES = ["corpus/dev.spacy", "report.html", "model"]


class Killed(BaseException):
    pass


def run(output, version, *, restart=False, fails=False):
    with Job.for_folder(output, NAMES, restart).locked() as job:
        job.begin({"corpus": version})
        if job.is_finished():
            return "finished"
        resumed = (job.work / "step").exists()
        (job.work / "step").write_text(version)
        if fails:
            raise Killed
        for name in NAMES:
            (job.result / name).parent.mkdir(exist_ok=True)
            (job.result / name).write_text(version)
        job.publish()
    return "resumed" if resumed else "new"


def versions(output):
    return [(output / name).read_text() for name in NAMES if (output / name).exists()]


def test_a_second_job_is_refused(tmp_path):
    with (
        Job.for_folder(tmp_path, NAMES, False).locked(),
        pytest.raises(InputError, match="another run is still writing"),
    ):
        run(tmp_path, "new")
    assert run(tmp_path, "new") == "new"


def test_other_settings_discard_no_work_without_restart(tmp_path):
    run(tmp_path, "old")
    with pytest.raises(Killed):
        run(tmp_path, "new", fails=True)
    with pytest.raises(InputError, match="another corpus.*--restart"):
        run(tmp_path, "other")
    assert versions(tmp_path) == ["old"] * 3
    assert [run(tmp_path, "new"), run(tmp_path, "new")] == ["resumed", "finished"]

    with pytest.raises(Killed):
        run(tmp_path, "newer", fails=True)
    assert run(tmp_path, "other", restart=True) == "new"


def test_a_kill_at_any_rename_mixes_no_results_and_loses_no_work(tmp_path, monkeypatch):
    for survived in count():
        output, moves = tmp_path / str(survived), count()
        run(output, "old")

        def or_killed(function, survived=survived, moves=moves):
            def call(*arguments):
                if next(moves) == survived:
                    raise Killed
                return function(*arguments)

            return call

        with monkeypatch.context() as patch:
            patch.setattr(shutil, "move", or_killed(shutil.move))
            patch.setattr(Path, "rename", or_killed(Path.rename))
            try:
                run(output, "new")
                break
            except Killed:
                pass
        assert len(set(versions(output))) <= 1
        assert not (output / "model").exists() or len(versions(output)) == 3
        assert run(output, "new") in ("resumed", "finished")
        assert versions(output) == ["new"] * 3
    assert survived > 6
