"""Putting one of our pipelines in the place of spaCy's `ner`."""

from pathlib import Path

import spacy
from spacy.language import Language

from ..errors import InputError
from ..text.tokenizer import MarkupTokenizer, read_markup_too
from .host import Host
from .serialization import SerializablePipe


def replace_ner(nlp: Language, source: str | Path = "en_mg_web") -> Language:
    """Put the components of `source` where `ner` is, or else at the end. Gives `nlp` itself.

    Its tokenizer keeps its rules, and learns to make each piece of markup a token.
    """
    ours = spacy.load(source)
    if ours.lang != nlp.lang:
        raise InputError(
            f"{source} is for the language {ours.lang!r}, and the pipeline for {nlp.lang!r}."
        )
    if taken := [name for name in ours.pipe_names if name in nlp.component_names]:
        raise InputError(f"The pipeline has a component named {taken[0]!r} already.")
    if not ours.vocab.vectors.size:
        # The components carry their own vectors, so spaCy's warning W113 does not apply.
        ours.vocab.vectors = nlp.vocab.vectors
    before = "ner" if "ner" in nlp.component_names else None
    for name in ours.pipe_names:
        pipe = nlp.add_pipe(name, source=ours, before=before)
        if isinstance(pipe, SerializablePipe):
            pipe.host = Host(nlp)
    if before:
        nlp.remove_pipe(before)
    if isinstance(ours.tokenizer, MarkupTokenizer):
        read_markup_too(nlp)
    return nlp
