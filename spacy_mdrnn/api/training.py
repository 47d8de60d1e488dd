"""`train`, `extend` and `audit`: the commands that learn from gold alone."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import Field

from ..corpus.labels import listed
from ..evaluation.tables import Table
from ..files.guard import guarded
from ..files.paths import path_of
from ..files.writing import write_json_lines
from ..labelling.suspects import Suspect
from ..training.extension import extend_pipeline
from ..training.from_gold import GoldTraining
from ..training.out_of_fold import audit_gold
from ..training.plan import AUTO, NO_BASE, RunOptions, Start
from ..training.run import BEST
from .arguments import (
    Count,
    FilePath,
    Gold,
    Natural,
    Overrides,
    Pipeline,
    Several,
    Share,
    command,
    overrides,
    several,
)
from .results import Result, Trained, first_rows
from .scoring import Evaluation


@dataclass(frozen=True, kw_only=True, repr=False)
class TrainedOnGold(Trained):
    component: str
    base: str | None
    steps: int
    threshold: float
    evaluation: Evaluation  # on dev, which may have chosen the model and the threshold


@dataclass(frozen=True, kw_only=True, repr=False)
class Audit(Result):
    path: Path | None
    suspects: list[Suspect]  # the most suspicious first

    def parts(self) -> list[str | Table]:
        header = ["document", "offset", "problem", "gold", "suggested", "suspicion"]
        rows = (
            [
                s.document,
                s.suggested_start if s.gold_text is None else s.gold_start,
                s.problem,
                s.gold_text and f"{s.gold_text} ({s.gold_label})",
                s.suggested_text and f"{s.suggested_text} ({s.suggested_label})",
                s.suspicion,
            ]
            for s in self.suspects
        )
        return [*first_rows(header, rows), *super().parts()]


@command
def train(
    data: Gold,
    output: FilePath,
    *,
    dev: Gold | None = None,
    dev_share: Annotated[float, Field(gt=0, lt=1, description="between 0 and 1")] = 0.1,
    component: str = AUTO,
    base: FilePath = AUTO,
    vectors: FilePath | None = None,
    steps: Count | None = None,
    swapped_copies: Natural | None = None,
    threshold: Share | None = None,
    config: FilePath | None = None,
    set: Overrides = None,
    lang: str | None = None,
    seed: int = 0,
    encoding: str = "utf-8",
    gpu_id: int = -1,
    restart: bool = False,
) -> TrainedOnGold:
    """Train a pipeline on labelled data, and choose all that is not given.

    output: This folder gets `model-best`, its report and its config.
    dev: Choose the model and the threshold on this gold. By default it is split off.
    dev_share: Split this share of the data off as the dev set.
    swapped_copies: Add so many copies of flat gold, with its mentions swapped. By default a
        small corpus gets some.
    threshold: Keep the spans that have this score. By default it is tuned on dev.
    config: Train this config, which is a shipped one's name or a file, and fit only its steps.
    """
    # A config says itself what it starts from.
    start = Start.choose(lang, NO_BASE if config and base == AUTO else base, vectors)
    outcome = GoldTraining(
        start=start,
        options=RunOptions(
            steps=steps, seed=seed, encoding=encoding, gpu_id=gpu_id, restart=restart
        ),
        component=component,
        config=None if config is None else str(config),
        overrides=overrides(set),
        dev_share=dev_share,
        swapped_copies=swapped_copies,
        threshold=threshold,
    ).run(data, dev, Path(output))
    return TrainedOnGold(
        path=Path(output, BEST),
        summary=outcome.summary,
        component=outcome.component,
        base=start.base,
        steps=outcome.steps,
        threshold=outcome.threshold,
        evaluation=Evaluation.of(outcome.scores),
    )


@command
def extend(
    model: Pipeline,
    train: Gold,
    dev: Gold,
    output: FilePath,
    *,
    covers: Several = None,
    steps: Count | None = None,
    seed: int = 0,
    encoding: str = "utf-8",
    gpu_id: int = -1,
    restart: bool = False,
) -> Trained:
    """Go on training a pipeline, on new data or new labels, and keep what it knows.

    train: The model learns this gold, which is a file or a folder that `convert` reads.
    dev: This gold chooses `model-best`.
    output: This folder gets `model-best` and `model-last`.
    covers: Only these labels were annotated. By default those are the labels that the data has.
    """
    options = RunOptions(
        steps=steps, seed=seed, encoding=encoding, gpu_id=gpu_id, restart=restart
    )
    summary = extend_pipeline(
        model, train, dev, Path(output), listed(several(covers)), options
    )
    return Trained(
        path=Path(output, BEST), summary=[*summary, f"Wrote {Path(output, BEST)}"]
    )


@command
def audit(
    data: Gold,
    *,
    output: FilePath | None = None,
    folds: Annotated[int, Field(ge=2, description="2 or more")] = 3,
    component: str = AUTO,
    base: FilePath = AUTO,
    vectors: FilePath | None = None,
    steps: Count | None = None,
    lang: str | None = None,
    seed: int = 0,
    encoding: str = "utf-8",
    gpu_id: int = -1,
) -> Audit:
    """Rank the likely mistakes in the gold.

    output: Also write all the rows to this JSONL file.
    folds: Train so many models, each of which judges the documents that it has not seen.
    """
    path, start = path_of(output), Start.choose(lang, base, vectors)
    options = RunOptions(steps=steps, seed=seed, encoding=encoding, gpu_id=gpu_id)
    with guarded(inputs=[path_of(data)], files=[path]):
        suspects = audit_gold(
            data, [path] if path else [], folds, component, start, options
        )
        summary = [f"Ranked {len(suspects):,} places where the gold may be wrong"]
        if path:
            write_json_lines(path, (suspect._asdict() for suspect in suspects))
            summary.append(f"Wrote {path}")
    return Audit(path=path, suspects=suspects, summary=summary)
