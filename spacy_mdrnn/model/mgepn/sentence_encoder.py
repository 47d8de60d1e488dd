"""MGEPN's encoder: a word BiLSTM, the contextual vectors, then a sentence BiLSTM."""

import torch
from torch import Tensor, nn

from ...errors import InputError
from ...nn.batch import Batch
from ...nn.stages import Sizes
from .ragged_lstm import RaggedLSTM


class SentenceEncoder(nn.Module):
    def __init__(
        self,
        sizes: Sizes,
        *,
        word_width: int,
        sentence_width: int,
        dropout: float,
        bfloat16: bool,
    ) -> None:
        super().__init__()
        if not (inputs := sizes.words + sizes.features):
            raise InputError(
                "SentenceEncoder reads an embed stage, and the model has none."
            )
        self.words = RaggedLSTM(inputs, word_width, bfloat16=bfloat16)
        self.sentence = RaggedLSTM(
            self.words.width + sizes.contextual, sentence_width, bfloat16=bfloat16
        )
        self.dropout = nn.Dropout(dropout)
        self.width = self.sentence.width

    def forward(self, batch: Batch) -> Tensor:
        states = self.words(torch.cat([batch.words, batch.features], dim=2), batch.lengths)
        states = self.dropout(torch.cat([states, batch.contextual], dim=2))
        return self.dropout(self.sentence(states, batch.lengths))
