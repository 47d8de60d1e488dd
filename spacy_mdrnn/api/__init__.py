"""A function for each command of `spacy-mdrnn`, under its name. docs/api.md describes them.

A command's options are the function's keyword arguments. No function exits: a fault in the
input raises `spacy_mdrnn.InputError`.
"""

from .auditing import Audit, audit
from .bootstrapping import Bootstrapped, bootstrap
from .corpora import Converted, Inspection, convert, init, inspect, nest
from .distilling import distill
from .domains import DomainScores, cross_domain
from .extending import extend
from .predicting import Predictions, predict
from .pretraining import pretrain
from .results import Result, Trained, Written
from .scoring import Comparison, Evaluation, compare, evaluate
from .selecting import Selection, select
from .training import TrainedOnGold, train
from .word_vectors import vectors

__all__ = [
    "Audit",
    "Bootstrapped",
    "Comparison",
    "Converted",
    "DomainScores",
    "Evaluation",
    "Inspection",
    "Predictions",
    "Result",
    "Selection",
    "Trained",
    "TrainedOnGold",
    "Written",
    "audit",
    "bootstrap",
    "compare",
    "convert",
    "cross_domain",
    "distill",
    "evaluate",
    "extend",
    "init",
    "inspect",
    "nest",
    "predict",
    "pretrain",
    "select",
    "train",
    "vectors",
]
