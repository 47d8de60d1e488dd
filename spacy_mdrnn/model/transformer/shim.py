"""A Hugging Face model that gives every word a vector, and has its own learning rate.

spacy-transformers' own forward pass cuts off long spans, leaves some words without a
wordpiece, and runs a whole Doc as one batch.
"""

import unicodedata
import warnings
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import torch
from spacy_transformers.data_classes import HFObjects
from spacy_transformers.layers.hf_shim import HFShim
from spacy_transformers.layers.transformer_model import huggingface_from_pretrained
from thinc.api import Optimizer
from torch import Tensor

from ...engine.lock import engine_lock
from ...errors import InputError
from ...text.segmenter.passages import Passage
from ..batching import by_length
from .passages import Window, cut_windows

_PIECES_PER_WORD = 16
_BATCH_PIECES = 2048
_LENGTH_STEP = 8


class TransformerShim(HFShim):
    def __init__(
        self,
        name: str,
        *,
        max_pieces: int,
        bfloat16: bool,
        learn_rate_factor: float,
        frozen_layers: int,
    ) -> None:
        super().__init__(HFObjects(None, None, None))
        self.name = name
        self.max_pieces = max_pieces
        self.bfloat16 = bfloat16
        self.predicts_in_bfloat16 = False  # for one job, and never saved
        self.learn_rate_factor = learn_rate_factor
        self.frozen_layers = frozen_layers
        self._adam: torch.optim.Optimizer | None = None

    @property
    def transformer(self) -> Any:
        """The Hugging Face model, in evaluation mode, except during a training step."""
        if self._model is None:
            raise InputError("The transformer is not loaded yet. Call nlp.initialize().")
        return self._model

    def load_pretrained(self) -> None:
        self._hfmodel = huggingface_from_pretrained(self.name, {}, {})
        self._model, self._adam = self._hfmodel.transformer, None
        self._prepare()

    def from_bytes(self, bytes_data: bytes) -> "TransformerShim":
        super().from_bytes(bytes_data)
        if self._model is not None:
            self._adam = None
            self._prepare()
        return self

    def _prepare(self) -> None:
        # A checkpoint loads in the type that it was saved in. Half of one loses small steps.
        self._model.float().config.dtype = torch.float32
        if getattr(self._model.config, "is_encoder_decoder", False):
            self._model.register_state_dict_post_hook(_unshare)
        tokenizer = self._hfmodel.tokenizer
        marked = tokenizer("a", return_special_tokens_mask=True)
        mask, ids = marked["special_tokens_mask"], marked["input_ids"]
        self._opening = ids[: mask.index(0)]
        self._closing = ids[len(ids) - mask[::-1].index(0) :]
        self._unknown = tokenizer.unk_token_id or 0
        # A model with relative positions has no limit of its own. XLNet says so with -1.
        positions = getattr(self._model.config, "max_position_embeddings", -1)
        self._most_positions = int(tokenizer.model_max_length)
        if positions > 0:
            usable = positions - _reserved_positions(self._model)
            self._most_positions = min(self._most_positions, usable)
        limit = self.piece_limit = self._most_positions - sum(mask)
        if self.max_pieces > limit:
            raise InputError(
                f"max_pieces is {self.max_pieces}, but {self.name} reads at most {limit}."
            )
        # The table is a third of a base model, and fine-tuning meets few of its rows.
        self._model.eval().get_input_embeddings().requires_grad_(False)
        if self.frozen_layers:
            self._freeze_lowest_layers()

    def _freeze_lowest_layers(self) -> None:
        """And the embeddings under them, so that the backward pass can stop above."""
        depth = self._model.config.num_hidden_layers
        lists = (m for m in self._model.modules() if isinstance(m, torch.nn.ModuleList))
        layers: Any = next((modules for modules in lists if len(modules) == depth), [])
        if not 0 < self.frozen_layers < len(layers):
            raise InputError(
                f"frozen_layers is {self.frozen_layers}, but {self.name} has {len(layers)} "
                "separate layers, and one at least must learn."
            )
        self._model.requires_grad_(False)
        for layer in layers[self.frozen_layers :]:
            layer.requires_grad_(True)

    def word_vectors(
        self,
        passages: Sequence[Passage],
        *,
        all_layers: bool,
        in_training: bool,
        tags: list[Tensor] | None = None,
    ) -> list[Tensor]:
        """Gives each passage's (words, layers, width) states: the mean over each word's pieces.

        tags: Gets each passage's (words, tags) logits of a tagger, at the words' first pieces.
        """
        transformer, device = self.transformer, self.transformer.device
        if (
            getattr(transformer.config, "is_encoder_decoder", False) and tags is None
        ):  # such as T5
            transformer = transformer.get_encoder()
        spelled = [self._wordpieces(passage.words) for passage in passages]
        windows = [
            (index, window)
            for index, words in enumerate(spelled)
            for window in cut_windows(words, self.max_pieces)
        ]
        lengths = [len(window.pieces) for _, window in windows]
        sums: dict[int, Tensor] = {}
        logits: list[dict[int, Tensor]] = [{} for _ in passages]  # by their first piece
        half = self.bfloat16 if in_training else self.predicts_in_bfloat16
        for batch in by_length(lengths, _BATCH_PIECES, spare_rows=0, spare_tokens=256):
            with torch.autocast(device.type, torch.bfloat16, enabled=half):
                inputs = self._pad([windows[number][1] for number in batch])
                output = transformer(**inputs, output_hidden_states=all_layers)
            layers = output.hidden_states if all_layers else [output.last_hidden_state]
            states = torch.stack(list(layers), dim=2).float()[:, len(self._opening) :]
            for row, (number, window_states) in enumerate(zip(batch, states, strict=True)):
                index, (pieces, core, owners, first) = windows[number]
                if tags is not None:
                    logits[index][first] = output.logits[row, len(self._opening) :][
                        : len(pieces)
                    ][core]
                if index not in sums:
                    sums[index] = window_states.new_zeros(
                        len(spelled[index]), *window_states.shape[1:]
                    )
                rows = torch.from_numpy(owners).to(device)
                sums[index].index_add_(0, rows, window_states[: len(pieces)][core])
        if tags is not None:
            for words, cores in zip(spelled, logits, strict=True):
                firsts = [0, *accumulate(map(len, words[:-1]))]
                tags.append(torch.cat([cores[at] for at in sorted(cores)])[firsts].float())
        return [
            sums[index] / torch.tensor(list(map(len, words)), device=device)[:, None, None]
            for index, words in enumerate(spelled)
        ]

    def finish_update(self, optimizer: Optimizer) -> None:
        """AdamW, at a share of the optimiser's current rate."""
        parameters = [] if self._model is None else list(self._model.parameters())
        if all(parameter.grad is None for parameter in parameters):
            return
        if self._adam is None:
            self._adam = torch.optim.AdamW(parameters, betas=(0.9, 0.98), fused=True)
        rate = optimizer.learn_rate * self.learn_rate_factor
        self._adam.param_groups[0]["lr"] = rate
        if torch.nn.utils.clip_grad_norm_(parameters, 1.0).isfinite():
            self._adam.step()
        else:
            warnings.warn("A gradient was NaN or infinite: step skipped.", stacklevel=1)
        self._adam.zero_grad()

    def _wordpieces(self, words: list[str]) -> list[list[int]]:
        """Each word is read as if after a space, so a text's spacing changes nothing."""
        texts = [" " + unicodedata.normalize("NFC", word) for word in words]
        with engine_lock():  # A Rust tokenizer refuses a second thread.
            encoded = self._hfmodel.tokenizer(
                texts, add_special_tokens=False, verbose=False
            )
        return [ids[:_PIECES_PER_WORD] or [self._unknown] for ids in encoded["input_ids"]]

    def _pad(self, windows: list[Window]) -> dict[str, Tensor]:
        rows = [torch.tensor([*self._opening, *w.pieces, *self._closing]) for w in windows]
        pad = self._hfmodel.tokenizer.pad_token_id or 0
        ids = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=pad)
        # torch compiles its bfloat16 products anew for each shape, so there must be few.
        length = min(ids.shape[1] + -ids.shape[1] % _LENGTH_STEP, self._most_positions)
        ids = torch.nn.functional.pad(ids, (0, length - ids.shape[1]), value=pad)
        mask = torch.arange(ids.shape[1]) < torch.tensor(list(map(len, rows)))[:, None]
        device = self.transformer.device
        return {"input_ids": ids.to(device), "attention_mask": mask.long().to(device)}


def _reserved_positions(model: torch.nn.Module) -> int:
    """RoBERTa and its kin number their positions from the one after the padding's."""
    for name, module in model.named_modules():
        if name.endswith("position_embeddings"):
            padding = getattr(module, "padding_idx", None)
            return 0 if padding is None else padding + 1
    return 0


def _unshare(module: torch.nn.Module, weights: dict[str, Tensor], *_: Any) -> None:
    """An encoder and its decoder have one embedding, which safetensors refuses to save."""
    weights.update(
        {name: w.clone() for name, w in weights.items() if "embed_tokens" in name}
    )
