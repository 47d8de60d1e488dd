"""From the name that a user gives to a teacher, which each process loads once."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import spacy

from ..components.loading import load_pipeline, pipeline_checksum
from ..errors import InputError, require_torch
from .pipelines import PipelineTeacher
from .teacher import Teacher


@dataclass(frozen=True, kw_only=True)
class TeacherChoice:
    name: str  # of a pipeline or of a Hugging Face model, or its folder
    lang: str
    labels: tuple[str, ...] = ()  # that a GLiNER model is to find
    least_score: float | None = None  # It replaces the teacher's own thresholds.
    with_states: bool = False
    reads_far: bool = (
        False  # An encoder reads pages at once, as links need, and not sentences.
    )
    bfloat16: bool = False
    gpu_id: int = -1

    def load(self) -> Teacher:
        """Gives the teacher. A process keeps the last one that it has loaded."""
        return _load(self)

    @contextmanager
    def loaded(self) -> Iterator[Teacher]:
        """Gives the teacher as its files are now, and lets go of it after the block."""
        _load.cache_clear()
        try:
            yield _load(self)
        finally:
            _load.cache_clear()


def is_spacy_pipeline(name: str) -> bool:
    return Path(name, "config.cfg").is_file() or (
        name.isidentifier() and spacy.util.is_package(name) and not Path(name).exists()
    )


def is_from_hub(name: object) -> bool:
    """Whether it is a model's folder in the Hub's format, or a name such as owner/model."""
    if not isinstance(name, str | Path) or is_spacy_pipeline(str(name)):
        return False
    if Path(name).exists():
        return any(Path(name, f).is_file() for f in ("config.json", "gliner_config.json"))
    owner, *rest = str(name).split("/")
    return len(rest) == 1 and bool(owner) and not Path(owner).is_dir()


@lru_cache(maxsize=1)
def _load(choice: TeacherChoice) -> Teacher:
    name = choice.name
    # Only an encoder gives states, and the oldest ones on the Hub have no owner in their name.
    if is_from_hub(name) or (choice.with_states and not is_spacy_pipeline(name)):
        require_torch("A teacher from Hugging Face")
        return _from_hub(choice)
    if choice.labels:
        raise InputError(f"--labels are for a GLiNER model, and {name} is none.")
    nlp, checksum = load_pipeline(name, choice.gpu_id), pipeline_checksum(name)
    if not choice.with_states:
        return PipelineTeacher(nlp, checksum, choice.least_score, choice.bfloat16)
    from .transformer_pipelines import teacher_with_states

    return teacher_with_states(nlp, name, checksum, choice.bfloat16)


def _from_hub(choice: TeacherChoice) -> Teacher:
    from .hub import EncoderTeacher, GlinerTeacher

    name = choice.name
    if choice.labels:
        return GlinerTeacher(
            name, choice.lang, choice.labels, choice.least_score, choice.gpu_id
        )
    has_gliners_name = not Path(name).exists() and "gliner" in name.lower()
    if has_gliners_name or Path(name, "gliner_config.json").is_file():
        raise InputError(f'{name}: GLiNER needs --labels, such as "drug,side effect".')
    return EncoderTeacher(
        name,
        choice.lang,
        choice.with_states,
        choice.reads_far,
        choice.bfloat16,
        choice.gpu_id,
    )
