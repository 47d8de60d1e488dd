"""The one pass of en_core_web_trf over a text: its entities, and its state for each word."""

from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import spacy
import srsly
from numpy.typing import NDArray
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training.batchers import minibatch_by_words

from spacy_mdrnn.labelling.sample import TextPassage
from spacy_mdrnn.labelling.teacher_pass import in_shards, teacher_pass
from spacy_mdrnn.predict.workers import local_workers
from spacy_mdrnn.text.segmenter.passages import cut_text
from spacy_mdrnn.text.segmenter.segments import default_segmenter
from spacy_mdrnn.text.tokenizer import blank

from .eight_bits import quantize
from .table import read_row

READER = read_row("en_mg_web").teacher
PASSAGE_CHARACTERS = 450
_SHARD_WORDS = 20_000
_WORDS_AT_ONCE = 600
_SAMPLE = 12  # passages, that set the scales of the integers
_SETTINGS = {
    "components.transformer.all_layer_outputs": True,
    # Nearly every passage fits in one such window, so none is read twice.
    "components.transformer.model.with_spans.window": 320,
    "components.transformer.model.with_spans.stride": 288,
}


class Reading(NamedTuple):
    """Of one passage. All places are in characters, so they outlast any tokenizer."""

    id: str
    text: str
    entities: list[tuple[int, int, str]]
    starts: NDArray[np.int32]  # (words,)
    states: NDArray[np.float16]  # (words, width), the mean of the upper half of the layers


def read_passages(passages: list[TextPassage], folder: Path, processes: int) -> list[Path]:
    """Gives the file of each shard. Those that the folder has already are kept."""
    shards = list(in_shards(passages, _SHARD_WORDS))
    workers = local_workers(processes, spawn=True)
    read = partial(_read_shard, tuple(passage.text for passage in passages[:_SAMPLE]))
    return teacher_pass(read, READER, shards, folder, workers, len(shards))


def a_sentence_a_line(doc: Doc) -> str:
    """Its text, in which every character keeps its place."""
    characters = list(doc.text)
    for token in doc[1:]:
        if token.is_sent_start and characters[token.idx - 1] == " ":
            characters[token.idx - 1] = "\n"
    return "".join(characters)


def read_docs(docs: list[Doc], folder: Path, processes: int) -> Iterator[Reading]:
    """One reading of each gold Doc, which is read in passages, with a sentence a line."""
    passages = []
    for number, doc in enumerate(docs):
        text = a_sentence_a_line(doc)
        passages += [
            TextPassage(f"{number}@{start}", text[start:end])
            for start, end in cut_text(text, characters=PASSAGE_CHARACTERS)
        ]
    readings = load_readings(read_passages(passages, folder, processes))
    for name, group in groupby(readings, lambda reading: reading.id.partition("@")[0]):
        parts = [(int(part.id.partition("@")[2]), part) for part in group]
        yield Reading(
            name,
            docs[int(name)].text,
            [
                (a + at, b + at, label)
                for at, part in parts
                for a, b, label in part.entities
            ],
            np.concatenate([part.starts + at for at, part in parts]),
            np.concatenate([part.states for _, part in parts]),
        )


def load_readings(shards: Iterable[Path]) -> Iterator[Reading]:
    return (Reading(*row) for shard in shards for row in srsly.read_msgpack(shard))


@cache
def _load(sample: tuple[str, ...]) -> Language:
    nlp = spacy.load(READER, enable=["transformer", "ner"], config=_SETTINGS)
    pipe: Any = nlp.get_pipe("transformer")
    (shim,) = (shim for layer in pipe.model.walk() for shim in layer.shims)
    quantize(shim._model, lambda: list(nlp.pipe(sample, batch_size=1)))
    return nlp


def _read_shard(sample: tuple[str, ...], passages: list[TextPassage]) -> bytes:
    nlp, tokenizer = _load(sample), blank("en").tokenizer
    docs = {p: _words_alone(tokenizer(p.text), nlp) for p in passages}
    by_length = sorted((p for p in passages if len(docs[p])), key=lambda p: len(docs[p]))
    readings = {
        passage: _reading(passage, doc)
        for batch in minibatch_by_words(
            by_length, _WORDS_AT_ONCE, get_length=lambda passage: len(docs[passage])
        )
        for passage, doc in zip(batch, nlp.pipe(docs.pop(p) for p in batch), strict=True)
    }
    return srsly.msgpack_dumps([list(readings[p]) for p in passages if p in readings])


def _words_alone(doc: Doc, reader: Language) -> Doc:
    """Without whitespace and markup. No entity may run on from a heading or a paragraph."""
    segments = default_segmenter()([doc])
    layout = segments.layout
    starts = [doc[token].idx for token in layout.tokens.tolist()]
    ends = [doc[end - 1].idx + len(doc[end - 1]) for end in layout.ends.tolist()]
    text, opening = doc.text, set(segments.windows[:, 0].tolist())
    before = [text[end:start] for end, start in zip([0, *ends], starts, strict=False)]
    return Doc(
        reader.vocab,
        words=layout.texts(),
        spaces=[bool(gap) for gap in [*before, ""][1:]],
        sent_starts=[
            word == 0 or (word in opening and "\n" in gap) or None
            for word, gap in enumerate(before)
        ],
        user_data={"starts": starts, "ends": ends},
    )


def _reading(passage: TextPassage, doc: Doc) -> Reading:
    starts, ends = doc.user_data["starts"], doc.user_data["ends"]
    layers = doc._.trf_data.all_hidden_layer_states
    pieces = np.mean([layer.dataXd for layer in layers[len(layers) // 2 :]], axis=0)
    counts = layers[0].lengths
    states = np.add.reduceat(pieces, counts.cumsum() - counts) / counts[:, None]
    return Reading(
        *passage,
        entities=[(starts[e.start], ends[e.end - 1], e.label_) for e in doc.ents],
        starts=np.array(starts, np.int32),
        states=states.astype(np.float16),
    )
