"""The factories' default settings: the tuned models. A test holds them equal to configs/.

They are not read from there, because users of the spaCy project edit those files.
"""

from typing import Any

_SHARED = {
    "overwrite": False,
    "set_sents": False,
    "batch_tokens": 4096,
    "backend": "auto",
    "training_threads": None,
    "max_text_length": 1_000_000_000,
    "segmenter": {
        "@misc": "spacy-mdrnn.Segmenter.v2",
        "max_length": 256,
        "overlap": 64,
        "boundaries": "input",
        "skip": None,
        "least_share": 0.005,
        "context_length": 64,
        "vary_layout": True,
        "corpus_tokens": 0.25,
    },
}
_EMBED = {
    "@architectures": "spacy-mdrnn.WordEmbed.v2",
    "width": 192,
    "hidden_width": 256,
    "word_width": 48,
    "char_width": 64,
    "max_words": 30_000,
    "use_vectors": True,
    "vector_megabytes": 27.0,
    "dropout": 0.3,
    "word_dropout": 0.25,
    "token_dropout": 0.04,
    "lower_case": 0.07,
    "upper_case": 0.03,
}
_ENCODE = {"@architectures": "spacy-mdrnn.BiLSTM.v1", "dropout": 0.25}

MENTION_DETECTOR: dict[str, Any] = {
    **_SHARED,
    "spans_key": "mentions",
    "threshold": 0.0,
    "label_thresholds": None,
    "agreement": 0.6,
    "scorer": {"@scorers": "spacy-mdrnn.EntsScorer.v1"},
    "model": {
        "@architectures": "spacy-mdrnn.MentionDetector.v2",
        "kind_weight": 0.3,
        "head_weight": 0.3,
        "embed": {**_EMBED, "vector_dropout": 0.1},
        "features": {
            "@architectures": "spacy-mdrnn.BinaryFeatures.v1",
            "capitalisation": False,
            "gazetteers": False,
            "triggers": False,
            "cache": False,
            "cache_dropout": 0.3,
        },
        "encode": {**_ENCODE, "hidden_width": 160, "depth": 1},
        "decode": {"@architectures": "spacy-mdrnn.BiluoDecoder.v1"},
    },
}

SPAN_PROPOSER: dict[str, Any] = {
    **_SHARED,
    "spans_key": "mg",
    "threshold": 0.3,
    "label_thresholds": None,
    "agreement": None,
    "overlap": "nested",
    "multi_label": True,
    "set_ents": False,
    "proposals_key": None,
    "names_key": "names",
    "scorer": {"@scorers": "spacy-mdrnn.SpansScorer.v1"},
    "model": {
        "@architectures": "spacy-mdrnn.SpanProposer.v2",
        "tagging_weight": 0.3,
        "proposer_steps": 0,
        "kind_weight": 0.3,
        "head_weight": 0.3,
        "embed": {**_EMBED, "vector_dropout": 0.05},
        "encode": {**_ENCODE, "hidden_width": 96, "depth": 2},
        "propose": {
            "@architectures": "spacy-mdrnn.BoundaryProposer.v1",
            "width": 96,
            "min_probability": 0.05,
            "candidates_per_gold": 3,
        },
        "classify": {
            "@architectures": "spacy-mdrnn.PooledClassifier.v1",
            "hidden_width": 160,
            "dropout": 0.2,
        },
    },
}
