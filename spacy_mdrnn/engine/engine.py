"""A trained network in the kernel: from the segments of Docs to their scored spans."""

import struct
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import ORTH
from spacy.tokens import Doc

from ..errors import InputError
from ..spans.records import KINDS, Found, Scored
from ..text.segments import Segment
from .weights import kernel_arrays
from .word_cache import Tables, WordCache, WordTypes

try:
    from . import _kernel

    IS_COMPILED = True
except ImportError:
    IS_COMPILED = False

# The Doc, start, end, label, kind, head and score. A kind or a head of -1 is none.
SPAN = struct.Struct("6if")
_KINDS = (*KINDS, None)


class Prepared(NamedTuple):
    """Docs as the kernel takes them. `_kernel.predict` describes the arrays."""

    docs: int  # how many
    tables: Tables
    words: NDArray[np.int64]
    segments: NDArray[np.int64]


class Engine:
    """It copies the weights. Many threads may `predict` at once, and `prepare` in turns."""

    def __init__(self, weights: dict[str, NDArray[Any]], min_probability: float) -> None:
        """
        weights: Those of a `Network` with the default stages, by their names in torch.
        min_probability: Of a proposer's candidates.
        """
        self.instruction_set = _kernel.instruction_sets()[0]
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
        self,
        docs: Sequence[Doc],
        segments: Sequence[tuple[int, Segment]],
        describe: Callable[[list[str]], WordTypes],
    ) -> Prepared:
        """
        segments: At least one, each with the index of its Doc.
        describe: Looks up the words that the engine has not met.
        """
        by_doc = [doc.to_array(ORTH) for doc in docs]
        segment_table = np.array(
            [(doc, len(s.tokens), 2 * s.core_start, 2 * s.core_end) for doc, s in segments],
            np.int64,
        )
        tokens = np.concatenate([part.tokens for _, part in segments])
        if len(docs) == 1:
            keys = by_doc[0][tokens].tolist()
        else:
            doc_numbers, lengths = segment_table[:, 0], segment_table[:, 1]
            firsts = np.cumsum([0, *map(len, docs)])[doc_numbers].repeat(lengths)
            keys = np.concatenate(by_doc)[firsts + tokens].tolist()

        def fill(new: list[int], tables: Tables) -> None:
            _kernel.embed(self._network, *describe(_texts(new, docs)), *tables)

        rows, tables = self._cache.look_up(keys, fill)
        words = np.empty((3, len(keys)), np.int64)
        words[0], words[2] = rows, tokens
        np.concatenate([part.gaps for _, part in segments], out=words[1])
        return Prepared(len(docs), tables, words, segment_table)

    def predict(
        self,
        prepared: Prepared,
        *,
        least_score: float,
        with_proposals: bool,
        with_runners_up: bool,
    ) -> Found:
        """Each Doc's spans, by its tokens, best first.

        least_score: Spans under it are left out.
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
            with_proposals,
            with_runners_up,
        )
        found: Found = [[] for _ in range(prepared.docs)]
        for doc, start, end, label, kind, head, score in SPAN.iter_unpack(packed):
            fields = start, end, label, score, _KINDS[kind], None if head < 0 else head
            found[doc].append(tuple.__new__(Scored, fields))  # twice as fast as Scored()
        return found


def _texts(keys: list[int], docs: Sequence[Doc]) -> list[str]:
    try:
        return list(map(docs[0].vocab.strings.__getitem__, keys))
    except KeyError:  # the Docs have several vocabularies
        texts = {token.orth: token.text for doc in docs for token in doc}
        return [texts[key] for key in keys]
