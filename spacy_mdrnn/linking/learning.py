"""The linker's loss: the probability of all of a mention's right antecedents together."""

from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from .mentions import Ints, Mentions
from .ranker import NEVER, Ranker, Ranking
from .targets import UNKNOWN

MENTIONS_IN_A_STEP = 300  # A step has about so many, and its gradients are divided by that.


def loss_and_gradients(
    weights: dict[str, NDArray[Any]], m: Mentions, chains: Ints, dropout: float
) -> tuple[float, dict[str, NDArray[Any]]]:
    """Both are sums over the mentions. `chains` has the gold chain of each."""
    tensors = {name: torch.from_numpy(w).requires_grad_() for name, w in weights.items()}
    ranker = Ranker(
        tensors,
        wrap=torch.from_numpy,
        unwrap=lambda tensor: tensor.detach().numpy(),
        join=torch.cat,
        relu=torch.relu,
        take=torch.embedding,
        drop=partial(_drop, share=dropout),
        is_training=True,
    )
    with torch.enable_grad(), torch.autocast("cpu", enabled=False):
        loss = torch.stack([_loss(ranking, chains) for ranking in ranker(m)]).sum()
        loss.backward()
    return loss.item(), {
        name: tensor.grad.numpy()
        for name, tensor in tensors.items()
        if tensor.grad is not None
    }


def _drop(values: Tensor, share: float) -> Tensor:
    """numpy draws the mask several times faster than torch."""
    draws = np.frombuffer(np.random.bytes(values.numel()), np.uint8).reshape(values.shape)
    return values * torch.from_numpy((draws >= 256 * share) / np.float32(1 - share))


def _loss(ranking: Ranking, chains: Ints) -> Tensor:
    assert ranking.first is not None
    (found, coarse, (rows, columns)), fine = ranking.first, ranking.fine
    own, others = chains[found.mentions, None], chains[found.antecedents]
    is_right = found.is_real & (own == others)
    is_unknown = found.is_real & (others == UNKNOWN)
    is_kept = np.zeros_like(is_right)
    is_kept[rows, columns] = True
    places = torch.from_numpy(rows), torch.from_numpy(columns)
    refined = torch.full_like(coarse, NEVER).index_put(places, fine)
    losses = _ranking_loss(coarse, is_right, is_unknown)
    losses = losses + _ranking_loss(refined, is_right & is_kept, is_unknown & is_kept)
    return losses[torch.from_numpy(own[:, 0] != UNKNOWN)].sum()


def _ranking_loss(
    scores: Tensor, is_right: NDArray[Any], is_unknown: NDArray[Any]
) -> Tensor:
    """An unknown candidate may be right, so it is no rival of one that is known to be."""
    has_right = is_right.any(axis=1, keepdims=True)
    wanted = np.hstack([is_right | (is_unknown & ~has_right), ~has_right])
    counted = np.hstack([~(is_unknown & has_right), np.ones_like(has_right)])
    scores = torch.nn.functional.pad(scores, (0, 1))
    everything, right = (
        scores.masked_fill(torch.from_numpy(~mask), 2 * NEVER).logsumexp(dim=1)
        for mask in (counted, wanted)
    )
    return everything - right
