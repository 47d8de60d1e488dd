"""The experiments of docs/recurrent.md: one row for each training run."""

from typing import Any, get_args

from spacy_mdrnn.model.recurrent import CellName

from .experiment import Experiment, scored_once

MODEL = "components.mention_detector.model"
CELLS = get_args(CellName)
FEATURES = ("capitalisation", "gazetteers", "triggers", "cache")
TRAINED_VECTORS = ("cbow", "skip-gram", "c-concat")
STEPS_PER_EPOCH = 240  # as in the configs' batcher
# The rates of basic.cfg. Those of bidirect.cfg are higher, and were tuned only for a whole
# run with the binary features.
BASIC_DROPOUT = {
    f"{MODEL}.embed.word_dropout": 0.4,
    f"{MODEL}.features.cache_dropout": 0.3,
    "training.dropout": 0.1,
}


def _epochs(count: int) -> dict[str, Any]:
    return scored_once(count * STEPS_PER_EPOCH)


def _without(*features: str) -> dict[str, Any]:
    return {f"{MODEL}.features.{feature}": False for feature in features}


def _dutch() -> list[Experiment]:
    no_features = _without(*FEATURES) | BASIC_DROPOUT
    return [
        Experiment("dutch/memm", "memm", "dutch", None, published=78.86, test=True),
        Experiment("dutch/basic", "basic", "dutch", "nl", published=82.25, test=True),
        Experiment("dutch/bidirect", "bidirect", "dutch", "nl", published=83.45, test=True),
        Experiment("dutch/bidirect-no-features", "bidirect", "dutch", "nl", no_features),
    ]


def _architectures() -> list[Experiment]:
    # The paper's tables 2 and 3, on ACE 2005: by encoder, then by decoder.
    published = {
        None: (80.70, 80.46, 80.85, 81.06),
        "elman": (80.99, 81.14, 80.53, 80.98),
        "jordan": (79.12, 79.21, 79.80, 79.76),
        "elman_gru": (81.42, 81.68, 81.16, 82.37),
        "jordan_gru": (79.64, 80.85, 80.41, 81.02),
    }
    return [
        Experiment(
            f"architectures/{encoder or 'none'}-{decoder}",
            "bidirect",
            "gum-heads",
            "en",
            {
                f"{MODEL}.encode.cell": encoder,
                f"{MODEL}.decode.cell": decoder,
                **_epochs(3),
                **BASIC_DROPOUT,
            },
            score,
        )
        for encoder, scores in published.items()
        for decoder, score in zip(CELLS, scores, strict=True)
    ]


def _embeddings() -> list[Experiment]:
    # The paper's table 4, on ACE 2005: the vectors, and the F1 of BASIC and BIDIRECT.
    published = {
        "random": (None, 79.30, 79.76),
        "fixed": ("c-concat", 80.36, 81.52),
        "outside": ("en", 80.92, 81.41),
        "cbow": ("cbow", 78.61, 79.74),
        "skip-gram": ("skip-gram", 81.45, 81.96),
        "c-concat": ("c-concat", 81.06, 82.37),
    }
    return [
        Experiment(
            f"embeddings/{config}-{name}",
            config,
            "litbank",
            vectors,
            {f"{MODEL}.embed.trainable": name != "fixed", **_epochs(3), **BASIC_DROPOUT},
            score,
            optional=config == "basic" or name == "outside",
        )
        for name, (vectors, *scores) in published.items()
        for config, score in zip(("basic", "bidirect"), scores, strict=True)
    ]


ROWS = [*_dutch(), *_architectures(), *_embeddings()]
