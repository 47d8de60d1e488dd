"""The student's training: it predicts the teacher's state of each word, and its spans."""

import random
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch
from torch import Tensor, nn

from ...files.writing import atomic_write
from ...model import torch_path
from ...model.request import Request
from ...model.shim import NetworkShim
from ...progress import logger, progress
from ...teachers.readings import load_readings
from .examples import StudentExample, draw_batches
from .muon import Muon
from .segments import TaughtSegment, taught_segments

_SHARDS_IN_A_ROUND = 16  # they are shuffled together, and then a checkpoint is written
_BATCHES_IN_A_STEP = 2
_WARM_UP, _COOL_DOWN = 0.02, 0.6  # as shares of the run
_STATE_WEIGHT = 2.0  # against the loss for the spans
_PROJECTION_WIDTH = 512
_LEAST_MATRIX = 64  # rows and columns


class Student:
    def __init__(
        self,
        shim: NetworkShim,
        nlp: Language,
        *,
        state_width: int,
        learns_spans: bool,
        bfloat16: bool,
        peak_rate: float,
    ) -> None:
        """Prepare a network's training.

        shim: This holds the network that learns.
        nlp: The network is a part of this pipeline.
        state_width: The student predicts so many components of the teacher's states.
        learns_spans: Whether the teacher has found spans.
        bfloat16: Whether the encoder computes in that type.
        """
        self._shim, self._learns_spans, self._bfloat16 = shim, learns_spans, bfloat16
        self._nlp, self._peak_rate = nlp, peak_rate
        self._request = Request(docs=[Doc(nlp.vocab)])
        self._projection = nn.Sequential(
            nn.Linear(shim.network.encoder.width, _PROJECTION_WIDTH),
            nn.GELU(),
            nn.Linear(_PROJECTION_WIDTH, state_width),
        ).to(shim.device)
        self._modules = nn.ModuleList([shim.network, self._projection])
        self._optimisers = _optimisers(self._modules)

    def train(
        self,
        shards: list[Path],
        *,
        epochs: int,
        seed: int,
        checkpoint: Path,
    ) -> None:
        """Go on from the checkpoint, if there is one. The result is the same either way."""
        order = random.Random(seed)
        visits = chain(*(order.sample(shards, len(shards)) for _ in range(epochs)))
        rounds = list(minibatch(visits, min(_SHARDS_IN_A_ROUND, len(shards))))
        for number in range(self._resume(checkpoint), len(rounds)):
            random.seed(f"{seed} {number}")
            torch.manual_seed(random.getrandbits(32))
            segments = chain.from_iterable(map(self._segments, rounds[number]))
            steps = list(minibatch(draw_batches(segments), _BATCHES_IN_A_STEP))
            losses = [
                self._step(batches, (number + (index + 0.5) / len(steps)) / len(rounds))
                for index, batches in enumerate(progress(steps, "Training", "steps"))
            ]
            self._save(checkpoint, number + 1)
            states, spans = np.mean(losses or [[0.0, 0.0]], axis=0)
            logger.info(
                f"Round {number + 1} of {len(rounds)}: the states' error is {states:.3f}"
                + (f", and the spans' loss {spans:.3f}" if self._learns_spans else "")
            )

    def _segments(self, shard: Path) -> list[TaughtSegment]:
        readings = list(load_readings([shard]))
        with (
            self._nlp.memory_zone()
        ):  # or the base would be saved with all the text's strings
            return (
                list(taught_segments(readings, self._nlp, self._shim)) if readings else []
            )

    def _step(self, batches: list[list[StudentExample]], progress: float) -> list[float]:
        """Gives both losses for each word."""
        words = sum(len(example.words) for batch in batches for example in batch)
        totals = torch.zeros(2)
        self._modules.train()
        try:
            for batch in batches:
                for state_loss, span_loss in self._losses(batch):
                    ((_STATE_WEIGHT * state_loss + span_loss) / words).backward()
                    totals += torch.stack([state_loss, span_loss]).detach().cpu() / words
        finally:
            self._modules.eval()
        rate = self._peak_rate * min(progress / _WARM_UP, 1, (1 - progress) / _COOL_DOWN)
        if nn.utils.clip_grad_norm_(self._modules.parameters(), 1.0).isfinite():
            for optimiser in self._optimisers:
                optimiser.param_groups[0]["lr"] = rate
                optimiser.step()
        self._modules.zero_grad()
        return totals.tolist()

    def _losses(self, examples: list[StudentExample]) -> list[tuple[Tensor, Tensor]]:
        network, device = self._shim.network, torch.device(self._shim.device)
        rows = [torch_path.Row(0, e.words, 0 * e.gaps, e.gaps) for e in examples]
        no_tok2vec = torch.zeros(0, 1, 0, device=device)
        losses = []
        with torch.autocast(device.type, torch.bfloat16, enabled=self._bfloat16):
            batches = torch_path.batches(self._shim, self._request, rows, no_tok2vec)
            for indices, inputs in batches:
                batch = network.encode(inputs, 0.0)
                predicted = self._projection(batch.states[batch.mask]).float()
                wanted = np.concatenate([examples[index].states for index in indices])
                errors = predicted - torch.from_numpy(wanted).to(device)
                span_loss = errors.new_zeros(())
                if self._learns_spans:
                    batch = replace(
                        batch, states=batch.states.float(), words=batch.words.float()
                    )
                    gold = [examples[index].gold for index in indices]
                    with torch.autocast(device.type, enabled=False):
                        span_loss = network.span_loss(batch, gold)
                losses.append((errors.square().sum() / errors.shape[1], span_loss))
        return losses

    def _save(self, checkpoint: Path, rounds: int) -> None:
        optimisers = [optimiser.state_dict() for optimiser in self._optimisers]
        with atomic_write(checkpoint) as partial:
            torch.save((rounds, self._modules.state_dict(), optimisers), partial)

    def _resume(self, checkpoint: Path) -> int:
        """Gives the number of rounds that are done."""
        if not checkpoint.exists():
            return 0
        rounds, weights, optimisers = torch.load(checkpoint, "cpu", weights_only=True)
        self._modules.load_state_dict(weights)
        for optimiser, state in zip(self._optimisers, optimisers, strict=True):
            optimiser.load_state_dict(state)
        return rounds


def _optimisers(modules: nn.Module) -> list[torch.optim.Optimizer]:
    """Muon for the large matrices, with which the student learns in far fewer steps."""
    tables = {part.weight for part in modules.modules() if isinstance(part, nn.Embedding)}
    matrices: list[nn.Parameter] = []
    others: list[nn.Parameter] = []
    for weights in modules.parameters():
        is_large = weights.ndim == 2 and min(weights.shape) >= _LEAST_MATRIX
        (matrices if is_large and weights not in tables else others).append(weights)
    return [
        torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.02, fused=True),
        Muon(matrices, weight_decay=0.1),
    ]
