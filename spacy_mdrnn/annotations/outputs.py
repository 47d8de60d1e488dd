"""Which layers of a Doc a pipeline writes, and their scores."""

from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup

from ..errors import InputError
from .extensions import get_mention_kind, get_mention_score


def output_layers(nlp: Language) -> list[str | None]:
    """Gives the keys of its span groups, then None if it writes `doc.ents`.

    The group in which a flat component keeps its scores is no layer of its own.
    """
    keys: dict[str | None, None] = {}
    writes_ents = False
    for name, pipe in nlp.pipeline:
        settings = {**nlp.get_pipe_config(name), **getattr(pipe, "cfg", {})}
        is_flat = _is_flat(nlp, name)
        policy = getattr(pipe, "ents_policy", None)
        if is_flat or settings.get("annotate_ents") or (policy and policy.writes_ents):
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
    """Gives the kinds of mention that `doc.ents` is limited to. None if it is not limited."""
    kinds: set[str] = set()
    for name, pipe in nlp.pipeline:
        policy = getattr(pipe, "ents_policy", None)
        if _is_flat(nlp, name) or (policy and policy.only_kinds is None):
            return None
        kinds.update(policy.only_kinds if policy else ())
    return sorted(kinds) or None


def _is_flat(nlp: Language, name: str) -> bool:
    """Whether `doc.ents` is the component's own layer, and not one that it fills on request."""
    assigns = nlp.get_pipe_meta(name).assigns
    return "doc.ents" in assigns and not hasattr(type(nlp.get_pipe(name)), "ents_policy")


def thresholded_pipes(nlp: Language) -> dict[str | None, Any]:
    """Gives our components and any `spancat`, by the layer that each one's threshold decides."""
    return {
        None if _is_flat(nlp, name) else cfg["spans_key"]: pipe
        for name, pipe in nlp.pipeline
        if (cfg := getattr(pipe, "cfg", {})).get("threshold") is not None
        and "spans_key" in cfg
        and nlp.get_pipe_meta(name).factory != "span_finder"
    }


def set_threshold(pipe: Any, threshold: float) -> None:
    """Give a component of ours, or a `spancat`, one threshold for all its labels."""
    if hasattr(pipe, "change_settings"):
        pipe.change_settings({"threshold": threshold, "label_thresholds": None})
    else:
        pipe.cfg["threshold"] = threshold


def group_scores(group: SpanGroup) -> list[float | None]:
    scores = group.attrs.get("scores", ())
    return list(map(float, scores)) if len(scores) == len(group) else [None] * len(group)


def scored_spans(doc: Doc, key: str | None) -> list[tuple[Span, float | None, str | None]]:
    """Gives a span group, or `ents` for no key. Each span has its score and its kind."""
    if key is None:
        return [(ent, get_mention_score(ent), get_mention_kind(ent)) for ent in doc.ents]
    if key not in doc.spans:
        return []
    group = doc.spans[key]
    if len(kinds := group.attrs.get("kinds", ())) != len(group):
        kinds = [None] * len(group)
    return list(zip(group, group_scores(group), kinds, strict=True))
