"""`vectors`."""

import codecs
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from pathlib import Path

from spacy.language import Language
from spacy.util import load_config

from ..errors import InputError
from ..files.finding import find_files
from ..files.input_file import InputFile
from ..files.writing import folder_written_whole
from ..pipeline.tokenizer import blank
from ..spans.sentences import find_sentences
from ..vectors.load import Format, detect_format, load
from ..vectors.table import require_gensim
from ..vectors.train import Method, Settings, train
from . import inputs
from .inputs import FilePath, Texts
from .results import Written


def vectors(
    input: Texts,
    output: FilePath,
    *,
    method: Method | str = Method.SKIP_GRAM,
    lang: str = "en",
    config: FilePath | None = None,
    width: int = 300,
    window: int = 5,
    epochs: int = 5,
    min_count: int = 5,
    subsample: float = 1e-4,
    negatives: int = 10,
    workers: int = 1,
    seed: int = 0,
    format: Format | str | None = None,
    encoding: str = "utf-8",
) -> Written:
    """Train word vectors on plain text, or load them from another tool's file.

    input: Text to train on, or a file of word2vec, GloVe, fastText or floret.
    output: The folder to write, for `--paths.vectors`.
    method: "skip-gram", "cbow" or "c-concat".
    lang: The language of the text, such as "nl".
    config: A config whose language and tokenizer are used.
    width: The numbers in each vector.
    window: The words of context on each side.
    epochs: The passes over the text.
    min_count: A word that occurs less often gets no vector.
    subsample: A word that is more frequent than this share is partly skipped.
    negatives: The negative samples for each word.
    workers: Threads. Only one gives the same vectors each time.
    seed: Of the random numbers.
    format: Of the input. None recognises it from the content.
    encoding: Of the input's files, such as "latin-1".
    """
    counts = {"width": width, "window": window, "epochs": epochs, "min_count": min_count}
    counts |= {"negatives": negatives, "workers": workers}
    inputs.check_least(1, **counts)
    inputs.check_least(0, subsample=subsample, seed=seed)
    settings = Settings(
        method=inputs.choice(Method, method, "method"),
        subsample=subsample,
        seed=seed,
        **counts,
    )
    new_pipeline = partial(_pipeline, lang, inputs.path_of(config))
    chosen = inputs.choice(Format, format, "format") if format else None
    with _as_text_file(input) as path:
        return _write(path, Path(output), settings, new_pipeline, chosen, encoding)


@contextmanager
def _as_text_file(texts: Texts) -> Iterator[Path]:
    with inputs.saved_texts(texts) as path:
        if not inputs.is_path(texts):
            records = map(json.loads, path.read_bytes().splitlines())
            text = "\n\n".join(record["text"] for record in records)
            (path := path.with_suffix(".txt")).write_text(text, "utf-8", "replace")
        yield path


def _write(
    input: Path,
    output: Path,
    settings: Settings,
    new_pipeline: Callable[[], Language],
    format: Format | None,
    encoding: str,
) -> Written:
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

    nlp = new_pipeline()
    if stored:
        table = load(stored[0], formats[stored[0]])
        origin = f"Loaded {formats[stored[0]].value} vectors"
    else:
        # A pipeline of its own, whose vocabulary fills up with every word of the text.
        sentences = _sentences(files, new_pipeline())
        table = train(sentences, settings, source=str(input))
        origin = f"Trained {settings.method.value} vectors"
    table.put_into(nlp, output.resolve().name)
    with folder_written_whole(output) as folder:
        nlp.to_disk(folder)
    summary = [
        f"{origin}: {len(table.words):,} words, {table.rows.shape[1]} dimensions",
        f"Wrote {output}. Train with --paths.vectors {output}",
    ]
    return Written(path=output, summary=summary)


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
