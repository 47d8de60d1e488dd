"""Predictions for all of a corpus, each from a model that was not trained on its document."""

import tempfile
from collections.abc import Iterator
from operator import itemgetter
from pathlib import Path
from typing import Any

from spacy.tokens import Doc

from ..annotations.gold import gold_attrs
from ..annotations.offsets import solid_offsets
from ..annotations.outputs import output_layers
from ..components.loading import load_pipeline
from ..corpus.docbin import write_docbin
from ..corpus.inspection.profile_report import choose_component
from ..corpus.splitting import Entry, deal_folds, into_passages, whole_documents
from ..errors import InputError
from ..evaluation.pairs import Item, Pair, make_pair, predictions
from ..files.paths import name_of
from ..labelling.suspects import Suspect, rank_suspects
from ..progress import logger
from ..text.tokenizer import blank
from .from_gold import check_component
from .plan import AUTO, Plan, RunOptions, Start
from .run import Run
from .splits import annotated_docs

# A model that only has to point at mistakes needs a shorter run.
_SHARE_OF_STEPS = 0.5


def out_of_fold(docs: list[Doc], folds: int, plan: Plan, gpu_id: int) -> Iterator[Pair]:
    by_doc = into_passages(docs)
    passages = [passage for parts in by_doc for passage in parts]
    entries = list(map(Entry.of, passages))
    documents = whole_documents(entries)
    is_empty = [not any(entries[index].has_mentions for index in d) for d in documents]
    if is_empty.count(False) < folds:
        raise InputError(f"There are too few labelled documents for {folds} folds.")
    labelled_first = [
        d for _, d in sorted(zip(is_empty, documents, strict=True), key=itemgetter(0))
    ]

    found: list[list[Item]] = [[] for _ in passages]
    for number, fold in enumerate(deal_folds(labelled_first, folds), 1):
        logger.info(f"Training model {number} of {folds}")
        with tempfile.TemporaryDirectory() as scratch:
            corpus, held_out = Path(scratch, "train.spacy"), set(fold)
            write_docbin(corpus, (p for n, p in enumerate(passages) if n not in held_out))
            corpora = dict.fromkeys(("train", "dev"), corpus.name)
            run = Run(
                config=plan.config(), corpora=corpora, gpu_id=gpu_id, report=logger.debug
            )
            nlp = load_pipeline(run.train_in(Path(scratch)), gpu_id)
        key = output_layers(nlp)[0]
        predicted = nlp.pipe(passages[index].text for index in fold)
        for index, doc in zip(fold, predicted, strict=True):
            found[index] = predictions(doc, key)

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


def audit_gold(
    data: Any,
    outputs: list[Path],
    folds: int,
    component: str,
    start: Start,
    options: RunOptions,
) -> list[Suspect]:
    """Gives the places where the gold is likely to be wrong, the most suspicious first."""
    check_component(component)
    docs = annotated_docs(data, blank(start.lang), options.encoding, outputs)
    start.check_language((doc.text for doc in docs), name_of(data, "The data"))
    for number, doc in enumerate(docs, 1):
        if gold_attrs(doc).get("id") is None:
            gold_attrs(doc)["id"] = str(number)
    plan = Plan(
        start=start,
        template=choose_component(docs)[0] if component == AUTO else component,
        words=sum(map(len, docs)),
        steps=options.steps,
        share_of_steps=_SHARE_OF_STEPS,
        seed=options.seed,
        has_dev=False,
    )
    logger.info(f"Base (--base): {start.description}")
    return rank_suspects(list(out_of_fold(docs, folds, plan, options.gpu_id)))
