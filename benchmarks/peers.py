"""spaCy's own components in their released shape, and what gives them their best.

`spacy train --code` loads this file.
"""

import sys
import time
from collections.abc import Callable
from typing import Any

import spacy
from spacy.cli.init_config import init_config
from spacy.language import Language
from thinc.api import Config, NumpyOps, set_current_ops

CPU_MINUTES = 15
LOWER_CASE_NER = "ner-lower-case"
PIPELINES = {
    "ner": ["ner"],
    LOWER_CASE_NER: ["ner"],
    "spancat": ["spancat"],
    "span_finder": ["span_finder", "spancat"],
}


def use_fast_matrix_product() -> None:
    """On some processors spaCy's BLIS runs a generic kernel, far slower than numpy's."""
    set_current_ops(NumpyOps(use_blis=False))


@spacy.registry.callbacks("benchmarks.fast_matrix_product.v1")
def build_ops_callback() -> Callable[[type[Language]], type[Language]]:
    def before_creation(language: type[Language]) -> type[Language]:
        use_fast_matrix_product()
        return language

    return before_creation


@spacy.registry.callbacks("benchmarks.cpu_budget.v1")
def build_budget(minutes: float) -> Callable[[Language, dict[str, Any]], None]:
    def before_update(nlp: Language, progress: dict[str, Any]) -> None:
        if time.process_time() > minutes * 60:
            sys.exit(0)

    return before_update


def peer_config(name: str, lang: str) -> Config:
    """The efficiency config with static vectors on, as in spaCy's md and lg pipelines."""
    config = init_config(lang=lang, pipeline=PIPELINES[name], optimize="efficiency")
    components, training = config["components"], config["training"]
    config["nlp"]["before_creation"] = {"@callbacks": "benchmarks.fast_matrix_product.v1"}
    components["tok2vec"]["model"]["embed"]["include_static_vectors"] = True
    for split in ("train", "dev"):
        # The stock reader empties doc.spans when it cuts a document.
        config["corpora"][split] = {
            "@readers": "spacy-mdrnn.Corpus.v2",
            "raw": False,
            "path": f"${{paths.{split}}}",
            "sentences": 10,
        }
    training["before_update"] = {
        "@callbacks": "benchmarks.cpu_budget.v1",
        "minutes": CPU_MINUTES,
    }
    if name == LOWER_CASE_NER:
        config["corpora"]["train"]["augmenter"] = {
            "@augmenters": "spacy.lower_case.v1",
            "level": 0.3,
        }
    if PIPELINES[name] == ["ner"]:
        return config

    components["spancat"]["spans_key"] = "mg"
    components["spancat"]["suggester"] = {
        "@misc": "spacy.ngram_suggester.v1",
        "sizes": list(range(1, 13)),
    }
    training["score_weights"] = {
        **dict.fromkeys(training["score_weights"]),
        "spans_mg_f": 1.0,
    }
    if name == "span_finder":
        components["span_finder"].update(spans_key="mg", max_length=25, threshold=0.25)
        # A shared encoder never learns while there are no candidates.
        components["span_finder"]["model"]["tok2vec"] = config.interpolate()["components"][
            "tok2vec"
        ]["model"]
        components["spancat"]["suggester"] = {
            "@misc": "spacy.preset_spans_suggester.v1",
            "spans_key": "mg",
        }
        training["annotating_components"] = ["span_finder"]
    return config
