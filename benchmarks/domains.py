"""The recurrent paper's cross-domain tables, on ACE 2005 or on GUM. It resumes."""

from itertools import product
from pathlib import Path
from typing import Any

from spacy_mdrnn.api import convert
from spacy_mdrnn.api.domains import cross_domain
from spacy_mdrnn.errors import InputError

from .experiment import scored_once
from .recurrent_rows import BASIC_DROPOUT, FEATURES, MODEL
from .results import RUNS, Figures, percent
from .train import CONFIGS

GUM_POOLS = [
    "news=news,bio,voyage",
    "learned=academic,textbook,essay",
    "personal=fiction,letter,whow",
    "spoken=conversation,court,interview,podcast,speech,vlog",
]
# The others are trained only on news.
WHOLE_MATRIX = {"ace2005": ["memm", "bidirect"], "gum": ["mention_detector"]}
# Each system's steps on GUM, which take about a CPU minute.
SYSTEMS = {"memm": 1600, "basic": 1200, "bidirect": 800, "mention_detector": 2000}


TITLES = {
    "memm": "MEMM",
    "basic": "BASIC",
    "bidirect": "BIDIRECT",
    "mention_detector": "the default",
}


def domains(
    *,
    corpus: str,
    data: Path,
    vectors: str = "en_core_web_lg",
    folds: int = 5,
    steps: str = "auto",
    jobs: int = 1,
    output: Path = RUNS,
) -> Figures:
    """Train the recurrent paper's models on news, and score them on the other domains.

    corpus: The corpus is gum or ace2005.
    """
    heads, is_gum = output / "heads.spacy", corpus == "gum"
    if corpus not in WHOLE_MATRIX:
        raise InputError(f"The corpus must be gum or ace2005, not {corpus!r}.")
    if is_gum:
        convert(data / "gum/dep", heads, heads=True)
    else:
        release = data / "ace2005" if (data / "ace2005").is_dir() else data
        convert(release, heads, format="ace", heads=True)
    for features, system in product((False, True), SYSTEMS):
        settings = {f"{MODEL}.features.{name}": features for name in FEATURES}
        length = (SYSTEMS[system] if is_gum else 0) if steps == "auto" else int(steps)
        overrides: dict[str, Any] = settings | (scored_once(length) if length else {})
        if system != "memm":
            overrides["paths.vectors"] = vectors
        if is_gum and system == "bidirect":
            overrides |= BASIC_DROPOUT
        # The default has no features, and the paper's models have all.
        is_whole = system in WHOLE_MATRIX[corpus] and features != is_gum
        suffix = "+features" if features else ""
        scores = cross_domain(
            CONFIGS / f"{system}.cfg",
            heads,
            output / (system + suffix),
            source=None if is_whole else ["news"],
            pool=GUM_POOLS if is_gum else None,
            folds=folds,
            baseline=None if system == "memm" else output / f"memm{suffix}",
            set=overrides,
            jobs=jobs,
        )
        print(scores)
        row: dict[str, Any] = {
            "trained on `news`": TITLES[system],
            "binary features": "yes" if features else "no",
        }
        cells = scores.matrix["cells"]["news"]
        row |= {f"`{domain}`": percent(cells[domain]["f"]) for domain in ("news", *cells)}
        yield f"domains-{corpus}", row
