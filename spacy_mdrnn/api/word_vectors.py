"""`vectors`."""

from pathlib import Path

from ..files.paths import path_of
from ..training.vectors.load import Format
from ..training.vectors.run import make_vectors
from ..training.vectors.train import Method, Settings
from .arguments import Count, FilePath, Natural, Share, Texts, choice, command
from .results import Written


@command
def vectors(
    input: Texts,
    output: FilePath,
    *,
    method: Method | str = Method.SKIP_GRAM,
    lang: str = "en",
    config: FilePath | None = None,
    width: Count = 300,
    window: Count = 5,
    epochs: Count = 5,
    min_count: Count = 5,
    subsample: Share = 1e-4,
    negatives: Count = 10,
    workers: Count = 1,
    seed: Natural = 0,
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
    settings = Settings(
        method=choice(Method, method, "method"),
        subsample=subsample,
        seed=seed,
        **counts,
    )
    chosen = choice(Format, format, "format") if format else None
    output = Path(output)
    summary = make_vectors(input, output, settings, chosen, lang, path_of(config), encoding)
    return Written(path=output, summary=summary)
