"""Which layers of a Doc a pipeline writes, and their scores."""

from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup

from ..errors import InputError
from .extensions import get_mention_kind, get_mention_score


def output_layers(nlp: Language) -> list[str | None]:
    """The keys of its span groups, then None if it writes `doc.ents`.

    The group in which a flat component keeps its scores is no layer of its own.
    """
    keys: dict[str | None, None] = {}
    writes_ents = False
    for name, pipe in nlp.pipeline:
        settings = {**nlp.get_pipe_config(name), **getattr(pipe, "cfg", {})}
        is_flat = _is_flat(nlp, name)
        on_request = any(map(settings.get, ("set_ents", "ents_labels", "annotate_ents")))
        if is_flat or _writes_bare_names(pipe) or on_request:
            writes_ents = True
        writes_spans = "doc.spans" in nlp.get_pipe_meta(name).assigns
        if writes_spans and not is_flat and settings.get("spans_key"):
            keys[settings["spans_key"]] = None
    if not keys and not writes_ents:
        raise InputError(
            "The pipeline has no component that writes doc.ents or doc.spans. It has: "
            f"{', '.join(nlp.pipe_names) or 'none'}."
        )
    return [*keys, None] if writes_ents else list(keys)


def kinds_in_ents(nlp: Language) -> list[str] | None:
    """The kinds of mention that `doc.ents` is limited to. None if it is not limited."""
    kinds: set[str] = set()
    for name, pipe in nlp.pipeline:
        settings = getattr(pipe, "cfg", {})
        if _is_flat(nlp, name) or settings.get("set_ents") is True:
            return None
        kinds.update(
            settings.get("set_ents") or (["name"] if _writes_bare_names(pipe) else ())
        )
    return sorted(kinds) or None


def _writes_bare_names(pipe: Any) -> bool:
    return bool(getattr(pipe, "bare_names_key", None))


def _is_flat(nlp: Language, name: str) -> bool:
    """Whether `doc.ents` is the component's own layer, and not one that it fills on request."""
    assigns = nlp.get_pipe_meta(name).assigns
    return "doc.ents" in assigns and "set_ents" not in nlp.get_pipe_config(name)


def thresholded_pipes(nlp: Language) -> dict[str | None, Any]:
    """By the layer that each one's threshold decides: ours, and spaCy's `spancat`."""
    return {
        None if _is_flat(nlp, name) else cfg["spans_key"]: pipe
        for name, pipe in nlp.pipeline
        if (cfg := getattr(pipe, "cfg", {})).get("threshold") is not None
        and "spans_key" in cfg
        and nlp.get_pipe_meta(name).factory != "span_finder"
    }


def set_threshold(pipe: Any, threshold: float) -> None:
    """For all its labels."""
    pipe.cfg["threshold"] = threshold
    if "label_thresholds" in pipe.cfg:
        pipe.cfg["label_thresholds"] = None


def group_scores(group: SpanGroup) -> list[float | None]:
    scores = group.attrs.get("scores", ())
    return list(map(float, scores)) if len(scores) == len(group) else [None] * len(group)


def scored_spans(doc: Doc, key: str | None) -> list[tuple[Span, float | None, str | None]]:
    """A span group, or `ents` for no key. Each span has its score and its kind."""
    if key is None:
        return [(ent, get_mention_score(ent), get_mention_kind(ent)) for ent in doc.ents]
    if key not in doc.spans:
        return []
    group = doc.spans[key]
    if len(kinds := group.attrs.get("kinds", ())) != len(group):
        kinds = [None] * len(group)
    return list(zip(group, group_scores(group), kinds, strict=True))
