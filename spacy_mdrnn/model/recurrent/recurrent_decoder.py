"""The recurrent paper's decoder: trained on short windows, and run on whole sentences."""

from collections.abc import Sequence

from torch import Tensor, nn

from ...nn.batch import Batch
from ...nn.stages import Sizes
from ...nn.tagging import gold_tags, read_bio, tag_loss
from ...spans.bio import count_tags, span_tags
from ...spans.records import Found, Target
from . import CellName
from .cells import Cell


class RecurrentDecoder(nn.Module):
    def __init__(
        self, sizes: Sizes, *, cell: CellName, hidden_width: int, decoding_window: int
    ) -> None:
        super().__init__()
        self.n_labels = sizes.labels
        self.decoding_window = decoding_window
        self.cell = Cell(
            cell,
            hidden_width=hidden_width,
            n_tags=count_tags(sizes.labels),
            decodes=True,
        )
        self.project = nn.Linear(sizes.states, self.cell.projected_width)

    def loss(self, batch: Batch, gold: Sequence[Target]) -> Tensor:
        """Each word is judged after a run from a fresh state over its window.

        The run over k words that ends at word i is one step on from the run over k - 1
        words that ends at word i - 1. So all windows advance together, by a shift.
        """
        cell = self.cell
        projected = self.project(batch.states)
        states = cell.step(projected, projected.new_zeros(1, 1, cell.fed_width))
        for _ in range(min(self.decoding_window, projected.shape[1] - 1)):
            before = nn.functional.pad(cell.feed(states), (0, 0, 1, -1))
            states = cell.step(projected, before)
        tags = gold_tags(batch, gold, span_tags)
        return tag_loss(cell.logits(states), tags, gold, self.n_labels)

    def predict(self, batch: Batch) -> Found:
        cell = self.cell
        fed = cell.scan(self.project(batch.states))
        outputs = fed if cell.is_jordan else cell.logits(fed).softmax(dim=2)
        probabilities, tags = outputs.max(dim=2)
        return read_bio(tags, probabilities, batch.lengths)
