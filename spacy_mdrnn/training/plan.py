"""What `train` chooses for a corpus: a dev set, a base, and the length of the run."""

import math
from dataclasses import dataclass
from pathlib import Path

from spacy.tokens import Doc
from spacy.util import get_package_path, is_package, load_config, load_meta
from thinc.api import Config

from ..corpus.profile_report import NEGLIGIBLE
from ..corpus.writing import GROUP, text_hash
from ..errors import InputError
from ..spans.gold import GOLD_KEY, has_bare_names
from ..spans.overlap import outermost
from .configs import check_pipeline_exists, set_steps, shipped_configs
from .reader import cut_gold

AUTO, NO_BASE = "auto", "none"
_ENGLISH_BASE = "en_mg_web"
_MOST_DEV_WORDS = 20_000  # more would only slow the run
# With fewer documents, a share of them is too coarse, so they are cut into passages first.
_ENOUGH_DOCUMENTS, _PASSAGES = 20, 200
_SHOWN_EXAMPLES = 20
# Where mentions are rare, a batch grows until it holds so many, or has so many words.
_MENTIONS_IN_A_BATCH, _MOST_WORDS_FOR_THEM = 8, 500
# From a base, a run is short: it needs higher rates than the configs have, and less dropout.
_LEARN_RATE, _BASE_SHARE, _DROPOUT = 0.006, 0.3, 0.2
# Copies fill a small corpus up to so many words. With more, the batch would grow too.
_WORDS_WITH_COPIES, _MOST_COPIES = 32_000, 7
_STEPS_FOR_COPIES = 200


def into_passages(docs: list[Doc]) -> list[list[Doc]]:
    """For each Doc, the parts that may go to different splits. Mostly that is the Doc."""
    if len(docs) >= _ENOUGH_DOCUMENTS:
        return [[doc] for doc in docs]
    sentences = sum(len(cut_gold(doc, 1)) for doc in docs)
    return [cut_gold(doc, 1 + sentences // _PASSAGES) for doc in docs]


def split_off_dev(docs: list[Doc], share: float) -> tuple[list[Doc], list[Doc]]:
    """Train and dev. The lowest hashes go to dev, so a grown corpus keeps most of its dev."""
    docs = [passage for parts in into_passages(docs) for passage in parts]
    groups: dict[object, list[Doc]] = {}
    for doc in docs:
        groups.setdefault(doc.user_data.get(GROUP) or text_hash(doc.text), []).append(doc)
    ordered = sorted(groups.values(), key=lambda group: text_hash(group[0].text))
    if sum(map(_has_mentions, ordered)) < 2:
        raise InputError(
            "There are too few mentions to split off a dev set. Label more, or name one "
            "with --dev."
        )
    # Each side starts with a group that has mentions.
    first, *_, last = filter(_has_mentions, ordered)
    wanted = min(share * sum(map(len, docs)), _MOST_DEV_WORDS) - sum(map(len, first))
    held_out = list(first)
    for group in ordered:
        if wanted > 0 and group is not first and group is not last:
            held_out += group
            wanted -= sum(map(len, group))
    texts = {text_hash(doc.text) for doc in held_out}
    dev = [doc for doc in docs if text_hash(doc.text) in texts]
    return [doc for doc in docs if text_hash(doc.text) not in texts], dev


def _has_mentions(docs: list[Doc]) -> bool:
    return any(doc.spans.get(GOLD_KEY) for doc in docs)


def choose_component(docs: list[Doc]) -> tuple[str, str]:
    """The component, and why."""
    groups = [doc.spans.get(GOLD_KEY, ()) for doc in docs]
    total = sum(map(len, groups))
    inner = total - sum(len(outermost(group)) for group in groups)
    if len(set(map(has_bare_names, docs))) > 1:
        return "span_proposer", "the data has both whole mentions and bare names"
    why = f"{inner:,} of {total:,} mentions overlap a longer one"
    return "span_proposer" if inner >= NEGLIGIBLE * total else "mention_detector", why


def choose_base(base: str, lang: str, vectors: str | None) -> tuple[str | None, str]:
    """The base, and what to say of it."""
    check_pipeline_exists("--vectors", vectors)
    if base == AUTO:
        if vectors is not None:
            return None, f"none, and the word vectors of {vectors}"
        if lang != "en":
            return None, "none. --vectors, or a base from `pretrain`, would help"
        if not is_package(_ENGLISH_BASE):
            return None, f"none. Installing {_ENGLISH_BASE} would help"
        base = _ENGLISH_BASE
    if base == NO_BASE:
        return None, "none"
    check_pipeline_exists("--base", base)
    folder = get_package_path(base) if is_package(base) else Path(base)
    if not (folder / "meta.json").is_file():
        raise InputError(f"--base {base}: is no spaCy pipeline, as it has no meta.json.")
    licence = load_meta(folder / "meta.json").get("license") or "not stated"
    return base, f"{base}, whose licence is {licence}. --base none starts from nothing"


def fitted_steps(words: int, *, has_base: bool, has_copies: bool = False) -> int:
    """The batch grows with the corpus too, so the steps need not grow as fast."""
    steps = 250 + 4 * math.sqrt(words) + _STEPS_FOR_COPIES * has_copies
    return int(round(min(steps if has_base else 2.5 * steps, 10_000), -2))


def least_batch_words(docs: list[Doc]) -> int:
    """A step that sees only a mention or two learns little. The Docs have some gold."""
    words_per_mention = sum(map(len, docs)) / sum(len(doc.spans[GOLD_KEY]) for doc in docs)
    return min(round(_MENTIONS_IN_A_BATCH * words_per_mention), _MOST_WORDS_FOR_THEM)


def choose_copies(asked: int | None, words: int, component: str, *, has_base: bool) -> int:
    """How many swapped copies. They are measured to help only a model with a base."""
    is_flat = component == "mention_detector"
    if asked and not is_flat:
        raise InputError(
            f"--swapped-copies have only flat gold, and do not suit {component}."
        )
    if asked is not None:
        return asked
    if not (is_flat and has_base):
        return 0
    return max(0, min(_WORDS_WITH_COPIES // words - 1, _MOST_COPIES))


@dataclass(frozen=True, kw_only=True)
class Plan:
    component: str
    lang: str
    base: str | None
    vectors: str | None
    steps: int
    seed: int
    least_batch_words: int = 0
    swapped_copies: int = 0

    def config(self, train: Path, dev: Path) -> Config:
        config = load_config(shipped_configs()[self.component])
        config["nlp"]["lang"], config["system"]["seed"] = self.lang, self.seed
        config["paths"].update(
            train=str(train), dev=str(dev), base=self.base, vectors=self.vectors
        )
        set_steps(config, self.steps)
        config["corpora"]["train"]["swapped_copies"] = self.swapped_copies
        batcher = config["training"]["batcher"]
        batcher["min_words"] = max(batcher["min_words"], self.least_batch_words)
        if self.base is not None:
            config["training"]["optimizer"]["learn_rate"]["initial_rate"] = _LEARN_RATE
            config["initialize"]["components"][self.component]["base_learn_rate"] = (
                _BASE_SHARE
            )
            for stage in ("embed", "encode"):
                config["components"][self.component]["model"][stage]["dropout"] = _DROPOUT
        return config

    def config_without_dev(self, train: Path) -> Config:
        """The last model is the best. Its scores only show that the corpus is being learned."""
        config = self.config(train, train)
        config["corpora"]["dev"].update(sentences=5, limit=_SHOWN_EXAMPLES)
        weights = config["training"]["score_weights"]
        weights.update({name: 0.0 for name, weight in weights.items() if weight})
        return config
