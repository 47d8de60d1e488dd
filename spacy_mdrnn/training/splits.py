"""The training set and the dev set of `train`, from the gold that the user names."""

from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..annotations.gold import GOLD_KEY, RANDOM_ATTR, gold_attrs
from ..corpus.inspection.learnability import check_has_context
from ..corpus.loader import load_gold
from ..corpus.splitting import Entry, hold_out, into_passages, splits_among
from ..errors import InputError
from ..files.paths import name_of, path_of
from ..progress import logger


def read_splits(
    data: Any,
    dev: Any | None,
    share: float,
    nlp: Language,
    encoding: str,
    outputs: list[Path],
) -> tuple[list[Doc], list[Doc]]:
    """Gives the training set and the dev set.

    A folder with train and dev stands for those two. Its test set stays out.
    """
    if (path := path_of(data)) and (parts := splits_among([path])) != [path]:
        by_name = {part.name.partition(".")[0]: part for part in parts}
        if "train" not in by_name or len(by_name) < len(parts):
            names = ", ".join(part.name for part in parts)
            raise InputError(f"{path}: holds {names}. Name the one to train on.")
        data, dev = by_name["train"], by_name.get("dev") if dev is None else dev
    docs = annotated_docs(data, nlp, encoding, outputs)
    if dev is not None:
        return docs, annotated_docs(dev, nlp, encoding, outputs)
    drawn = [doc for doc in docs if gold_attrs(doc).get(RANDOM_ATTR)]
    picked = [doc for doc in docs if not gold_attrs(doc).get(RANDOM_ATTR)]
    if count_mentions(drawn) and count_mentions(picked):
        logger.info("The passages that `select` drew at random are the dev set")
        return picked, drawn
    docs = [passage for passages in into_passages(docs) for passage in passages]
    if not (held := hold_out(list(map(Entry.of, docs)), share)):
        raise InputError(
            "There are too few mentions to split off a dev set. Label more, or name one "
            "with --dev."
        )
    return [doc for n, doc in enumerate(docs) if n not in held], [
        docs[n] for n in sorted(held)
    ]


def annotated_docs(
    data: Any, nlp: Language, encoding: str, outputs: list[Path]
) -> list[Doc]:
    """Gives the Docs that have gold. It is an error if none has a mention."""
    docs = load_gold(data, nlp, encoding, outputs)
    kept = [doc for doc in docs if GOLD_KEY in doc.spans]
    if len(kept) < len(docs):
        logger.info(f"Left out {len(docs) - len(kept):,} documents that are not annotated")
    if not any(doc.spans[GOLD_KEY] for doc in kept):
        raise InputError(
            f"{name_of(data, 'The data')}: has no mention to learn from. If a .spacy "
            "file has them in another span group, convert it with --spans-key."
        )
    check_has_context(kept, name_of(data, "The data"))
    return kept


def describe_size(docs: list[Doc]) -> str:
    tokens, mentions = sum(map(len, docs)), count_mentions(docs)
    return f"{len(docs):,} documents, {tokens:,} tokens, {mentions:,} mentions"


def count_mentions(docs: list[Doc]) -> int:
    return sum(len(doc.spans[GOLD_KEY]) for doc in docs)
