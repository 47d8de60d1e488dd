"""The one plan: from a start and the size of the data to a config."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import is_package, load_config, load_meta, set_dot_to_object
from thinc.api import Config

from ..annotations.gold import GOLD_KEY
from ..components.loading import (
    licence_of,
    load_pipeline,
    our_components,
    pipeline_checksum,
    pipeline_folder,
)
from ..defaults import COMPONENTS, LINKER, shipped_configs
from ..errors import InputError
from ..text.language import DEFAULT_LANGUAGE, check_english
from ..text.tokenizer import MentionTokenizer

AUTO, NO_BASE = "auto", "none"
_BASE_NAME, _READY_LANGUAGES = "{}_mg_web", ("en", "de")
_EVALUATIONS = 4
_SHOWN_EXAMPLES = 20
_OUR_READERS = "spacy-mdrnn.Corpus."
# Where mentions are rare, a batch grows until it holds so many, or has so many words.
_MENTIONS_IN_A_BATCH, _MOST_WORDS_FOR_THEM = 8, 500
# From a base, a run is short: it needs higher rates than the configs have, and less dropout.
_LEARN_RATE, _BASE_SHARE, _DROPOUT = 0.006, 0.3, 0.2
# A trained model has less far to go than a new one.
_TRAINED_RATE_FACTOR = 0.5
# Copies fill a small corpus up to so many words. With more, the batch would grow too.
_WORDS_WITH_COPIES, _MOST_COPIES = 32_000, 7
_STEPS_FOR_COPIES = 200
_LINKER_EPOCHS, _LEAST_LINKER_STEPS = 12, 100


@dataclass(frozen=True, kw_only=True)
class Start:
    """What training starts from: nothing, word vectors, a base, or a model that learns on."""

    lang: str
    vectors: str | None = None
    base: str | None = None
    model: Language | None = None  # as it was loaded from its folder
    description: str = "none"
    assumes_english: bool = False

    @classmethod
    def choose(
        cls, lang: str | None, base: str | Path, vectors: str | Path | None
    ) -> "Start":
        """Gives the start by the options `--lang`, `--base` and `--vectors`.

        A named base has a language.
        """
        base, vectors = str(base), None if vectors is None else str(vectors)
        if vectors is not None:
            pipeline_folder("--vectors", vectors)
        chosen = lang or (
            DEFAULT_LANGUAGE if base in (AUTO, NO_BASE) else _meta_of_base(base)["lang"]
        )
        assumes_english = not lang and chosen == DEFAULT_LANGUAGE
        start = cls(lang=chosen, vectors=vectors, assumes_english=assumes_english)
        if base == AUTO:
            if vectors is not None:
                return replace(
                    start, description=f"none, and the word vectors of {vectors}"
                )
            if not is_package(base := _BASE_NAME.format(chosen)):
                remedy = "--vectors, or a base from `pretrain`,"
                if chosen in _READY_LANGUAGES:
                    remedy = f"Installing {base}"
                return replace(start, description=f"none. {remedy} would help")
        if base == NO_BASE:
            return start
        description = (
            f"{base}, whose licence is {licence_of(_meta_of_base(base)) or 'not stated'}. "
            "--base none starts from nothing"
        )
        return replace(start, base=base, description=description)

    def check_language(self, texts: Iterable[str], source: str) -> None:
        if self.assumes_english:
            check_english(texts, source)

    @property
    def pipelines(self) -> list[str]:
        names = self.vectors, self.base, self.model and str(self.model.path)
        return [name for name in names if name]

    @property
    def is_warm(self) -> bool:
        return self.base is not None or self.model is not None

    def checksums(self) -> list[str]:
        return [pipeline_checksum(name) for name in self.pipelines]


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """What the user may say of any training run."""

    steps: int | None = None
    seed: int = 0
    encoding: str = "utf-8"
    gpu_id: int = -1
    restart: bool = False


@dataclass(frozen=True, kw_only=True)
class Plan:
    """The config leaves its corpora to `Run`, as `paths.train`, `paths.dev` and so on."""

    start: Start
    # One of the two components, whose config is then fitted to the data, or any other config
    # by name or file. A model that learns on has its own.
    template: str = "span_proposer"
    words: int = 0  # in the training data
    steps: int | None = None
    share_of_steps: float = 1.0  # of those that would fit the words
    seed: int = 0
    least_batch_words: int = 0
    swapped_copies: int = 0
    threshold: float | None = None
    base_learn_rate: float = _BASE_SHARE
    gold_share: float | None = None  # beside a stream of model-labelled files
    has_background: bool = False
    has_dev: bool = True  # that is large enough to choose the best model
    overrides: dict[str, Any] = field(default_factory=dict)  # by dotted key

    def config(self) -> Config:
        if self.template == LINKER:
            config = self._for_a_linker()
        elif self.start.model is None:
            config = self._from_template()
        else:
            config = _from_model(self.start.model)
        config["system"]["seed"] = self.seed
        if self.steps or self.template in COMPONENTS:
            set_steps(config, self.steps or self._fitted_steps())
        if self.has_background:
            config["paths"]["background"] = None
            config["corpora"]["train"]["background"] = "${paths.background}"
        if self.gold_share is not None:
            gold = config["corpora"]["train"]
            config["paths"]["silver"] = None
            config["corpora"]["train"] = {
                "@readers": "spacy-mdrnn.MixedCorpus.v1",
                "gold": gold,
                "silver": "${paths.silver}",
                "sentences": gold.get("sentences", 0),
                "gold_share": self.gold_share,
            }
        if not self.has_dev:
            # With no weight on any score, the last model is the best.
            config["corpora"]["dev"].update(sentences=5, limit=_SHOWN_EXAMPLES)
            weights = config["training"]["score_weights"]
            weights.update({name: 0.0 for name, weight in weights.items() if weight})
        for key, value in self.overrides.items():
            try:
                set_dot_to_object(config, key, value)
            except (KeyError, TypeError):
                raise InputError(f"--set {key}: the config has no such section.") from None
        return config

    def _from_template(self) -> Config:
        config, start = load_template(self.template, self.start.lang), self.start
        if start.base is not None and "base" not in config["paths"]:
            raise InputError(
                f"{self.template}: has no paths.base, so it cannot take --base."
            )
        given = {"base": start.base, "vectors": start.vectors}
        config["paths"].update({key: name for key, name in given.items() if name})
        if self.template not in COMPONENTS:
            return config
        component = config["components"][self.template]
        batcher = config["training"]["batcher"]
        config["corpora"]["train"]["swapped_copies"] = self.swapped_copies
        batcher["min_words"] = max(batcher["min_words"], self.least_batch_words)
        if self.threshold is not None:
            component["threshold"] = self.threshold
        if start.base is not None:
            config["training"]["optimizer"]["learn_rate"]["initial_rate"] = _LEARN_RATE
            initialize = config["initialize"]["components"][self.template]
            initialize["base_learn_rate"] = self.base_learn_rate
            for stage in ("embed", "encode"):
                component["model"][stage]["dropout"] = _DROPOUT
        return config

    def _for_a_linker(self) -> Config:
        """Over the base's proposer, and on from the base's own linker if it has one."""
        config, base = load_template(LINKER, self.start.lang), self.start.base
        source = load_pipeline(base) if base else None
        factories = (
            {source.get_pipe_meta(name).factory: name for name in source.pipe_names}
            if source
            else {}
        )
        if "span_proposer" not in factories:
            raise InputError(
                f"A {LINKER} links the mentions of a trained span_proposer. Name a pipeline "
                f"that has one as --base{f': {base} has none' if base else ''}."
            )
        config["paths"]["source"] = base
        for factory in factories.keys() & config["components"].keys():
            config["components"][factory] = {
                "source": "${paths.source}",
                "component": factories[factory],
            }
        steps = _LINKER_EPOCHS * self.words // config["training"]["batcher"]["size"]
        if LINKER in factories:
            config["training"]["optimizer"]["learn_rate"]["initial_rate"] *= (
                _TRAINED_RATE_FACTOR
            )
        set_steps(config, min(max(steps, _LEAST_LINKER_STEPS), 10_000))
        return config

    def _fitted_steps(self) -> int:
        """The batch grows with the corpus too, so the steps need not grow as fast."""
        steps = 250 + 4 * math.sqrt(self.words)
        if self.swapped_copies:
            steps += _STEPS_FOR_COPIES
        steps = round(min(steps if self.start.is_warm else 2.5 * steps, 10_000), -2)
        return round(self.share_of_steps * steps)


def _meta_of_base(name: str) -> dict[str, Any]:
    return load_meta(pipeline_folder("--base", name) / "meta.json")


def load_template(name: str, lang: str | None = None) -> Config:
    """Gives a shipped config by its name, or a file."""
    path = shipped_configs().get(name, Path(name))
    if not path.is_file():
        raise InputError(
            f"--config {path}: is no file, and none of {', '.join(shipped_configs())}."
        )
    config = load_config(path, {"nlp.lang": lang} if lang else {}, interpolate=False)
    if "train" not in config.get("corpora", {}):
        raise InputError(f"{path}: has no [corpora.train], so it trains nothing.")
    return config


def _from_model(nlp: Language) -> Config:
    """Gives the pipeline's own recipe, or the default's if it has none, as after `spacy
    assemble`.
    """
    config, source = nlp.config.copy(), "${paths.source}"
    if not config["corpora"].get("train", {}).get("@readers", "").startswith(_OUR_READERS):
        default = load_template("span_proposer")
        config.update(corpora=default["corpora"], training=default["training"])
        config["training"]["score_weights"] = {}
    # The corpora may take a setting from a component's section, which is about to go.
    config["corpora"] = config.interpolate()["corpora"]
    config["corpora"]["train"].pop("background", None)
    config["paths"].pop("background", None)
    for name in ("train", "dev"):
        config["corpora"][name]["path"] = f"${{paths.{name}}}"
    config["paths"].update(train=None, dev=None, source=None)
    config["components"] = {name: {"source": source} for name in nlp.component_names}
    licences = {
        "@callbacks": "spacy-mdrnn.InheritLicences.v1",
        "sources": {"model": source},
    }
    config["initialize"] = {
        "vectors": source if nlp.vocab.vectors.size else None,
        "after_init": licences,
    }
    if isinstance(nlp.tokenizer, MentionTokenizer):
        config["initialize"]["tokenizer"] = {"sources": {"model": source}}
    frozen = [name for name in nlp.pipe_names if name not in our_components(nlp)]
    encoders = [name for name in frozen if hasattr(nlp.get_pipe(name), "listeners")]
    config["training"].update(frozen_components=frozen, annotating_components=encoders)
    if any(nlp.get_pipe_meta(name).factory == LINKER for name in frozen):
        config["training"]["score_weights"].update(
            chains_f=None, chains_p=None, chains_r=None
        )
    rate = config["training"]["optimizer"].get("learn_rate")
    if isinstance(rate, dict) and "total_steps" in rate:
        rate["total_steps"] = "${training.max_steps}"
    if isinstance(rate, dict) and "initial_rate" in rate:
        rate["initial_rate"] *= _TRAINED_RATE_FACTOR
    return config


def set_steps(config: Config, steps: int) -> None:
    # spaCy scores only at multiples of eval_frequency: the last step must be one.
    every = -(-steps // _EVALUATIONS)
    # Patience counts steps too. Under `every`, it would end the run before any score.
    config["training"].update(
        max_steps=every * _EVALUATIONS, eval_frequency=every, patience=0
    )
    # A short run must not be all warm-up.
    rate = config["training"].get("optimizer", {}).get("learn_rate")
    if isinstance(rate, dict) and isinstance(rate.get("warmup_steps"), int):
        rate["warmup_steps"] = min(rate["warmup_steps"], 1 + steps // 10)


def least_batch_words(docs: list[Doc]) -> int:
    """A step that sees only a mention or two learns little. The Docs have some gold."""
    words_per_mention = sum(map(len, docs)) / sum(len(doc.spans[GOLD_KEY]) for doc in docs)
    return min(round(_MENTIONS_IN_A_BATCH * words_per_mention), _MOST_WORDS_FOR_THEM)


def choose_copies(asked: int | None, words: int, component: str, start: Start) -> int:
    """Gives the number of swapped copies. They are measured to help only a model with a base."""
    is_flat = component == "mention_detector"
    if asked and not is_flat:
        raise InputError(
            f"--swapped-copies have only flat gold, and do not suit {component}."
        )
    if asked is not None:
        return asked
    if not is_flat or start.base is None:
        return 0
    return max(0, min(_WORDS_WITH_COPIES // words - 1, _MOST_COPIES))
