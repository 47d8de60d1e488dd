"""A function for each command of `spacy-mdrnn`, under its name. docs/api.md describes them.

A command's options are the function's keyword arguments. No function exits: a fault in the
input raises `spacy_mdrnn.InputError`.
"""

from ..progress import show_messages
from .corpora import Converted, Inspection, convert, init, inspect, nest
from .domains import DomainScores, cross_domain
from .predicting import Predictions, predict
from .pseudonyms import pseudonymize, restore
from .results import Result, Trained, Written
from .scoring import Comparison, Evaluation, compare, evaluate
from .selecting import Selection, select
from .teaching import Bootstrapped, bootstrap, distill, pretrain
from .training import Audit, TrainedOnGold, audit, extend, train
from .word_vectors import vectors

show_messages()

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
    "pseudonymize",
    "restore",
    "select",
    "train",
    "vectors",
]
