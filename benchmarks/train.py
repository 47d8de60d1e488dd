"""Runs `spacy train` for one system on one corpus, and records what it cost."""

import json
import os
import subprocess
import sys
from pathlib import Path

from peers import PIPELINES, peer_config

HERE = Path(__file__).parent


def train(system: str, corpus: Path, lang: str, vectors: str, folder: Path) -> None:
    """Leave `model-best`, `train.log` and, once training has ended, `cost.json`."""
    folder.mkdir(parents=True, exist_ok=True)
    if system in PIPELINES:
        config = folder / "config.cfg"
        peer_config(system, lang).to_disk(config, interpolate=False)
        options = ["--code", str(HERE / "peers.py")]
    else:
        config = HERE.parent / "configs" / f"{system}.cfg"
        options = ["--nlp.lang", lang]
    print(f"Training {system} on {corpus.name}: see {folder / 'train.log'}", flush=True)
    command = [
        *(sys.executable, "-u", "-m", "spacy", "train", str(config), *options),
        *("--output", str(folder), "--paths.vectors", vectors),
        *("--paths.train", str(corpus / "train.spacy")),
        *("--paths.dev", str(corpus / "dev.spacy")),
    ]
    with (folder / "train.log").open("w") as log:
        process = subprocess.Popen(command, stdout=log, stderr=subprocess.STDOUT)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"Training failed: see {folder / 'train.log'}.")
    cost = {
        "cpu_minutes": (usage.ru_utime + usage.ru_stime) / 60,
        "peak_gb": usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9,
    }
    (folder / "cost.json").write_text(json.dumps(cost))
