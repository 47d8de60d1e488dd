"""Runs `spacy train`, and records what it cost."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from thinc.api import Config

import spacy_mdrnn

from .peers import PIPELINES, peer_config

HERE = Path(__file__).parent
CONFIGS = Path(spacy_mdrnn.__file__).with_name("configs")


def train(system: str, corpus: Path, folder: Path, overrides: dict[str, Any]) -> None:
    """Train one of our defaults or a peer. `cost.json` appears once training has ended."""
    folder.mkdir(parents=True, exist_ok=True)
    if system in PIPELINES:
        config = peer_config(system, overrides["nlp.lang"])
    else:
        config = Config().from_disk(CONFIGS / f"{system}.cfg", interpolate=False)
    config.to_disk(folder / "config.cfg", interpolate=False)
    options = {**overrides, "code": str(HERE / "peers.py")}
    cost = spacy_train(folder / "config.cfg", corpus, folder, options)
    (folder / "cost.json").write_text(json.dumps(cost))


def spacy_train(
    config: Path, corpus: Path, folder: Path, options: dict[str, Any]
) -> dict[str, float]:
    """Leaves `model-best` and `train.log` in the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    print(f"Training on {corpus.name}: see {folder / 'train.log'}", flush=True)
    paths = {f"paths.{split}": str(corpus / f"{split}.spacy") for split in ("train", "dev")}
    command = [sys.executable, "-u", "-m", "spacy", "train", str(config)]
    for name, value in {"output": str(folder), **paths, **options}.items():
        command += [f"--{name}", value if isinstance(value, str) else json.dumps(value)]
    with (folder / "train.log").open("w") as log:
        process = subprocess.Popen(command, stdout=log, stderr=subprocess.STDOUT)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"Training failed: see {folder / 'train.log'}.")
    return {
        "cpu_minutes": (usage.ru_utime + usage.ru_stime) / 60,
        "peak_gb": usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9,
    }
