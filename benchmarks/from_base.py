"""What `train` scores from a base: the table of docs/training.md."""

import json
import time
from pathlib import Path
from statistics import fmean
from typing import Any

from spacy_mdrnn import api
from spacy_mdrnn.api.arguments import Several, several
from spacy_mdrnn.corpus.splitting import SPLITS

from .comparison import Model, nesting_figures
from .corpora import TITLES, prepare, prepare_crossner
from .defaults import SYSTEMS
from .results import RUNS, Figures, spread

CROSSNER = ["ai", "music", "politics"]
CORPORA = [*CROSSNER, "conll2003", "litbank", "genia"]


def measure(data: Path, folder: Path, **options: Any) -> list[float]:
    """Dev F1, test F1 and CPU minutes. A finished run is not repeated."""
    if not (kept := folder / "figures.json").exists():
        start = time.process_time()
        trained = api.train(data / "train.spacy", folder, dev=data / "dev.spacy", **options)
        minutes = (time.process_time() - start) / 60
        f1s = [100 * api.evaluate(trained.path, data / f"{s}.spacy").f1 for s in SPLITS[1:]]
        kept.write_text(json.dumps([*f1s, minutes]))
    return json.loads(kept.read_text())


def from_base(
    *,
    data: Path,
    corpus: Several = None,
    base: str = "en_mg_web",
    seeds: int = 3,
    output: Path = RUNS,
) -> Figures:
    """Score what train makes from a base, with no other option.

    corpus: Run only this one of ai, music, politics, conll2003, litbank and genia.
    """
    for name in several(corpus) or CORPORA:
        splits = output / "corpora" / name
        if name in CROSSNER:
            prepare_crossner(data / "crossner" / name, splits)
        else:
            prepare(name, data, splits)
        folders = [output / name / f"from-base-{seed}" for seed in range(seeds)]
        by_seed = [
            measure(splits, folder, base=base, seed=seed)
            for seed, folder in enumerate(folders)
        ]
        dev, test, minutes = zip(*by_seed, strict=True)
        figures = {
            "dev F1": spread(dev),
            "test F1": spread(test),
            "CPU minutes": round(fmean(minutes), 1),
        }
        if name in CROSSNER:
            yield "crossner", {"field": TITLES[name], **figures}
        else:
            system = f"`{SYSTEMS[name][0]}` from the base"
            subject = {"corpus": TITLES[name], "system": system}
            yield "accuracy", subject | figures
            models = [Model(folder, splits) for folder in folders]
            if nesting := nesting_figures(models):
                yield "nesting", subject | nesting
