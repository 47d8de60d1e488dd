"""Opening other pipelines: one to run, a base to start from, and their licences."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy, deepcopy
from functools import partial
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.util import get_package_path, is_package, load_meta
from thinc.api import Model

from ..errors import InputError
from ..files.input_file import InputFile
from ..files.jobs import files_checksum
from ..model.shim import get_shim, has_network
from ..model.warm_start import Base
from .host import Host, ListenedTo


def load_pipeline(name: str | Path, gpu_id: int = -1) -> Language:
    """A negative `gpu_id` leaves the device as it is, which is at first the CPU."""
    try:
        if gpu_id >= 0:
            spacy.require_gpu(gpu_id)
        return spacy.load(name)
    except ValueError as error:  # spaCy's, for a config or a file that it cannot use
        raise InputError(f"{name}: {error}") from error


def pipeline_folder(option: str, name: str | Path) -> Path:
    """Gives the folder of that name, or that of the installed package."""
    if is_package(str(name)):
        return get_package_path(str(name))
    if not Path(name).exists():
        raise InputError(f"{option} {name}: is no folder and no installed pipeline.")
    if not Path(name, "meta.json").is_file():
        raise InputError(f"{option} {name}: is no spaCy pipeline, as it has no meta.json.")
    return Path(name)


def pipeline_checksum(name: str | Path) -> str:
    """Gives a checksum of the pipeline's own files. A user may keep others in its folder."""
    if str(name).startswith("blank:"):
        return str(name)
    folder = pipeline_folder("The pipeline", name)
    meta = load_meta(folder / "meta.json")
    if not (folder / "config.cfg").exists():
        folder /= "{lang}_{name}-{version}".format(**meta)  # inside its package
    parts = [
        folder / part for part in ("config.cfg", "tokenizer", "vocab", *meta["components"])
    ]
    files = (file for part in parts for file in (part, *sorted(part.rglob("*"))))
    return files_checksum(InputFile(file) for file in files if file.is_file())


def with_own_settings(nlp: Language) -> Language:
    """Gives a copy that shares the weights, and whose components' settings may be changed."""
    twin = copy(nlp)
    twin._components, twin._pipe_configs = [], deepcopy(nlp._pipe_configs)
    for name, shared in nlp.components:
        pipe: Any = shared
        if hasattr(pipe, "host") or "spans_key" in getattr(pipe, "cfg", ()):
            pipe = copy(pipe)
            pipe.cfg = dict(pipe.cfg)
        if hasattr(pipe, "host"):
            pipe.host = Host(twin)
            for _, earlier in twin._components:
                if isinstance(earlier, ListenedTo):
                    earlier.find_listeners(pipe)
        twin._components.append((name, pipe))
    return twin


def our_components(nlp: Language) -> dict[str, Any]:
    """Gives the enabled `mention_detector`s and `span_proposer`s, by name."""
    return {
        name: pipe
        for name, pipe in nlp.pipeline
        if has_network(getattr(pipe, "model", None))
    }


def open_base(name: str, learn_rate_factor: float, pipe: Any, nlp: Language | None) -> Base:
    """Load a base, and name it in the meta of `nlp`, which takes on its licence."""
    if not 0 <= learn_rate_factor <= 1:
        raise InputError(f"base_learn_rate must be from 0 to 1, not {learn_rate_factor}.")
    pipeline_folder("The base", name)
    source = spacy.load(name)
    if source.vocab.lang != pipe.vocab.lang:
        raise InputError(
            f"The base {name} is for the language {source.vocab.lang!r}, and this pipeline "
            f"is for {pipe.vocab.lang!r}. `spacy-mdrnn pretrain` makes a base for any language."
        )
    if not (ours := list(our_components(source).values())):
        raise InputError(
            f"The base {name} has no mention_detector and no span_proposer. To take only "
            "its word vectors, name it as --paths.vectors."
        )
    chosen = next((other for other in ours if type(other) is type(pipe)), ours[0])
    base = Base(name=name, shim=get_shim(chosen.model), learn_rate_factor=learn_rate_factor)
    model: Model = pipe.model
    base.check(get_shim(model).architecture, has_tok2vec=bool(model.has_ref("tok2vec")))
    if nlp is not None:
        nlp.meta["base"] = {
            "name": "{lang}_{name}".format(**source.meta),
            "version": source.meta["version"],
            "license": licence_of(source.meta),
        }
        inherit_licence(nlp, source.meta)
    return base


def licence_of(meta: dict[str, Any]) -> str:
    return meta.get("license") or meta.get("base", {}).get("license") or ""


def inherit_licence(nlp: Language, source_meta: dict[str, Any]) -> None:
    """`spacy package` reads `meta["license"]`. A licence that it has already stays."""
    both = f"{nlp.meta['license']} AND {licence_of(source_meta)}".split(" AND ")
    nlp.meta["license"] = " AND ".join(dict.fromkeys(filter(None, both)))


def build_licence_callback(sources: dict[str, str]) -> Callable[[Language], Language]:
    """Gives a callback that passes on the sources' licences.

    It is for `[initialize.after_init]`, as spaCy does not initialise a sourced component.
    """
    return partial(_inherit_licences, sources=sources)


def _inherit_licences(nlp: Language, *, sources: dict[str, str]) -> Language:
    for name in sources.values():
        inherit_licence(nlp, load_meta(pipeline_folder("The source", name) / "meta.json"))
    return nlp


@contextmanager
def saved_pipeline(pipeline: str | Path | Language) -> Iterator[str]:
    """Gives a name that `spacy.load` takes, for as long as the block lasts."""
    if not isinstance(pipeline, Language):
        yield str(pipeline)
        return
    with tempfile.TemporaryDirectory() as scratch:
        pipeline.to_disk(scratch)
        yield scratch
