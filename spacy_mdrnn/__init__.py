"""Trainable spaCy components for flat and nested mentions, and for linking them.

spaCy finds everything through entry points, so programs need not import this package.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from . import registry as registry
from .annotations.chains import Chain
from .errors import InputError

if TYPE_CHECKING:
    from .components.mention_detector import MentionDetector
    from .components.mention_linker import MentionLinker
    from .components.replacing import replace_ner
    from .components.span_proposer import SpanProposer
    from .corpus.document import Document, Mention
    from .corpus.source import Source
    from .pseudonyms.pseudonymizer import Pseudonymizer
    from .rewriting.pronouns import pronoun_edits, replace_pronouns

__all__ = [
    "Document",
    "InputError",
    "Mention",
    "MentionDetector",
    "MentionLinker",
    "Pseudonymizer",
    "Source",
    "SpanProposer",
    "Chain",
    "pronoun_edits",
    "replace_ner",
    "replace_pronouns",
]

# spaCy imports this file for every pipeline of the environment, so these wait for their use.
_HOMES = {
    "Document": "corpus.document",
    "Mention": "corpus.document",
    "MentionDetector": "components.mention_detector",
    "MentionLinker": "components.mention_linker",
    "Pseudonymizer": "pseudonyms.pseudonymizer",
    "Source": "corpus.source",
    "SpanProposer": "components.span_proposer",
    "pronoun_edits": "rewriting.pronouns",
    "replace_ner": "components.replacing",
    "replace_pronouns": "rewriting.pronouns",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
