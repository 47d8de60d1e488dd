"""A trained network in the kernel: from the segments of Docs to their scored spans."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IS_LOWER

from ..errors import InputError
from ..lang.characters import visible
from ..spans.records import Findings
from ..spans.table import NONE, SPAN, SpanTable
from ..text.segmenter.segments import Segments
from .weights import kernel_arrays
from .word_cache import Tables, WordCache, WordTypes

try:
    from . import _kernel

    IS_COMPILED = True
except ImportError:
    IS_COMPILED = False


class Prepared(NamedTuple):
    """Docs as the kernel takes them. `_kernel.predict` describes the arrays."""

    tables: Tables
    words: NDArray[np.int64]
    segments: NDArray[np.int64]
    first: int  # the place of its first word in the batch


class Engine:
    """A network in the kernel, with a copy of the weights.

    Many threads may `predict` at once, and `prepare` in turns.
    """

    def __init__(
        self,
        weights: dict[str, NDArray[Any]],
        min_probability: float,
        instruction_set: str | None = None,
    ) -> None:
        """Load the weights into the kernel.

        weights: These are of a `Network` with the default stages, by their names in torch.
        min_probability: Of a proposer's candidates.
        instruction_set: The kernel uses these instructions, and by default the best that it has.
        """
        self.instruction_set = instruction_set or _kernel.instruction_sets()[0]
        try:
            arrays = kernel_arrays(weights)
        except KeyError as error:
            raise InputError(f"The component's weights lack {error}.") from None
        self._network = _kernel.load(arrays, self.instruction_set)
        self._min_probability = min_probability
        self._widths = arrays["gap_vectors"].shape[1], 2 * arrays["gap_gates"].shape[1]
        self.forget_words()

    def forget_words(self) -> None:
        self._cache = WordCache(*self._widths)

    def prepare(
        self, segments: Segments, block: slice, describe: Callable[[list[str]], WordTypes]
    ) -> Prepared:
        """Gives a block of the segments. `describe` looks up the words that are new."""
        layout, windows = segments.layout, segments.windows[block]
        first = windows.item(0, 0)
        own = slice(first, windows.item(-1, 0) + windows.item(-1, 1))
        spelling_of = layout.spellings.__getitem__

        def fill(new: list[int], tables: Tables) -> None:
            types = describe(list(map(visible, map(spelling_of, new))))
            _kernel.embed(self._network, *types, *tables)

        rows, tables = self._cache.look_up(layout.keys[own], fill)
        tokens = layout.tokens[own]
        words = np.array(
            [rows, segments.gaps[own], layout.table[IS_LOWER][tokens], tokens], np.int64
        )
        return Prepared(
            tables, words, windows - np.array([first, 0, 0, 0]) if first else windows, first
        )

    def predict(
        self,
        prepared: Prepared,
        *,
        least_score: float,
        names_bonus: float,
        with_proposals: bool,
        with_runners_up: bool,
        states: NDArray[np.int8] | None,
    ) -> Findings[SpanTable]:
        """Gives the spans, by the words of the whole batch, and in no order.

        least_score: Spans under it are left out, as `Request` says.
        names_bonus: This means what it does in `Request`.
        states: This gets the states, as `Encoded` has them.
        with_proposals: Give the untyped candidates too.
        with_runners_up: Give each extent's less likely labels too.
        """
        packed = _kernel.predict(
            self._network,
            *prepared.tables,
            prepared.words,
            prepared.segments,
            self._min_probability,
            least_score,
            names_bonus,
            with_proposals,
            with_runners_up,
            states,
        )
        found = [np.frombuffer(table, SPAN).copy() for table in packed]
        for spans in found if prepared.first else ():
            spans["start"] += prepared.first
            spans["end"] += prepared.first
            spans["head"] += prepared.first * (spans["head"] != NONE)
        return Findings(*found)
