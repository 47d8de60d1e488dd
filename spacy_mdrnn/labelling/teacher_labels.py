"""The file of a teacher's labels, which `distill` keeps for any number of students."""

import json
from pathlib import Path

from ..errors import InputError
from ..files.input_file import InputFile
from ..files.jobs import Job, files_checksum
from ..files.writing import write_json_lines
from ..progress import logger
from ..teachers.choice import TeacherChoice
from ..teachers.readings import load_readings
from ..teachers.sample import REJECTS, Sample, TextPassage
from ..teachers.teacher import Teacher
from ..teachers.teacher_pass import teacher_pass
from .silver import MARK

_LABELLED, _PASSAGES = "model-labelled.jsonl", "passages.jsonl"
LABEL_FILES = [REJECTS, _PASSAGES, _LABELLED]


def signature(teacher: Teacher) -> str:
    """Gives the teacher's title with the start of its checksum, as its labels are marked."""
    return f"{teacher.title} {teacher.checksum[:12]}"


def label_sample(choice: TeacherChoice, sample: Sample, job: Job, processes: int) -> Path:
    """Publish the teacher's spans as JSONL, unless the job's output has them already."""
    teacher = choice.load()
    passages, labelled = job.result / _PASSAGES, job.output / _LABELLED
    write_json_lines(
        passages, (each._asdict() for each in sample.take(job.result / REJECTS))
    )
    settings = {
        "teacher": teacher.checksum,
        "sample": files_checksum([InputFile(passages)]),
        "--unsure": choice.least_score,
    }
    changed = job.changes_since_finished(settings)
    if labelled.exists() and not changed:
        logger.info(f"Kept the labels in {labelled}")
        return labelled
    if labelled.exists() and not job.restart and not job.has_work():
        raise InputError(
            f"{labelled}: was labelled with another {' and '.join(changed)}. Name another "
            "folder, or pass --restart to label again."
        )
    job.begin(settings)
    with passages.open("rb") as lines:
        taken = (TextPassage(**json.loads(line)) for line in lines)
        shards = teacher_pass(
            choice, taken, job.work, processes=processes, words=sample.words_taken
        )
    mark = {MARK: signature(teacher)}
    write_json_lines(
        job.result / _LABELLED, (r.as_record() | mark for r in load_readings(shards))
    )
    job.publish()
    logger.info(f"Wrote the teacher's labels to {labelled}")
    return labelled
