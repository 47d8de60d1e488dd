"""`pretrain`."""

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from spacy.util import load_config

from ..files.guard import guarded
from ..models.recipe import require_torch
from ..training.configs import COMPONENTS, check_pipeline_exists, shipped_configs
from . import inputs
from .inputs import FilePath, Gold, Pipeline, Texts
from .results import Trained


def pretrain(
    text: Texts,
    output: FilePath,
    *,
    teacher: Pipeline,
    lang: str = "en",
    vectors: FilePath | None = None,
    words: int | None = None,
    epochs: int = 6,
    hidden_width: int = 160,
    depth: int = 2,
    held_out: Gold | Iterable[Gold] | None = None,
    license: str = "",
    seed: int = 0,
    encoding: str = "utf-8",
    text_key: str = "text",
    n_process: int = 1,
    bfloat16: bool = False,
    gpu_id: int = -1,
) -> Trained:
    """Make a base: a fast network that imitates a transformer on plain text.

    text: Plain text: a path that `predict` reads, or a list of strings, Docs or records.
    output: The folder for the base, and for the teacher's output, which is kept.
    teacher: A Hugging Face encoder, or a pipeline from one of the `_trf` configs.
    lang: The language of the text, such as "nl".
    vectors: A pipeline with word vectors, which the base will carry.
    words: The size of a random sample of the text. None takes it all.
    epochs: How often the student sees each word.
    hidden_width: The units of each of the student's LSTMs.
    depth: The number of its LSTM layers.
    held_out: Dev or test gold, whose documents are left out of the text.
    license: The base's licence, for its meta.json.
    seed: Of the random numbers.
    encoding: Of the input's files, such as "latin-1".
    text_key: The key or column that holds a record's text.
    n_process: The processes that run the teacher.
    bfloat16: Compute in that type, which is faster on a processor that has it.
    gpu_id: The GPU to use, or -1 for the CPU.
    """
    require_torch("pretrain")
    from ..pretraining.run import BASE, LESSONS, Pretraining

    inputs.check_least(
        1,
        words=words,
        epochs=epochs,
        hidden_width=hidden_width,
        depth=depth,
        n_process=n_process,
    )
    check_pipeline_exists("--vectors", vectors)
    output, kept_out = Path(output), inputs.several_corpora(held_out)
    given = map(inputs.path_of, (text, teacher, vectors, *kept_out))
    with ExitStack() as stack:
        stack.enter_context(
            guarded(inputs=given, folders=[output / BASE, output / LESSONS])
        )
        base = Pretraining(
            text=stack.enter_context(inputs.saved_texts(text, text_key)),
            output=output,
            teacher=stack.enter_context(inputs.saved_pipeline(teacher)),
            configs={name: load_config(shipped_configs()[name]) for name in COMPONENTS},
            lang=lang,
            vectors=None if vectors is None else str(vectors),
            words=words,
            epochs=epochs,
            hidden_width=hidden_width,
            depth=depth,
            held_out=[
                stack.enter_context(inputs.converted_gold(d, lang)) for d in kept_out
            ],
            license=license,
            seed=seed,
            encoding=encoding,
            text_key=text_key,
            processes=n_process,
            bfloat16=bfloat16,
            gpu_id=gpu_id,
            report=lambda line: inputs.say([line]),
        ).run()
    return Trained(path=base, summary=[f"Wrote {base}"])
