"""The encoder of the tuned models."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence

from .batch import Batch, Sizes
from .dropout import drop_features


class BiLSTM(nn.Module):
    """Stacked bidirectional LSTMs over the words and the contextual vectors."""

    def __init__(
        self, sizes: Sizes, *, hidden_width: int, depth: int, dropout: float
    ) -> None:
        super().__init__()
        self.width = 2 * hidden_width
        self.dropout = dropout
        inputs = [sizes.words + sizes.contextual, *[self.width] * (depth - 1)]
        self.layers = nn.ModuleList(
            nn.LSTM(width, hidden_width, bidirectional=True) for width in inputs
        )

    def forward(self, batch: Batch) -> Tensor:
        x = torch.cat([batch.words, batch.contextual], dim=2)
        rows, tokens, _ = x.shape
        # Packed, so that no state passes through padding. Packing the positions once, and
        # indexing with them, is cheaper to differentiate than packing the vectors.
        positions = pack_padded_sequence(
            torch.arange(rows * tokens, device=x.device).view(rows, tokens),
            batch.lengths,
            batch_first=True,
            enforce_sorted=False,
        )
        for layer in self.layers:
            packed = x.flatten(0, 1).index_select(0, positions.data)
            states = layer(PackedSequence(packed, positions.batch_sizes))[0].data
            x = states.new_zeros(rows * tokens, self.width)
            x = x.index_copy_(0, positions.data, states).view(rows, tokens, self.width)
            x = drop_features(x, self.dropout, self.training)
        return x
