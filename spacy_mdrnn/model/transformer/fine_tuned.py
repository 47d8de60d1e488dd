"""A transformer that learns, and gives its last layer."""

from collections.abc import Callable
from typing import Any

from spacy.tokens import Doc
from thinc.api import Model, Shim
from torch import Tensor

from ...text.segmenter.passages import Passage
from .layer import embed_docs, get_shim

NAME = "spacy-mdrnn.transformer"


def fine_tuned(shim: Shim, *, sentences: int, dropout: bool) -> Model:
    return Model(
        NAME,
        _forward,
        init=_init,
        dims={"nO": None},
        attrs={"sentences": sentences, "has_dropout": dropout},
        shims=[shim],
    )


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    shim = get_shim(model)
    shim.load_pretrained()
    model.set_dim("nO", shim.transformer.config.hidden_size)


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Any], Callable]:
    shim = get_shim(model)

    def embed(passages: list[Passage]) -> list[Tensor]:
        vectors = shim.word_vectors(passages, all_layers=False, in_training=is_train)
        return [layers[:, 0] for layers in vectors]

    if not is_train:
        return embed_docs(model, docs, embed, False)
    shim.transformer.train(model.attrs["has_dropout"])
    try:
        return embed_docs(model, docs, embed, True)
    finally:
        shim.transformer.eval()
