"""A component's settings, which users can change after training."""

from typing import Any, Generic, TypeVar

import srsly

from ..errors import InputError
from ..spans.records import KINDS

ValueT = TypeVar("ValueT")


class Setting(Generic[ValueT]):
    """An attribute that lives in `pipe.cfg`, where spaCy's tools look for it."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, pipe: Any, owner: type | None = None) -> ValueT:
        return self if pipe is None else pipe.cfg[self._name]  # type: ignore[return-value]

    def __set__(self, pipe: Any, value: ValueT) -> None:
        check_settings({**pipe.cfg, self._name: value})
        pipe.cfg[self._name] = value


def check_settings(settings: dict[str, Any]) -> None:
    for name in ("threshold", "names_threshold", "link_threshold", "agreement"):
        if not 0 <= (settings.get(name) or 0) <= 1:
            raise InputError(f"{name} must be from 0 to 1, not {settings[name]}.")
    by_label = settings.get("label_thresholds") or {}
    if not isinstance(by_label, dict) or not all(
        0 <= value <= 1 for value in by_label.values()
    ):
        raise InputError(
            f"label_thresholds must map labels to values from 0 to 1, not {by_label!r}."
        )
    for name in ("rename", "name_types", "names_from"):
        labels = settings.get(name, {})
        if not isinstance(labels, dict) or not all(
            new and isinstance(new, str) for new in labels.values()
        ):
            raise InputError(f"{name} must map labels to other labels, not {labels!r}.")
    overlap = settings.get("overlap", "nested")
    if overlap not in ("nested", "any", "flat"):
        raise InputError(f"overlap must be 'nested', 'any' or 'flat', not {overlap!r}.")
    overwrite = settings.get("overwrite", False)
    if not isinstance(overwrite, bool | list):
        raise InputError(
            f"overwrite must be true, false or a list of labels, not {overwrite!r}."
        )
    set_ents = settings.get("set_ents", False)
    if not isinstance(set_ents, bool) and not (
        isinstance(set_ents, list) and all(kind in KINDS for kind in set_ents)
    ):
        raise InputError(
            f"set_ents must be true, false or a list of kinds ({', '.join(KINDS)}), not "
            f"{set_ents!r}."
        )
    if (key := settings.get("proposals_key")) and key == settings.get("spans_key"):
        raise InputError(f"proposals_key and spans_key are both {key!r}. They must differ.")
    if (backend := settings.get("backend", "auto")) not in ("auto", "engine", "torch"):
        raise InputError(f"backend must be 'auto', 'engine' or 'torch', not {backend!r}.")
    for name in ("batch_tokens", "training_threads"):
        if (count := settings.get(name)) is not None and count < 1:
            raise InputError(f"{name} must be positive, not {count}.")


def changed_settings(configured: dict[str, Any], current: dict[str, Any]) -> dict[str, Any]:
    """What differs from the config that the component was made from."""
    return {
        name: {"configured": value, "value": current[name]}
        for name, value in configured.items()
        if current[name] != value
    }


def restored_settings(
    configured: dict[str, Any], changed: dict[str, Any]
) -> dict[str, Any]:
    """The saved changes, but for those that an edited or overridden config overrules."""
    return {
        name: change["value"]
        for name, change in changed.items()
        # As JSON: spaCy's parser reads a config's 0.3 back as 0.30000000000000004.
        if srsly.json_dumps(configured.get(name)) == srsly.json_dumps(change["configured"])
    }
