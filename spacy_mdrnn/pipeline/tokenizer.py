"""The language's own tokenizer, with rules for the punctuation of running prose."""

import re
from collections.abc import Callable
from typing import Any, cast

import spacy
from spacy.lang.char_classes import ALPHA, ALPHA_LOWER, ALPHA_UPPER
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.util import compile_prefix_regex, compile_suffix_regex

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
    own, defaults = nlp.default_config["nlp"]["tokenizer"], nlp.Defaults
    # Languages such as Chinese segment words by other means than rules.
    if own["@tokenizers"] != "spacy.Tokenizer.v1":
        create = spacy.registry.resolve({"create": own})["create"]
        return cast(Callable[[str], Doc], create(nlp))
    prefixes = [r"-{2,}", *map(str, defaults.prefixes or ())]  # --Get
    infixes = [*_INFIXES, *map(str, defaults.infixes or ())]
    suffixes = defaults.suffixes
    # Built in one go, because each later change of a rule reads all the exceptions again.
    return Tokenizer(
        nlp.vocab,
        rules=defaults.tokenizer_exceptions,
        prefix_search=compile_prefix_regex(prefixes).search,
        suffix_search=compile_suffix_regex(suffixes).search if suffixes else None,
        infix_finditer=re.compile("|".join(infixes)).finditer,
        token_match=defaults.token_match,
        url_match=defaults.url_match,
    )
