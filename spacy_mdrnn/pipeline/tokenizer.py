"""The language's own tokenizer, with rules for the punctuation of running prose."""

import re
from collections.abc import Callable
from typing import Any

import spacy
from spacy.lang.char_classes import ALPHA, ALPHA_LOWER, ALPHA_UPPER
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.util import compile_prefix_regex

TOKENIZER = "spacy-mdrnn.Tokenizer.v1"

_DASH = r"(?:--|[—―])"
_CLOSING = r"""[!?,;:."”’')\]_]"""
_OPENING = r"""["“‘'(\[_]"""
# spaCy strips no prefix or suffix from the pieces around an infix, so each mark beside a
# dash needs a rule of its own. The bounds keep a long run of marks from costing its square.
_INFIXES = [
    r"-{2,}|[—―]+",
    rf"['’]s(?={_CLOSING}{{0,4}}{_DASH})",  # Tom's--he
    rf"{_CLOSING}(?={_CLOSING}{{0,4}}{_DASH})",  # Taylor!--I
    rf"(?:(?<=--)|(?<=[—―])){_OPENING}",  # said--"Tom
    rf"(?<=[{ALPHA}])[!?;](?=[{ALPHA}])",  # Taylor!I
    rf"(?<=[{ALPHA_LOWER}])-(?=[{ALPHA_UPPER}])",  # Siemens-Chef
    rf"(?<=[{ALPHA}])[,;:!?](?=-[{ALPHA}])|(?<=[{ALPHA}][,;:!?])-(?=[{ALPHA}])",  # so,-the
]


@spacy.registry.tokenizers(TOKENIZER)
def build_tokenizer() -> Callable[[Language], Callable[[str], Doc]]:
    return _create_tokenizer


def blank(lang: str, tokenizer: dict[str, Any] | None = None) -> Language:
    """An empty pipeline that by default tokenises as the shipped configs do."""
    tokenizer = tokenizer or {"@tokenizers": TOKENIZER}
    return spacy.blank(lang, config={"nlp": {"tokenizer": tokenizer}})


def _create_tokenizer(nlp: Language) -> Callable[[str], Doc]:
    own = {"create": nlp.default_config["nlp"]["tokenizer"]}
    tokenizer = spacy.registry.resolve(own)["create"](nlp)
    # Languages such as Chinese segment words by other means than rules.
    if isinstance(tokenizer, Tokenizer):
        infixes = [*_INFIXES, *map(str, nlp.Defaults.infixes or ())]
        tokenizer.infix_finditer = re.compile("|".join(infixes)).finditer
        prefixes = [r"-{2,}", *map(str, nlp.Defaults.prefixes or ())]  # --Get
        tokenizer.prefix_search = compile_prefix_regex(prefixes).search
    return tokenizer
