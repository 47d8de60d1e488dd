"""Starting a network from a base: the trained component of another pipeline."""

from collections import Counter
from dataclasses import asdict, dataclass, replace
from typing import Any, cast

from ..errors import InputError
from ..spans.biluo import count_tags
from .architecture import Architecture, Spec
from .default.embedder import WordEmbedConfig
from .default.stages import BiluoDecoderConfig, SpanDecoderConfig
from .embedder import frequent_keys
from .shim import NetworkShim

_EMBED_SHAPE = ("width", "hidden_width", "word_width", "char_width")
_ENCODER_SHAPE = ("hidden_width", "depth")
_WORD_TABLE = "embed.word.weight"
_FIRST_LAYER_INPUTS = "encoder.layers.0."
# The layers that have a row, or four tags, for each label.
_BY_LABEL = "decoder.classifier.output"
_BY_TAG = ("decoder.output", "decoder.tagger.output", "names.output")


@dataclass(frozen=True, kw_only=True)
class Base:
    name: str
    shim: NetworkShim
    learn_rate_factor: float  # for its embedding and its encoder

    def check(self, architecture: Architecture, *, has_tok2vec: bool) -> None:
        """Whether it can serve as a base for a model of that architecture."""
        spec = self.shim.spec
        if not self.shim.architecture.has_default_encoder or spec.contextual_width:
            raise InputError(
                f"{self.name} cannot be a base, as it was not trained with a default config."
            )
        if spec.embed is None or spec.embed["vectors"] or self.shim.featurizer:
            raise InputError(
                f"{self.name} cannot be a base, as it has binary features or reads its "
                "pipeline's word vectors. Train it with today's default config."
            )
        if has_tok2vec or not architecture.has_default_encoder:
            raise InputError(
                "Only a model with WordEmbed, BiLSTM and no tok2vec can start from a base."
            )

    def extend(self, spec: Spec, counts: Counter[str], architecture: Architecture) -> Spec:
        """Gives the spec with the base's shape, vectors and words, and the new frequent words."""
        shaped, known = self.shim.shaped_architecture, self.shim.spec.embed or {}
        room = cast(WordEmbedConfig, architecture.embed).max_words
        words = dict.fromkeys([*known["words"], *frequent_keys(counts, room)])
        return replace(
            spec,
            embed={**known, "words": list(words)},
            base_learn_rate=self.learn_rate_factor,
            base={
                "embed": {name: getattr(shaped.embed, name) for name in _EMBED_SHAPE},
                "encode": {name: getattr(shaped.encode, name) for name in _ENCODER_SHAPE},
                "decode": _borrowed_decoder(shaped, architecture),
            },
        )

    def copy_weights(self, shim: NetworkShim) -> None:
        """The embedding and the encoder, and what fits of the layers above them."""
        given, weights = self.shim.network.state_dict(), shim.network.state_dict()
        for name in weights.keys() & given.keys():
            old, new = given[name], weights[name]
            if name == _WORD_TABLE:
                # A word that is new to the base starts as its unknown word.
                new[: len(old)], new[len(old) :] = old, old[0]
            elif name.startswith(_FIRST_LAYER_INPUTS) and "weight_ih" in name:
                # Binary features widen the input, and start with no effect.
                new.zero_()[:, : old.shape[1]] = old
            elif old.shape == new.shape and not name.startswith((_BY_LABEL, *_BY_TAG)):
                new.copy_(old)
        old_spec = self.shim.spec
        for layer in (_BY_LABEL, *_BY_TAG):
            # A detector's names are most like the base's bare names.
            is_names = layer != "decoder.tagger.output" and old_spec.name_labels
            source = "names.output" if layer in _BY_TAG and is_names else layer
            _copy_label_rows(
                _layer(given, source, old_spec), _layer(weights, layer, shim.spec)
            )

    def blend_into(self, shim: NetworkShim, share: float) -> None:
        """Move a network that has learned on from this base that share of the way back to it."""
        learned = {name: w.clone() for name, w in shim.network.state_dict().items()}
        self.copy_weights(shim)
        for name, weights in shim.network.state_dict().items():
            weights.lerp_(learned[name], 1 - share)
        shim.engine = None


def _borrowed_decoder(base: Architecture, new: Architecture) -> dict[str, Any] | None:
    """Gives the settings of the base's proposer and classifier, where they replace a tagger.

    From few labels, a classifier of whole spans learns far more than a tag for each word.
    """
    if isinstance(base.decode, SpanDecoderConfig) and base.has_default_stages:
        return asdict(base.decode) if isinstance(new.decode, BiluoDecoderConfig) else None
    return None


def _layer(weights: dict[str, Any], name: str, spec: Spec) -> dict[str | None, list[Any]]:
    """Gives a layer's weights and biases by label. None is the tag O."""
    if f"{name}.weight" not in weights:
        return {}
    labels = spec.name_labels if name == "names.output" else spec.labels
    rows: dict[str | None, slice]
    if name == _BY_LABEL:
        rows = {label: slice(n, n + 1) for n, label in enumerate(labels)}
    else:
        rows = {k: slice(count_tags(n), count_tags(n + 1)) for n, k in enumerate(labels)}
        rows[None] = slice(1)
    parts = weights[f"{name}.weight"], weights[f"{name}.bias"]
    return {label: [part[row] for part in parts] for label, row in rows.items()}


def _copy_label_rows(
    given: dict[str | None, list[Any]], rows: dict[str | None, list[Any]]
) -> None:
    if shared := (given.keys() & rows.keys()) - {None}:
        for label in shared | (given.keys() & {None}):
            for old, new in zip(given[label], rows[label], strict=True):
                if old.shape == new.shape:
                    new.copy_(old)
