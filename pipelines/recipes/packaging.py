"""From a pretrained base to one of the packages in pipelines/."""

import shutil
import tempfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
import spacy
import srsly
from safetensors import safe_open
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import load_meta
from thinc.api import Config

from spacy_mdrnn import api
from spacy_mdrnn.defaults import LINKER
from spacy_mdrnn.files.jobs import output_job
from spacy_mdrnn.files.writing import atomic_folder
from spacy_mdrnn.model.saving import CARRIED
from spacy_mdrnn.training.plan import Start
from spacy_mdrnn.training.run import BEST, LAST, Run

PIPELINES = Path(__file__).parent.parent
META = {
    "version": "0.1.2",
    "spacy_version": ">=3.8.2,<3.9.0",
    "requirements": ["spacy-mdrnn>=0.1.2"],
}
VECTORS_SOURCE = {
    "name": "The word vectors of en_core_web_lg",
    "author": "Explosion",
    "license": "CC0",
}
_STEPS, _WARM_UP_STEPS, _LEARN_RATE, _DROPOUT = 600, 50, 0.001, 0.1
_BASE_SHARE = 0.3  # of that rate, for the embedding and the encoder


def train_on_gold(config: Config, train: Path, dev: Path, base: Path, output: Path) -> None:
    """The base has learned the task from its teacher, so the gold only corrects it."""
    config["paths"].update(base=str(base))
    config["training"].update(max_steps=_STEPS, eval_frequency=_STEPS)
    rate = config["training"]["optimizer"]["learn_rate"]
    rate.update(initial_rate=_LEARN_RATE, warmup_steps=_WARM_UP_STEPS)
    model = config["components"]["span_proposer"]["model"]
    model["embed"]["dropout"] = model["encode"]["dropout"] = _DROPOUT
    config["initialize"]["tokenizer"]["learn"] = False
    config["initialize"]["components"]["span_proposer"]["base_learn_rate"] = _BASE_SHARE
    corpora = {"train": str(train.resolve()), "dev": str(dev.resolve())}
    with output_job(output, [train, dev, base], [], [LAST, BEST], restart=False) as job:
        if Run(config=config, corpora=corpora).train_for(
            job, Start(lang="en", base=str(base))
        ):
            job.publish()


def add_trained(nlp: Language, trained: Language, **settings: Any) -> None:
    """The span_proposer alone, without the paths and the strings of its training."""
    config = {**trained.get_pipe_config("span_proposer"), **settings}
    pipe: Any = nlp.add_pipe(config.pop("factory"), config=config)
    assert trained.path is not None
    pipe.from_disk(trained.path / "span_proposer")


def folder_of(name: str) -> Path:
    """Where the pipeline lies inside its package."""
    return PIPELINES / name / name / f"{name}-{META['version']}"


def write_package(nlp: Language, meta: dict[str, Any], base: Path, teacher: str) -> None:
    pretrained = load_meta(base / "meta.json")["pretrained"]
    nlp.meta.update(META | meta, pretrained=pretrained | {"teacher": teacher})
    folder = folder_of(f"en_{meta['name']}")
    with atomic_folder(folder) as partial:
        nlp.to_disk(partial)
        _halve(partial / "span_proposer" / "model.safetensors")
    shutil.copyfile(folder / "meta.json", folder.with_name("meta.json"))
    print(f"Wrote {folder}")


def add_linker(
    name: str, train: list[Doc], dev: list[Doc], output: Path, steps: int
) -> None:
    """Train a linker on a written package's own weights, which stay as they are."""
    folder = folder_of(name)
    nlp = spacy.load(folder)
    if LINKER in nlp.pipe_names:
        nlp.remove_pipe(LINKER)
    with atomic_folder(output / "source") as partial:
        nlp.to_disk(partial)
    trained = api.train(
        train,
        output / "trained",
        dev=dev,
        component=LINKER,
        base=output / "source",
        steps=steps,
    )
    print(*trained.summary, sep="\n")
    linker: Any = nlp.add_pipe(LINKER)
    linker.from_disk(output / "trained" / BEST / LINKER)
    with tempfile.TemporaryDirectory() as scratch:
        nlp.to_disk(scratch)
        shutil.copytree(Path(scratch, LINKER), folder / LINKER, dirs_exist_ok=True)
        for file in ("config.cfg", "meta.json"):
            shutil.copyfile(Path(scratch, file), folder / file)
    shutil.copyfile(folder / "meta.json", folder.with_name("meta.json"))


def _halve(path: Path) -> None:
    """Store the weights in float16. Loading makes them float32 again."""
    with safe_open(path, "np") as file:
        metadata = file.metadata()
    halved = {
        name: array if name.startswith(CARRIED) else array.astype(np.float16)
        for name, array in safetensors.numpy.load(path.read_bytes()).items()
    }
    path.write_bytes(safetensors.numpy.save(halved, metadata))
    description = srsly.read_json(path.with_name("model.json"))
    description["checksums"][path.name] = zlib.crc32(path.read_bytes())
    path.with_name("model.json").write_text(srsly.json_dumps(description), "utf-8")
