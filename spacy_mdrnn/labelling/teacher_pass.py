"""The teacher's pass over the passages, which is done once and kept."""

import json
from pathlib import Path

from ..batch.model import Model
from ..batch.outputs import Output
from ..batch.predict import Job, checksum
from ..batch.store import Store
from ..corpus.source import Source
from ..errors import InputError
from ..files.writing import write_json

FORMAT_VERSION = 1
_SHARD_CHARACTERS = 100_000  # about a minute's work for a transformer on one core


def label(
    teacher: Model, passages: Path, output: Path, *, processes: int, restart: bool
) -> list[str]:
    """Gives the lines of a summary."""
    stamp = output.with_suffix(".json")
    made_from = {
        "format_version": FORMAT_VERSION,
        "teacher": teacher.checksum,
        "sample": checksum([Source(passages)]),
        "--unsure": teacher.floor,
    }
    is_unfinished = Store(output).folder.exists()
    if output.exists() and not restart and not is_unfinished:
        earlier = json.loads(stamp.read_text("utf-8")) if stamp.exists() else {}
        if changed := [key for key in made_from if made_from[key] != earlier.get(key)]:
            raise InputError(
                f"{output}: was labelled with another {' and '.join(changed)}. Name another "
                "folder, or pass --restart to label again."
            )
        return [f"Kept the labels in {output}"]
    summary = Job(
        input=passages,
        output=output,
        format=Output.JSONL,
        processes=processes,
        shard_characters=_SHARD_CHARACTERS,
        restart=restart,
    ).run(lambda: teacher)
    write_json(stamp, made_from)
    return summary
