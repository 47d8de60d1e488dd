"""The command `spacy-mdrnn vectors`."""

import codecs
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Annotated

from spacy.language import Language
from spacy.util import load_config
from typer import Argument, Option

from ..errors import InputError
from ..files.finding import find_files
from ..files.input_file import InputFile
from ..files.writing import folder_written_whole
from ..pipeline.tokenizer import blank
from ..spans.sentences import find_sentences
from ..vectors.load import Format, detect_format, load
from ..vectors.table import require_gensim
from ..vectors.train import Method, Settings, train


def vectors(
    input: Annotated[
        Path,
        Argument(
            help="Text to train on: a file or a folder, plain, .gz or zip. Or a word2vec, GloVe, "
            "fastText or floret file to load."
        ),
    ],
    output: Annotated[Path, Argument(help="The folder to write, for --paths.vectors.")],
    method: Annotated[Method, Option(help="How to train.")] = Method.SKIP_GRAM,
    lang: Annotated[str, Option(help="The language whose tokenizer is used.")] = "en",
    config: Annotated[
        Path | None, Option(help="Take the language and the tokenizer from this config.")
    ] = None,
    width: Annotated[int, Option(min=1, help="Dimensions of a vector.")] = 300,
    window: Annotated[int, Option(min=1, help="Words of context on each side.")] = 5,
    epochs: Annotated[int, Option(min=1, help="Passes over the text.")] = 5,
    min_count: Annotated[int, Option(min=1, help="Rarer words get no vector.")] = 5,
    subsample: Annotated[
        float, Option(min=0, help="Words more frequent than this are partly skipped.")
    ] = 1e-4,
    negatives: Annotated[int, Option(min=1, help="Negative samples for each word.")] = 10,
    workers: Annotated[
        int, Option(min=1, help="Threads. Only one gives the same vectors each time.")
    ] = 1,
    seed: Annotated[int, Option(min=0, help="Of the random numbers.")] = 0,
    format: Annotated[
        Format | None, Option(help="The input's format, if not the one recognised.")
    ] = None,
    encoding: Annotated[str, Option(help="The encoding of the input.")] = "utf-8",
) -> None:
    """Train word vectors on plain text, or load them from another tool's file."""
    require_gensim()
    try:
        codecs.lookup(encoding)
    except LookupError:
        raise InputError(f"--encoding {encoding}: no such encoding.") from None
    if output.exists() and (output.is_file() or any(output.iterdir())):
        raise InputError(
            f"{output}: exists already, and models may depend on what it holds. Remove it, "
            "or name another folder."
        )
    files = find_files(input, encoding)
    formats = {file: format or detect_format(file) for file in files}
    stored = [file for file in files if formats[file] != Format.TEXT]
    if stored and len(files) > 1:
        raise InputError(
            f"{stored[0]}: holds vectors, not text. Name this file alone, outside any zip."
        )

    nlp = _pipeline(lang, config)
    if stored:
        table = load(stored[0], formats[stored[0]])
        origin = f"Loaded {formats[stored[0]].value} vectors"
    else:
        settings = Settings(
            method=method,
            width=width,
            window=window,
            epochs=epochs,
            min_count=min_count,
            subsample=subsample,
            negatives=negatives,
            workers=workers,
            seed=seed,
        )
        # A pipeline of its own, whose vocabulary fills up with every word of the text.
        sentences = _sentences(files, _pipeline(lang, config))
        table = train(sentences, settings, source=str(input))
        origin = f"Trained {method.value} vectors"
    table.put_into(nlp, output.resolve().name)
    with folder_written_whole(output) as partial:
        nlp.to_disk(partial)
    print(f"{origin}: {len(table.words):,} words, {table.rows.shape[1]} dimensions")
    print(f"Wrote {output}. Train with --paths.vectors {output}")


def _pipeline(lang: str, config: Path | None) -> Language:
    if config is None:
        return blank(lang)
    section = load_config(config, interpolate=True).get("nlp", {})
    if not section.get("lang") or not section.get("tokenizer"):
        raise InputError(f"{config}: its [nlp] section must have a lang and a tokenizer.")
    return blank(section["lang"], section["tokenizer"])


def _sentences(files: list[InputFile], nlp: Language) -> Iterator[list[str]]:
    for file in files:
        for block in file.blocks():
            doc = nlp.tokenizer(block)
            indices, bounds = find_sentences(doc)
            words = [doc[index].text for index in indices.tolist()]
            yield from (words[start:end] for start, end in pairwise(bounds))
