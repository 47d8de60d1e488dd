"""`vectors`."""

import codecs
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path

from spacy.language import Language
from spacy.util import load_config

from ..errors import InputError
from ..files.finding import find_files
from ..files.input_file import InputFile
from ..files.writing import atomic_folder
from ..predict.inputs import Record, find_inputs, read_records
from ..text.segmenter.segments import plain_segmenter
from ..text.tokenizer import blank
from ..training.vectors.load import Format, detect_format, load
from ..training.vectors.table import require_gensim
from ..training.vectors.train import Method, Settings, train
from .arguments import FilePath, Texts, check_least, choice, command, name_of, path_of
from .results import Written


@command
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

    input: The input is text to train on, or a file of word2vec, GloVe, fastText or floret.
    output: The output is a new folder, for `--paths.vectors`.
    method: Train in this way.
    config: Take the language and the tokenizer from this config.
    width: Give each vector so many numbers.
    window: Look at so many words on each side.
    epochs: Pass over the text so many times.
    min_count: Give no vector to a word that occurs less often.
    subsample: Partly skip the words that are more frequent than this share.
    negatives: Draw so many negative samples for each word.
    workers: Train in so many threads. Only one gives the same vectors each time.
    format: Read the input in this format. By default it is recognised from the content.
    """
    counts = {"width": width, "window": window, "epochs": epochs, "min_count": min_count}
    counts |= {"negatives": negatives, "workers": workers}
    check_least(1, **counts)
    check_least(0, subsample=subsample, seed=seed)
    settings = Settings(
        method=choice(Method, method, "method"),
        subsample=subsample,
        seed=seed,
        **counts,
    )
    new_pipeline = partial(_pipeline, lang, path_of(config))
    chosen = choice(Format, format, "format") if format else None
    output = Path(output)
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
    return Written(path=output, summary=summary)


def _files(texts: Texts, encoding: str) -> list[InputFile]:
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
