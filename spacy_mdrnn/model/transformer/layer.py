"""What the fine-tuned and the frozen transformer share, as Thinc models over Docs."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, cast

import torch
from spacy.tokens import Doc
from spacy.training.batchers import minibatch_by_words
from thinc.api import Model, torch2xp, xp2torch
from torch import Tensor

from ...text.segmenter.passages import Passage, find_passages

if TYPE_CHECKING:
    from .shim import TransformerShim

_WORDS_AT_ONCE = 2048

# Gives each of the passages (words, width) vectors.
Embed = Callable[[list[Passage]], list[Tensor]]


def get_shim(model: Model) -> "TransformerShim":
    return cast("TransformerShim", model.shims[0])


def embed_docs(
    model: Model, docs: list[Doc], embed: Embed, is_train: bool
) -> tuple[list[Any], Callable[[list[Any]], list[Doc]]]:
    """Gives each Doc's (tokens, width) vectors, with zeros for whitespace; and their backprop."""
    lengths, device = list(map(len, docs)), get_shim(model).transformer.device
    vectors = torch.zeros(
        sum(lengths), model.get_dim("nO"), dtype=torch.float32, device=device
    )
    with torch.set_grad_enabled(is_train):
        for passages in _chunks(
            find_passages(docs, model.attrs["sentences"], as_shown=False)
        ):
            positions = torch.cat([torch.from_numpy(p.positions) for p in passages])
            vectors[positions.to(device)] = torch.cat(embed(passages))

    def backprop(gradients: list[Any]) -> list[Doc]:
        if vectors.requires_grad:
            gradient = model.ops.xp.concatenate([g for g in gradients if len(g)])
            vectors.backward(xp2torch(gradient, device=device))
        return docs

    return [torch2xp(part) for part in vectors.detach().split(lengths)], backprop


def _chunks(passages: Iterable[Passage]) -> Iterable[list[Passage]]:
    return minibatch_by_words(passages, _WORDS_AT_ONCE, get_length=lambda p: len(p.words))
