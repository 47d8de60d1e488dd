"""Trainable spaCy components for flat and nested mentions.

spaCy finds everything through entry points, so programs need not import this package.
"""

from .corpus.document import Document, Mention
from .corpus.source import Source
from .errors import InputError

# These modules register names. A saved pipeline may use any of them.
from .evaluation import scores as _scores  # noqa: F401
from .models import builders as _builders  # noqa: F401
from .models import mgepn_builders as _mgepn_builders  # noqa: F401
from .models import recurrent_builders as _recurrent_builders  # noqa: F401
from .pipeline import tokenizer as _tokenizer  # noqa: F401
from .pipeline.mention_detector import MentionDetector
from .pipeline.span_proposer import SpanProposer
from .training import batches as _batches  # noqa: F401
from .training import reader as _reader  # noqa: F401
from .training import schedules as _schedules  # noqa: F401
from .transformers import builders as _transformer_builders  # noqa: F401

__all__ = ["Document", "InputError", "Mention", "MentionDetector", "Source", "SpanProposer"]
