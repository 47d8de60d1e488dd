"""The encoder of the tuned models."""

from torch import Tensor, nn

from ...nn.batch import Batch
from ...nn.dropout import drop_features
from ...nn.lstm import TwoWayLSTM
from ...nn.stages import Sizes


class BiLSTM(nn.Module):
    """Bidirectional LSTMs, residual after the first."""

    def __init__(
        self, sizes: Sizes, *, hidden_width: int, depth: int, dropout: float
    ) -> None:
        super().__init__()
        self.width = 2 * hidden_width
        self.dropout = dropout
        inputs = [sizes.inputs, *[self.width] * (depth - 1)]
        self.layers = nn.ModuleList(TwoWayLSTM(width, hidden_width) for width in inputs)

    def forward(self, batch: Batch) -> Tensor:
        x = batch.inputs
        for depth, layer in enumerate(self.layers):
            states = layer(x, batch.lengths)
            x = drop_features(x + states if depth else states, self.dropout, self.training)
        return x.contiguous()
