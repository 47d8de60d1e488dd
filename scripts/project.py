"""The steps of project.yml that are no single command of spaCy's or ours."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import spacy
from spacy.cli.package import package as write_package
from spacy.tokens import Doc
from thinc.api import Config

from scripts.corpora import CORPORA, Layout, find_splits
from scripts.download import DOWNLOADS, GITHUB, download
from scripts.variables import Variable
from spacy_mdrnn import api
from spacy_mdrnn.annotations.gold import GOLD_KEY, layer_name
from spacy_mdrnn.cli import make_app, run
from spacy_mdrnn.corpus.loader import GoldLoader
from spacy_mdrnn.corpus.source import ReadOptions
from spacy_mdrnn.corpus.writing import write_corpus
from spacy_mdrnn.defaults import COMPONENTS, shipped_configs
from spacy_mdrnn.errors import InputError
from spacy_mdrnn.files.writing import atomic_write
from spacy_mdrnn.text.tokenizer import blank
from spacy_mdrnn.training.plan import set_steps
from spacy_mdrnn.training.vectors.train import Method

_AUTO = "auto"
_SAMPLE_STEPS = 1200
_PIP = [sys.executable, "-m", "pip", "--quiet"]
_OFFLINE = ["--no-index", "--no-deps", "--no-build-isolation"]


def convert(
    corpus: str,
    data: Path,
    output: Path,
    *,
    lang: str = _AUTO,
    encoding: str = "utf-8",
    steps: str = _AUTO,
    host: str = GITHUB,
    heads: Variable = Variable.FALSE,
) -> None:
    """Write a corpus's three splits, and the configs with its language filled in."""
    if not re.fullmatch(r"\w[\w.-]*", corpus):
        raise InputError(
            f"--vars.corpus takes a name, not {corpus!r}. Give the folder as --vars.data."
        )
    if not data.is_dir():
        raise InputError(f"{data}: no such data folder.")
    if steps != _AUTO and not (steps.isdecimal() and int(steps)):
        raise InputError(f"--vars.steps takes a positive number or 'auto', not {steps!r}.")
    layout = CORPORA.get(corpus, Layout(corpus))
    if (name := _downloaded_as(layout)) and not (data / layout.folder).exists():
        print(f"Downloading {name} into {data}")
        download(name, data, host)
    lang = _language(corpus, lang)
    if steps == _AUTO and corpus == "sample":
        steps = str(_SAMPLE_STEPS)

    for name, (source, ids) in find_splits(corpus, data, heads=bool(heads)).items():
        target = output / f"{name}.spacy"
        if source.suffix == ".spacy" and not heads:
            with atomic_write(target) as partial:
                shutil.copyfile(source, partial)
            continue
        loader = GoldLoader(
            data=source,
            make_nlp=lambda: blank(lang),
            options=ReadOptions(format=layout.format, encoding=encoding),
            labels=layout.label_rules(),
            ids=ids,
            heads=bool(heads),
            pretokenized=layout.pretokenized,
        )
        notes = write_corpus(loader, target)
        print(*loader.summary(), *notes, sep="\n")
    for path in shipped_configs().values():
        config = Config().from_disk(path, interpolate=False)
        config["nlp"]["lang"] = lang
        if steps != _AUTO and "training" in config:
            set_steps(config, int(steps))
        with atomic_write(output / path.name) as partial:
            config.to_disk(partial, interpolate=False)


def vectors(
    corpus: str,
    text: Path,
    output: Path,
    *,
    lang: str = _AUTO,
    encoding: str = "utf-8",
    method: Method = Method.SKIP_GRAM,
) -> None:
    """Train or load word vectors, in the corpus's language."""
    lang = _language(corpus, lang)
    print(api.vectors(text, output, method=method, lang=lang, encoding=encoding))


def extend(
    source: str,
    corpus: Path,
    output: Path,
    *,
    covers: str = "",
    steps: str = _AUTO,
    gpu_id: int = -1,
) -> None:
    """Go on training a pipeline on a converted corpus."""
    length = None if steps == _AUTO else int(steps)
    train, dev = corpus / "train.spacy", corpus / "dev.spacy"
    print(
        api.extend(source, train, dev, output, covers=covers, steps=length, gpu_id=gpu_id)
    )


def distill(
    teacher: str,
    text: Path,
    corpus: Path,
    output: Path,
    *,
    words: int | None = None,
    vectors: str = "null",
    base: str = "null",
    encoding: str = "utf-8",
    jobs: int = 1,
    bfloat16: Variable = Variable.FALSE,
    gpu_id: int = -1,
) -> None:
    """Train both components on a converted corpus, and on text that the teacher labels."""
    for name in COMPONENTS:
        student = api.distill(
            teacher,
            text,
            corpus / "train.spacy",
            corpus / "dev.spacy",
            output,
            config=str(corpus / f"{name}.cfg"),
            test=[corpus / "test.spacy"],
            words=words,
            base="none" if base in ("null", "None") else base,
            vectors=None if vectors in ("null", "None") else vectors,
            encoding=encoding,
            n_process=jobs,
            bfloat16=bool(bfloat16),
            gpu_id=gpu_id,
        )
        print(student)


def _downloaded_as(layout: Layout) -> str | None:
    return next((name for name in DOWNLOADS if CORPORA[name].folder == layout.folder), None)


def _language(corpus: str, lang: str) -> str:
    if lang != _AUTO:
        return lang
    return CORPORA[corpus].lang if corpus in CORPORA else "en"


def package(model: Path, output: Path, name: str, version: str) -> None:
    """Build a pipeline's wheel. `spacy package --build wheel` would need an index."""
    with tempfile.TemporaryDirectory() as scratch:
        write_package(model, Path(scratch), name=name, version=version, create_sdist=False)
        [source] = Path(scratch).iterdir()
        subprocess.run([*_PIP, "wheel", *_OFFLINE, "-w", output, source], check=True)
    print(f"Built the wheel. To use it: pip install {_newest_wheel(output)}")


def show(packages: Path, text: str) -> None:
    """Install the newest wheel in a scratch folder, load it by name, and run it."""
    wheel = _newest_wheel(packages)
    name = wheel.name.partition("-")[0]
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([*_PIP, "install", *_OFFLINE, "-t", scratch, wheel], check=True)
        sys.path.insert(0, scratch)
        doc = spacy.load(name)(text)
    print(f"spacy.load({name!r})({text!r})", *_outline(doc), sep="\n")


def _newest_wheel(folder: Path) -> Path:
    wheels = list(folder.glob("*.whl"))
    if not wheels:
        raise InputError(f"{folder}: holds no wheel. Run the package step first.")
    return max(wheels, key=lambda wheel: wheel.stat().st_mtime)


def _outline(doc: Doc) -> list[str]:
    """The entities, then each span indented under those that hold it."""
    lines = []
    for key in (None, GOLD_KEY):
        spans = doc.ents if key is None else doc.spans[key]
        lines += ["", layer_name(key)]
        for span in spans:
            indent = "  " * sum(s.start <= span.start and span.end <= s.end for s in spans)
            lines.append(f"{indent}{span.text}  {span.label_} {span._.mention_score:.2f}")
    return lines


if __name__ == "__main__":
    steps: list[Any] = [convert, vectors, extend, distill, package, show]
    help = "These are steps of the spaCy project. Run them with `spacy project run`."
    run(make_app(help, steps), "python -m scripts.project")
