"""The steps of the workflow `literary` that keep en_mg_literary under 10 MB."""

import re
import shutil
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
import spacy
from safetensors import safe_open
from spacy.strings import get_string_id
from spacy.vectors import Vectors

from spacy_mdrnn.cli.app import new_app, run
from spacy_mdrnn.corpus.source import Source
from spacy_mdrnn.files.finding import list_files
from spacy_mdrnn.files.writing import folder_written_whole
from spacy_mdrnn.models.saving import CARRIED
from spacy_mdrnn.pipeline.tokenizer import blank

app = new_app(__doc__)

ROWS, WIDTH = 19_000, 96  # in float16, 3.6 MB
GENERAL_WORDS = 30_000  # the source's most frequent, for text that is no novel
PACKAGE = Path(__file__).parent / "en_mg_literary" / "en_mg_literary"
META = {
    "name": "mg_literary",
    "version": "0.1.1",
    "description": "Nested names, nominals and pronouns in English fiction, on a CPU",
    "license": "CC BY 4.0",
    "spacy_version": ">=3.8.2,<3.9.0",
    "requirements": ["spacy-mdrnn>=0.1.1"],
    "sources": [
        {
            "name": "LitBank",
            "author": "David Bamman, Olivia Lewke, Anya Mansoor, Sejal Popat and Sheng Shen",
            "url": "https://github.com/dbamman/litbank",
            "license": "CC BY 4.0",
        },
        {
            "name": "The word vectors of en_core_web_lg",
            "author": "Explosion",
            "license": "CC0",
        },
    ],
}


@app.command()
def vectors(source: str, novels: Path, output: Path) -> None:
    """Shrink a pipeline's vectors. A rarer word shares the row of its nearest neighbour."""
    full = spacy.load(source).vocab.vectors
    counts: Counter[str] = Counter()
    for file in list_files(novels):
        counts.update(re.findall(r"[^\W_]+(?:-[^\W_]+)*|\S", Source(file).text()))
    by_key = Counter({get_string_id(word): count for word, count in counts.items()})
    for key, row in full.key2row.items():
        if row < GENERAL_WORDS:  # the rows are in order of frequency
            by_key[key] += GENERAL_WORDS // (row + 1)
    keys = [key for key, _ in by_key.most_common() if key in full.key2row]
    table = _unit(np.asarray(full.data)[[full.key2row[key] for key in keys]])
    table -= table[:ROWS].mean(axis=0)
    axes = np.linalg.svd(table[:ROWS], full_matrices=False)[2][:WIDTH]
    table = _unit(table @ axes.T)

    nlp = blank("en")
    kept = table[:ROWS]
    nlp.vocab.vectors = Vectors(data=kept.astype(np.float16), name="en_mg_literary.vectors")
    for start in range(0, len(keys), 1000):
        nearest = (table[start : start + 1000] @ kept.T).argmax(axis=1).tolist()
        for key, row in zip(keys[start : start + 1000], nearest, strict=True):
            nlp.vocab.vectors.add(key, row=row)
    with folder_written_whole(output) as partial:
        nlp.to_disk(partial)
    print(f"Wrote {len(keys):,} words on {len(kept):,} rows to {output}")


def _unit(table: np.ndarray) -> np.ndarray:
    return table / np.maximum(np.linalg.norm(table, axis=1, keepdims=True), 1e-8)


@app.command()
def package(student: Path, output: Path = PACKAGE) -> None:
    """Write the student into the package, without what only training needed."""
    trained = spacy.load(student)
    nlp = blank("en")
    _keep_compounds_whole(nlp.tokenizer)
    _know_italic_titles(nlp.tokenizer)
    trained.vocab.vectors.strings = nlp.vocab.strings  # not those that training met
    nlp.vocab.vectors = trained.vocab.vectors
    settings = {**trained.get_pipe_config("span_proposer"), "set_ents": ["name"]}
    # Project Gutenberg's marks of italics.
    settings["segmenter"] = {"@misc": "spacy-mdrnn.Segmenter.v2", "skip": ["_", "_."]}
    pipe = nlp.add_pipe(settings.pop("factory"), config=settings)
    pipe.from_disk(student / "span_proposer")  # type: ignore[attr-defined]
    nlp.meta.update(META, distilled=trained.meta["distilled"])
    with folder_written_whole(output / f"en_mg_literary-{META['version']}") as partial:
        nlp.to_disk(partial)
        _halve(partial / "span_proposer" / "model.safetensors")
        shutil.copyfile(partial / "meta.json", output / "meta.json")
    print(f"Wrote {output}")


def _keep_compounds_whole(tokenizer: Any) -> None:
    """As LitBank does, so that no mention ends inside "father-in-law" or "parlour-door"."""
    infixes = tokenizer.infix_finditer.__self__.pattern
    tokenizer.infix_finditer = re.compile(rf"(?!(?<=[A-Za-z])-[a-z])(?:{infixes})").finditer


def _know_italic_titles(tokenizer: Any) -> None:
    """So that the full stop in "_Mrs_. Gilbert" ends no sentence."""
    for title in ("Mr", "Mrs", "Dr", "St"):
        tokenizer.add_special_case(f"{title}_.", [{"ORTH": title}, {"ORTH": "_."}])


def _halve(path: Path) -> None:
    """Store the weights in float16. Loading makes them float32 again."""
    with safe_open(path, "np") as file:
        metadata = file.metadata()
    halved = {
        name: array if name.startswith(CARRIED) else array.astype(np.float16)
        for name, array in safetensors.numpy.load(path.read_bytes()).items()
    }
    path.write_bytes(safetensors.numpy.save(halved, metadata))


if __name__ == "__main__":
    run(app, "python pipelines/build.py")
