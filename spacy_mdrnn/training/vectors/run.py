"""The whole of `vectors`: training on text, or loading another tool's file."""

import codecs
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import load_config

from ...errors import InputError
from ...files.finding import find_files
from ...files.input_file import InputFile
from ...files.paths import name_of, path_of
from ...files.writing import atomic_folder
from ...predict.inputs import Record, find_inputs, read_records
from ...text.segmenter.segments import plain_segmenter
from ...text.tokenizer import blank
from .load import Format, detect_format, load
from .table import require_gensim
from .train import Settings, train


def make_vectors(
    input: Any,
    output: Path,
    settings: Settings,
    chosen: Format | None,
    lang: str,
    config: Path | None,
    encoding: str,
) -> list[str]:
    """Write a pipeline that holds the vectors, and give the lines of a summary."""
    new_pipeline = partial(_pipeline, lang, config)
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
    files = _files(input, encoding)
    formats = {file: chosen or detect_format(file) for file in files}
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
        table = train(sentences, settings, source=name_of(input, "The text"))
        origin = f"Trained {settings.method.value} vectors"
    table.put_into(nlp, output.resolve().name)
    with atomic_folder(output) as folder:
        nlp.to_disk(folder)
    summary = [
        f"{origin}: {len(table.words):,} words, {table.rows.shape[1]} dimensions",
        f"Wrote {output}. Train with --paths.vectors {output}",
    ]
    return summary


def _files(texts: Any, encoding: str) -> list[InputFile]:
    if path := path_of(texts):
        return find_files(path, encoding)
    records = read_records(find_inputs(texts, encoding, []), "text")
    text = "\n\n".join(r.document.text for r in records if isinstance(r, Record))
    return [InputFile(Path("texts.txt"), content=text.encode(errors="replace"))]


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
            layout, breaks = plain_segmenter().read([doc])
            words = layout.texts()
            bounds = [0, *(break_.word for break_ in breaks), len(words)]
            yield from (words[start:end] for start, end in pairwise(bounds) if start < end)
