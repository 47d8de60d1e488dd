"""`audit`."""

import io
import tempfile
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path

from spacy.tokens import Doc

from ..batch.shards import write_json_lines
from ..corpus.docbin import write_docbin
from ..corpus.loading import load_on
from ..corpus.writing import text_hash
from ..errors import InputError
from ..evaluation.pairs import Item, Pair, make_pair, predictions
from ..evaluation.tables import Table
from ..files.guard import guarded
from ..labelling.suspects import Suspect, rank_suspects
from ..spans.gold import GOLD_KEY, gold_attrs
from ..spans.offsets import solid_offsets
from ..spans.outputs import output_layers
from ..training import plan
from ..training.plan import AUTO, Plan
from ..training.run import Run
from . import inputs
from .inputs import FilePath, Gold
from .results import Result, first_rows
from .training import annotated, check_choices

# A model that only has to point at mistakes needs a shorter run.
_SHARE_OF_STEPS = 0.5


@dataclass(frozen=True, kw_only=True, repr=False)
class Audit(Result):
    path: Path | None
    suspects: list[Suspect]  # the most suspicious first
    summary: list[str]

    def parts(self) -> list[str | Table]:
        header = ["document", "offset", "problem", "gold", "suggested", "suspicion"]
        rows = (
            [
                suspect.document,
                suspect.suggested_start
                if suspect.gold_text is None
                else suspect.gold_start,
                suspect.problem,
                suspect.gold_text and f"{suspect.gold_text} ({suspect.gold_label})",
                suspect.suggested_text
                and f"{suspect.suggested_text} ({suspect.suggested_label})",
                suspect.suspicion,
            ]
            for suspect in self.suspects
        )
        return [*first_rows(header, rows), "\n".join(self.summary)]


def audit(
    data: Gold,
    *,
    output: FilePath | None = None,
    folds: int = 3,
    component: str = AUTO,
    base: FilePath = AUTO,
    vectors: FilePath | None = None,
    steps: int | None = None,
    lang: str = "en",
    seed: int = 0,
    encoding: str = "utf-8",
    gpu_id: int = -1,
) -> Audit:
    """Rank the likely mistakes in the gold.

    data: The gold: a path that `convert` reads, Docs, Examples or records.
    output: A JSONL file for all the rows.
    folds: The number of models, each of which judges the documents that it has not seen.
    component: "mention_detector", "span_proposer", or "auto" to choose by the nesting.
    base: A pipeline to start from, "none", or "auto" for en_mg_web where it fits.
    vectors: A pipeline with word vectors, for a model without a base.
    steps: Of training. None fits them to the size of the corpus.
    lang: The language of the text, such as "nl".
    seed: Of the random numbers.
    encoding: Of the input's files, such as "latin-1".
    gpu_id: The GPU to use, or -1 for the CPU.
    """
    check_choices(component, steps)
    inputs.check_least(2, folds=folds)
    path, vectors = inputs.path_of(output), None if vectors is None else str(vectors)
    chosen_base, about_base = plan.choose_base(str(base), lang, vectors)
    with guarded(inputs=[inputs.path_of(data)], files=[path]):
        docs = annotated(data, lang, encoding)
        for number, doc in enumerate(docs, 1):
            if gold_attrs(doc).get("id") is None:
                gold_attrs(doc)["id"] = str(number)
        fitted = plan.fitted_steps(sum(map(len, docs)), has_base=chosen_base is not None)
        chosen = Plan(
            component=plan.choose_component(docs)[0] if component == AUTO else component,
            lang=lang,
            base=chosen_base,
            vectors=vectors,
            steps=steps or round(_SHARE_OF_STEPS * fitted),
            seed=seed,
        )
        inputs.say([f"Base (--base): {about_base}"])
        suspects = rank_suspects(list(_out_of_fold(docs, folds, chosen, gpu_id)))
        summary = [f"Ranked {len(suspects):,} places where the gold may be wrong"]
        if path:
            write_json_lines(path, (suspect._asdict() for suspect in suspects))
            summary.append(f"Wrote {path}")
    return Audit(path=path, suspects=suspects, summary=summary)


def _out_of_fold(docs: list[Doc], folds: int, chosen: Plan, gpu_id: int) -> Iterator[Pair]:
    """Each Doc's gold, beside the predictions of models that were not trained on that text."""
    by_doc = plan.into_passages(docs)
    passages = [passage for parts in by_doc for passage in parts]
    order = sorted({(not p.spans[GOLD_KEY], text_hash(p.text)) for p in passages})
    if sum(not is_empty for is_empty, _ in order) < folds:
        raise InputError(f"There are too few labelled passages for {folds} folds.")
    fold_of = {key: number % folds for number, (_, key) in enumerate(order)}
    homes = [fold_of[text_hash(passage.text)] for passage in passages]
    found: list[list[Item]] = [[] for _ in passages]
    for fold in range(folds):
        inputs.say([f"Training model {fold + 1} of {folds}"])
        held_out = [number for number, home in enumerate(homes) if home == fold]
        with tempfile.TemporaryDirectory() as scratch, redirect_stdout(io.StringIO()):
            corpus = Path(scratch, "train.spacy")
            write_docbin(
                corpus, (p for p, h in zip(passages, homes, strict=True) if h != fold)
            )
            config = chosen.config_without_dev(corpus)
            best = Run(config=config, output=Path(scratch), data=[], gpu_id=gpu_id).train()
            nlp = load_on(gpu_id, best)
        key = output_layers(nlp)[0]
        predicted = nlp.pipe(passages[number].text for number in held_out)
        for number, doc in zip(held_out, predicted, strict=True):
            found[number] = predictions(doc, key)
    by_passage = iter(found)
    for doc, parts in zip(docs, by_doc, strict=True):
        items, offset = [], 0
        for part in parts:
            items += [
                item._replace(start=item.start + offset, end=item.end + offset)
                for item in next(by_passage)
            ]
            offset += solid_offsets(part)[-1]
        if pair := make_pair(doc, key, items):
            yield pair
