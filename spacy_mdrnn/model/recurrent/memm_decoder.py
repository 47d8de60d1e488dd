"""A maximum-entropy Markov model: linear, normalised at each word, decoded by Viterbi."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ...nn.batch import Batch
from ...nn.stages import Sizes
from ...nn.tagging import UNKNOWN, gold_tags, read_bio, tag_layer, tag_loss
from ...spans.bio import count_tags, span_tags
from ...spans.records import Found, Target


class MemmDecoder(nn.Module):
    """P(tag | previous tag, x) = softmax(W x + b + transitions[previous tag])."""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.n_labels = sizes.labels
        n_tags = count_tags(sizes.labels)
        self.output = tag_layer(sizes.states, n_tags)
        self.start = nn.Parameter(torch.zeros(n_tags))
        self.transitions = nn.Parameter(torch.zeros(n_tags, n_tags))

    def loss(self, batch: Batch, gold: Sequence[Target]) -> Tensor:
        tags = gold_tags(batch, gold, span_tags)
        # A word cannot be judged without the tag before it.
        after_unknown = nn.functional.pad(tags[:, :-1] == UNKNOWN, (1, 0))
        logits = self.output(batch.states) + self._prior(tags)
        return tag_loss(
            logits, tags.masked_fill(after_unknown, UNKNOWN), gold, self.n_labels
        )

    def predict(self, batch: Batch) -> Found:
        scores = self.output(batch.states)  # (batch, tokens, tags)
        _, tokens, n_tags = scores.shape
        ended = ~batch.mask[:, :, None]
        stay = torch.arange(n_tags, device=scores.device)
        best = (scores[:, 0] + self.start).log_softmax(dim=1)  # (batch, tags)
        pointers = []
        for t in range(1, tokens):
            step = (scores[:, t, None] + self.transitions).log_softmax(dim=2)
            longer, previous = (best[:, :, None] + step).max(dim=1)
            best = torch.where(ended[:, t], best, longer)
            pointers.append(torch.where(ended[:, t], stay, previous))
        path = [best.argmax(dim=1, keepdim=True)]
        for previous in reversed(pointers):
            path.append(previous.gather(1, path[-1]))
        tags = torch.cat(path[::-1], dim=1)  # (batch, tokens)
        local = (scores + self._prior(tags)).softmax(dim=2)
        return read_bio(tags, local.gather(2, tags[:, :, None])[:, :, 0], batch.lengths)

    def _prior(self, tags: Tensor) -> Tensor:
        """Gives (batch, tokens, tags): what the tag before each word adds to its logits."""
        start = self.start.expand(len(tags), 1, -1)
        return torch.cat([start, self.transitions[tags[:, :-1]]], dim=1)
