"""What `bootstrap` starts from: patterns, a list of terms, or any pipeline."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from ..components.loading import load_pipeline
from ..errors import InputError
from ..files.input_file import InputFile
from ..files.terms import read_patterns
from ..spans.outputs import output_layers, scored_spans
from ..spans.overlap import outermost

Match = tuple[int, int, str]  # by character, with its label
_ACRONYM_LETTERS = 5


def _ruler_pipeline(path: Path, lang: str, label: str | None, encoding: str) -> Language:
    """With spaCy's own tokenizer, for which users have written their token patterns."""
    nlp = spacy.blank(lang)
    ruler: Any = nlp.add_pipe("entity_ruler", config={"validate": True})
    for entry in read_patterns(InputFile(path, encoding=encoding), label):
        pattern = entry.pattern
        # A term matches in any letter case, but "WHO" must not match "who".
        if entry.is_term and isinstance(pattern, str):
            is_acronym = pattern.isupper() and len(pattern) <= _ACRONYM_LETTERS
            if not is_acronym:
                pattern = [{"LOWER": token.lower_} for token in nlp.make_doc(pattern)]
        try:
            ruler.add_patterns([{"label": entry.label, "pattern": pattern}])
        except ValueError as error:
            raise InputError(f"{entry.place}: {str(error).strip()}") from None
    return nlp


def find_matches(source: Language, texts: Iterable[str]) -> Iterator[list[Match]]:
    """For each text, the source's entities, or else its outermost spans."""
    layers = output_layers(source)
    key = None if None in layers else layers[0]
    try:
        for doc in source.pipe(texts, batch_size=32):
            spans = outermost(span for span, *_ in scored_spans(doc, key))
            yield [(span.start_char, span.end_char, span.label_) for span in spans]
    except ValueError as error:
        if "[E155]" not in str(error):
            raise
        raise InputError(
            "A pattern needs lemmas, tags or a parse. Add the patterns to a pipeline that "
            "has those, save it, and name that as the source."
        ) from None


def open_source(
    source: str | Path | Language, lang: str, label: str | None, encoding: str
) -> tuple[Language, str]:
    """A pipeline that matches, and the source's name."""
    if not isinstance(source, Language):
        if Path(source).is_file():
            return _ruler_pipeline(Path(source), lang, label, encoding), Path(source).name
        source = load_pipeline(source)
    return source, "{lang}_{name}".format(**source.meta)
