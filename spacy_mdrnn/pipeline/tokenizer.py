"""The language's own tokenizer, with rules for the punctuation of running prose."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, cast

import spacy
from spacy.attrs import ORTH
from spacy.lang.char_classes import ALPHA, ALPHA_LOWER, ALPHA_UPPER
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import compile_prefix_regex, compile_suffix_regex

from .awkward_text import is_awkward, tokenize_awkward
from .learned_cuts import learn_cuts
from .quick_tokenizer import QuickTokenizer

TOKENIZER = "spacy-mdrnn.Tokenizer.v2"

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
# A footnote's mark comes off in three tokens, as it does where it stands alone.
_FOOTNOTE_SUFFIXES = [
    r"(?<=\[)\w{1,12}",
    r"\[",
    rf"(?:(?<=[{ALPHA}]{{3}})|(?<={_CLOSING}))[⁰¹²³⁴-⁹†‡]{{1,3}}",  # Dover², but not km²
]
_FOOTNOTE_INFIXES = [r"[.,;:!?](?=\[\d{1,3}\])|\[(?=\d{1,3}\])|(?<=\d)\]"]  # Dover.[2]He
_ENGLISH_TITLES = """Adm Amb Atty Brig Capt Cdr Cmdr Col Cpl Det Dr Drs Fr Ft Gen Gov Hon Insp
Lieut Lt Maj Messrs Mgr Mlle Mme Mmes Mr Mrs Ms Msgr Mt Mts Pfc Pres Prof Pvt Rep Reps Rev
Revd Rt Sen Sens Sgt Sra St Ste Supt"""
# In the saved pattern of infixes, this comment stands before those that gold has taught.
_LEARNED = "|(?#learned)"


class MentionTokenizer(QuickTokenizer):
    """It also reads awkward text and learns cuts from gold."""

    def __call__(self, text: str) -> Doc:
        if is_awkward(text):
            return tokenize_awkward(text, super().__call__)
        return super().__call__(text)

    @property
    def learned_cuts(self) -> list[str]:
        """The patterns that training has added to the infixes."""
        return self._infix_pattern().split(_LEARNED)[1:]

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        learn: bool = True,
        sources: dict[str, str] | None = None,
    ) -> None:
        """Add cuts: those that the `sources` have learned, and those that the gold needs.

        sources: Pipelines' names or folders, under any keys. A config cannot fill a list.
        """
        for source in (sources or {}).values():
            tokenizer = spacy.load(source).tokenizer
            self.add_cuts(getattr(tokenizer, "learned_cuts", []))
        if learn:
            self.add_cuts(learn_cuts((eg.reference for eg in get_examples()), self))

    def add_cuts(self, patterns: list[str]) -> None:
        if new := [pattern for pattern in patterns if pattern not in self.learned_cuts]:
            joined = _LEARNED.join([self._infix_pattern(), *new])
            self.infix_finditer = re.compile(joined).finditer

    def _infix_pattern(self) -> str:
        find_infixes: Any = self.infix_finditer
        return find_infixes.__self__.pattern if find_infixes else "(?!)"


@spacy.registry.tokenizers("spacy-mdrnn.Tokenizer.v1")
def build_tokenizer() -> Callable[[Language], Callable[[str], Doc]]:
    return partial(_create_tokenizer, version=1)


@spacy.registry.tokenizers(TOKENIZER)
def build_tokenizer_v2() -> Callable[[Language], Callable[[str], Doc]]:
    return partial(_create_tokenizer, version=2)


def blank(lang: str, tokenizer: dict[str, Any] | None = None) -> Language:
    """An empty pipeline that by default tokenises as the default configs do."""
    tokenizer = tokenizer or {"@tokenizers": TOKENIZER}
    return spacy.blank(lang, config={"nlp": {"tokenizer": tokenizer}})


def _create_tokenizer(nlp: Language, *, version: int) -> Callable[[str], Doc]:
    native, defaults = nlp.default_config["nlp"]["tokenizer"], nlp.Defaults
    # Languages such as Chinese segment words by other means than rules.
    if native["@tokenizers"] != "spacy.Tokenizer.v1":
        create = spacy.registry.resolve({"create": native})["create"]
        return cast(Callable[[str], Doc], create(nlp))
    rules = dict(defaults.tokenizer_exceptions or {})
    prefixes = [r"-{2,}", *map(str, defaults.prefixes or ())]  # --Get
    infixes = [*_INFIXES, *map(str, defaults.infixes or ())]
    suffixes = list(map(str, defaults.suffixes or ()))
    if version > 1:
        infixes += _FOOTNOTE_INFIXES
        suffixes += _FOOTNOTE_SUFFIXES
        for title in _ENGLISH_TITLES.split() if nlp.lang == "en" else ():
            # In capitals, two letters are more often a name: "in the FT."
            for form in (f"{title}.", f"{title.upper()}.")[: 1 + (len(title) > 2)]:
                rules.setdefault(form, [{ORTH: form}])
    # Built in one go, because each later change of a rule reads all the exceptions again.
    return (MentionTokenizer if version > 1 else QuickTokenizer)(
        nlp.vocab,
        rules=rules,
        prefix_search=compile_prefix_regex(prefixes).search,
        suffix_search=compile_suffix_regex(suffixes).search if suffixes else None,
        infix_finditer=re.compile("|".join(infixes)).finditer,
        token_match=defaults.token_match,
        url_match=defaults.url_match,
    )
