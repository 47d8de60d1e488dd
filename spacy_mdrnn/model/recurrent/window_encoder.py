"""The recurrent paper's encoder: a context window, and perhaps a cell in each direction."""

import torch
from torch import Tensor, nn

from ...nn.batch import Batch
from ...nn.stages import Sizes
from ...spans.bio import count_tags
from . import CellName
from .cells import Cell, standardised


class WindowEncoder(nn.Module):
    """Whatever grows with the labels comes last in a vector, so that layers can grow.

    A window is therefore ordered by feature, then by position, and the two directions
    are interleaved.
    """

    def __init__(
        self, sizes: Sizes, *, context_window: int, cell: CellName | None, hidden_width: int
    ) -> None:
        super().__init__()
        self.radius = context_window
        self.padding = nn.Parameter(torch.zeros(sizes.inputs))
        self.width = sizes.inputs * (2 * context_window + 1)
        self.is_recurrent = cell is not None
        if cell is not None:
            n_tags = count_tags(sizes.labels)
            self.forwards, self.backwards = (
                Cell(cell, hidden_width=hidden_width, n_tags=n_tags, decodes=False)
                for _ in range(2)
            )
            # Most of the model's work. One product serves both directions.
            self.project = nn.Linear(self.width, 2 * self.forwards.projected_width)
            self.width = 2 * self.forwards.fed_width

    def forward(self, batch: Batch) -> Tensor:
        x = torch.where(batch.mask[:, :, None], batch.inputs, self.padding)
        edge = self.padding.expand(len(x), self.radius, -1)
        padded = torch.cat([edge, x, edge], dim=1)
        windows = padded.unfold(1, 2 * self.radius + 1, 1).flatten(2)
        if not self.is_recurrent:
            return windows  # (batch, tokens, width)
        left, right = self.project(windows).chunk(2, dim=2)
        left = self.forwards.scan(left)
        right = batch.reverse(self.backwards.scan(batch.reverse(right)))
        both = torch.stack([left, right], dim=3).flatten(2)
        return 4 * both if self.forwards.is_jordan else standardised(both)
