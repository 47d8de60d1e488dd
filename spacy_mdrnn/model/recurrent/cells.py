"""The four recurrent cells of Nguyen, Sil, Dinu and Florian (section 3 of their paper)."""

import torch
from torch import Tensor, nn

from ...nn.tagging import tag_layer
from . import CellName


def standardised(states: Tensor) -> Tensor:
    """Sigmoid states as the next layer reads them: around zero, with a slope of one.

    That layer is linear, so the model is the same. But it trains far faster, and dropout
    no longer turns the states' mean of one half into noise.
    """
    return 4 * states - 2


class Cell(nn.Module):
    """An Elman cell feeds back its state h, and a Jordan cell its output distribution o.

    The GRU is not torch's: its candidate is a sigmoid, and the reset gate applies before
    the product. The inputs' share of each sum does not depend on the past, so the cell's
    owner computes it for all words at once, with a linear layer of `projected_width`.
    """

    def __init__(
        self,
        name: CellName,
        *,
        hidden_width: int,
        n_tags: int,
        decodes: bool,
    ) -> None:
        super().__init__()
        self.is_jordan, self.is_gated = name.startswith("jordan"), name.endswith("gru")
        self.fed_width = n_tags if self.is_jordan else hidden_width
        self.projected_width = hidden_width * (3 if self.is_gated else 1)
        if decodes:
            self.output = tag_layer(hidden_width, n_tags)
        elif self.is_jordan:
            # With no loss of its own, an encoder's outputs need not lean towards O.
            self.output = nn.Linear(hidden_width, n_tags)
        if self.is_gated and self.is_jordan:
            self.lift = nn.Linear(n_tags, hidden_width, bias=False)  # T
        if self.is_gated:
            self.gates = nn.Linear(hidden_width, 2 * hidden_width, bias=False)  # U_z, U_r
        past_width = hidden_width if self.is_gated else self.fed_width
        self.recur = nn.Linear(past_width, hidden_width, bias=False)  # V, U_h or U_o

    def step(self, projected: Tensor, fed: Tensor) -> Tensor:
        """Gives the state h, from the projected input and what the step before fed back."""
        if not self.is_gated:
            return (projected + self.recur(fed)).sigmoid()  # h = σ(Ux + V fed)
        past = self.lift(fed) if self.is_jordan else fed  # t' = T o', or h'
        gates, candidate = projected.split(2 * past.shape[-1], dim=-1)
        update, reset = (gates + self.gates(past)).sigmoid().chunk(2, dim=-1)
        candidate = (candidate + self.recur(reset * past)).sigmoid()
        return torch.lerp(past, candidate, update)  # h = z ⊙ ĥ + (1 − z) ⊙ past

    def logits(self, state: Tensor) -> Tensor:
        return self.output(standardised(state))

    def feed(self, state: Tensor) -> Tensor:
        return self.logits(state).softmax(dim=-1) if self.is_jordan else state

    def scan(self, projected: Tensor) -> Tensor:
        """Read from left to right, and give what each word feeds back: (batch, tokens,
        fed_width).
        """
        fed = [projected.new_zeros(len(projected), self.fed_width)]
        for column in projected.unbind(dim=1):
            fed.append(self.feed(self.step(column, fed[-1])))
        return torch.stack(fed[1:], dim=1)
