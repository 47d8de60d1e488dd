"""The table of the ready pipelines' data and settings."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveInt,
    TypeAdapter,
    ValidationError,
    with_config,
)
from thinc.api import Config

from spacy_mdrnn import InputError

TABLE = Path(__file__).parent.parent / "table.cfg"


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True, kw_only=True)
class Row:
    """One pipeline's section. docs/your-language.md describes the keys."""

    name: str
    description: str
    license: str
    sources: list[tuple[str, str, str]]  # each one's name, author and licence
    corpus: str
    text: str
    teacher: str | None
    teacher_revision: str = "main"
    vectors: str | None = None
    teacher_steps: PositiveInt = 1000
    teacher_has_vectors: bool = True
    base_share: Annotated[float, Field(ge=0, lt=1)] = 0.0
    words: NonNegativeInt = 900_000
    gold_as_text: bool = True
    epochs: PositiveInt = 5
    hidden_width: PositiveInt = 160
    gold_steps: PositiveInt = 600
    gold_learn_rate: float = 0.001
    linker_steps: PositiveInt = 2000
    linker_settings: dict[str, Any] = field(default_factory=dict)
    linker_words: PositiveInt = 450_000
    # The name and the revision of an encoder, which teaches the linker on plain text.
    linker_teacher: tuple[str, str] | None = None
    settings: dict[str, Any] = field(default_factory=lambda: {"set_ents": True})
    particulars: Literal["german", "literary", "web"] | None = None
    base_commit: str | None = None
    rival_commit: str | None = None
    # For each folder of the data: where it comes from, and its checksum.
    inputs: dict[str, tuple[str, str]] = field(default_factory=dict)
    requires: dict[str, str] = field(default_factory=dict)  # the version of each package

    @property
    def lang(self) -> str:
        return self.name.partition("_")[0]

    def scaled(self, share: float) -> "Row":
        """Gives the row with this share of its text and of its steps, for a trial."""
        sizes = "words", "teacher_steps", "gold_steps", "linker_steps", "linker_words"
        scaled: Any = {key: max(1, round(share * getattr(self, key))) for key in sizes}
        return replace(self, **scaled)


def read_row(name: str, table: Path = TABLE) -> Row:
    rows = Config().from_disk(table, interpolate=False)
    if name not in rows:
        raise InputError(f"{table}: has no section [{name}]. It has: {', '.join(rows)}.")
    if not re.fullmatch(r"[a-z]{2,3}_\w+", name):
        raise InputError(
            f"{table}: [{name}] must be a language and a name, as nl_mg_web is."
        )
    try:
        return TypeAdapter(Row).validate_python({**rows[name], "name": name})
    except ValidationError as error:
        faults = (f"{fault['loc'][0]}: {fault['msg']}" for fault in error.errors())
        raise InputError(f"{table}: in [{name}], {'; '.join(faults)}.") from None
