"""Running a request through the compiled engine."""

from ..inference.engine import Engine
from ..spans.records import Found
from .request import Request
from .shim import NetworkShim
from .turns import in_turn
from .word_features import WordEmbedder


def find_obstacle(shim: NetworkShim) -> str | None:
    """Why the engine cannot run this model, as the end of a sentence. None if it can."""
    if shim.device != "cpu":
        return "the model is on a GPU."
    if shim.spec.contextual_width:
        return "the model has a tok2vec."
    if shim.featurizer is not None:
        return "the model has binary features."
    if not shim.architecture.has_default_stages:
        return "the model has other stages than those of the default configs."
    return None


def predict(shim: NetworkShim, request: Request) -> Found:
    """Each Doc's spans, by its tokens, best first."""
    with in_turn():
        if (engine := shim.engine) is None:
            min_probability = shim.architecture.shaped_by(shim.spec).min_probability
            engine = shim.engine = Engine(shim.arrays(), min_probability)
        if not (segments := shim.segment(request.docs)):
            return [[] for _ in request.docs]
        embedder, clean, vocab = shim.embedder, shim.segmenter.clean, request.docs[0].vocab
        assert isinstance(embedder, WordEmbedder)
        embedder.check_vectors(vocab)
        words = engine.prepare(
            request.docs,
            segments,
            lambda new: embedder.look_up(list(map(clean, new)), vocab),
        )
    return engine.predict(
        words,
        least_score=request.least_score,
        with_proposals=request.with_proposals,
        with_runners_up=request.with_runners_up,
    )
