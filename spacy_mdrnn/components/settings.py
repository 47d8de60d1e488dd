"""The settings of the components, which users can change after training."""

from typing import Annotated, Any, Generic, Literal, TypeVar

import srsly
from pydantic import BaseModel, Field, ValidationError

from ..errors import InputError
from ..model.request import Backend
from ..spans.overlap import Overlap

ValueT = TypeVar("ValueT")

Share = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[int, Field(gt=0)]
LabelMap = dict[str, Annotated[str, Field(min_length=1)]]
Kind = Literal["name", "nominal", "pronoun"]


def _must(rule: str) -> Any:
    """Gives a field whose error says that the setting must keep to this rule."""
    return Field(description=rule)


class Settings(BaseModel, defer_build=True):
    """The types of a component's settings. Their defaults are in the shipped configs."""

    @classmethod
    def check(cls, settings: dict[str, Any]) -> dict[str, Any]:
        """Gives the settings in their own types, or raises an error for the first wrong one."""
        try:
            return settings | dict(cls(**settings))
        except ValidationError as error:
            fault = error.errors()[0]
            name = str(fault["loc"][0])
            rule = cls.model_fields[name].description
            if rule is None:
                raise InputError(f"{name} is {settings[name]!r}. {fault['msg']}.") from None
            raise InputError(f"{name} must {rule}, not {settings[name]!r}.") from None


class SpanSettings(Settings):
    """The settings of both components that find spans."""

    spans_key: str
    threshold: Share | None = _must("be from 0 to 1")
    label_thresholds: dict[str, Share] | None = _must("map labels to values from 0 to 1")
    rename: LabelMap = _must("map labels to other labels")
    agreement: Share | None = _must("be from 0 to 1")
    overwrite: bool | list[str] = _must("be true, false or a list of labels")
    set_sents: bool
    batch_tokens: Positive = _must("be positive")
    backend: Backend = _must("be 'auto', 'engine' or 'torch'")
    training_threads: Positive | None = _must("be positive")


class ProposerSettings(SpanSettings):
    overlap: Overlap = _must("be 'nested', 'any' or 'flat'")
    multi_label: bool
    coordinations: bool
    proposals_key: str | None
    set_ents: bool | list[Kind] = _must(
        "be true, false or a list of kinds (name, nominal, pronoun)"
    )
    ents_labels: list[str] | None = _must("be a list of labels")
    names_key: str | None
    names_threshold: Share | None = _must("be from 0 to 1")
    name_types: LabelMap = _must("map labels to other labels")
    names_from: LabelMap = _must("map labels to other labels")

    @classmethod
    def check(cls, settings: dict[str, Any]) -> dict[str, Any]:
        if (key := settings["proposals_key"]) == settings["spans_key"]:
            raise InputError(
                f"proposals_key and spans_key are both {key!r}. They must differ."
            )
        return super().check(settings)


class LinkerSettings(Settings):
    link_threshold: Share = _must("be from 0 to 1")
    settle_labels: bool
    follow_speakers: bool
    clusters_prefix: str | None


class Setting(Generic[ValueT]):
    """An attribute that lives in `pipe.cfg`, where spaCy's tools look for it."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, pipe: Any, owner: type | None = None) -> ValueT:
        return self if pipe is None else pipe.cfg[self._name]  # type: ignore[return-value]

    def __set__(self, pipe: Any, value: ValueT) -> None:
        pipe.change_settings({self._name: value})


def changed_settings(configured: dict[str, Any], current: dict[str, Any]) -> dict[str, Any]:
    """Gives each setting that differs from a config, with the value that it has there."""
    return {
        name: {"configured": configured[name], "value": value}
        for name, value in current.items()
        if name in configured and not _is_same(configured[name], value)
    }


def restored_settings(
    configured: dict[str, Any], changed: dict[str, Any]
) -> dict[str, Any]:
    """Gives the saved changes, but for those that an edited or overridden config overrules."""
    return {
        name: change["value"]
        for name, change in changed.items()
        if _is_same(configured.get(name), change["configured"])
    }


def _is_same(one: Any, other: Any) -> bool:
    # spaCy's parser reads a config's 0.3 back as 0.30000000000000004.
    return one == other or srsly.json_dumps(one) == srsly.json_dumps(other)
