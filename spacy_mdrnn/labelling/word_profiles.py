"""A vector for each word of a text: its static vector, and how a base reads it there."""

from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.language import Language
from spacy.tokens import Doc

from ..annotations.tokens import token_texts
from ..components.loading import our_components
from ..model import bridge
from ..model.shim import get_shim
from ..model.static_vectors import find_casings, mix_casings
from ..progress import progress

_DOCS_AT_ONCE = 64


def word_profiles(docs: list[Doc], words: list[str], knowledge: Language) -> NDArray[Any]:
    """Gives (words, width) features, with a variance of about 1.

    words: In lower case.
    knowledge: A base, or a pipeline with word vectors.
    """
    model = next((pipe.model for pipe in our_components(knowledge).values()), None)
    carried = (get_shim(model).spec.embed or {}).get("carried") if model else None
    vectors = carried or (knowledge.vocab.vectors if knowledge.vocab.vectors.size else None)
    spellings = {
        word.lower(): word for word, _ in Counter(token_texts(docs)).most_common()[::-1]
    }
    static = mix_casings(*find_casings(vectors, [spellings[word] for word in words]))
    # The mean over the casings is the first half.
    parts: list[NDArray[Any]] = [static[:, : max(0, static.shape[1] - 3) // 2]]
    if model is not None:
        parts.append(_mean_states(docs, words, model))
    return np.hstack([_standard(part) for part in parts if part.shape[1]])


def _mean_states(docs: list[Doc], words: list[str], model: Any) -> NDArray[np.float64]:
    rows = {word: row for row, word in enumerate(words)}
    sums = np.zeros((len(words) + 1, get_shim(model).network.encoder.width))
    for first in progress(range(0, len(docs), _DOCS_AT_ONCE), "Comparing words", "batches"):
        some = docs[first : first + _DOCS_AT_ONCE]
        owners = [rows.get(word.lower(), -1) for word in token_texts(some)]
        np.add.at(sums, owners, bridge.token_states(model, some))
    return sums[:-1] / np.maximum(np.linalg.norm(sums[:-1], axis=1, keepdims=True), 1e-8)


def _standard(features: NDArray[Any]) -> NDArray[np.float64]:
    centred = features.astype(np.float64) - features.mean(axis=0)
    return centred / (centred.std() or 1)
