"""The language's own tokenizer, with rules for the punctuation of running prose."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple, cast

import spacy
import srsly
from spacy.attrs import ORTH
from spacy.lang.char_classes import ALPHA, ALPHA_LOWER, ALPHA_UPPER
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import compile_prefix_regex, compile_suffix_regex

from ...lang.en import ABBREVIATED_TITLES
from ...markup import MAY_BE_MARKUP, find_markup
from ...progress import progress
from .awkward_text import has_delimiters, is_awkward, tokenize_awkward
from .learned_cuts import kinds_cut_by_gold, learn_cuts
from .quick_tokenizer import QuickTokenizer

TOKENIZER = "spacy-mdrnn.Tokenizer.v3"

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
# Until format 4, the pattern of infixes was the only record of what gold had taught. The first
# comment stood before each learned cut, and the second named a kind of markup.
_OLD_CUT, _OLD_MARKUP = "|(?#learned)", re.compile(r"\(\?#inside ([\w ]+)\)")


class LearnedRules(NamedTuple):
    """What a tokenizer has learned from gold."""

    cuts: tuple[str, ...] = ()  # patterns, which it has added to its infixes
    markup_as_words: tuple[str, ...] = ()  # kinds of markup that the usual rules cut


class MentionTokenizer(QuickTokenizer):
    """spaCy's tokenizer, which also reads awkward text and learns cuts from gold."""

    learned = LearnedRules()

    def __call__(self, text: str) -> Doc:
        if is_awkward(text):
            return tokenize_awkward(text, super().__call__)
        return super().__call__(text)

    @property
    def learned_cuts(self) -> list[str]:
        """The patterns that training has added to the infixes."""
        return list(self.learned.cuts)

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
            self.add_rules(learned_rules(spacy.load(source)))
        if learn:
            self._learn_from(
                lambda: (
                    example.reference
                    for example in progress(get_examples(), "Finding the cuts", "examples")
                )
            )

    def _learn_from(self, docs: Callable[[], Iterable[Doc]]) -> None:
        self.add_rules(LearnedRules(cuts=tuple(learn_cuts(docs(), self))))

    def add_rules(self, rules: LearnedRules) -> None:
        if cuts := [cut for cut in rules.cuts if cut not in self.learned.cuts]:
            self.infix_finditer = re.compile(
                "|".join([self._infix_pattern(), *cuts])
            ).finditer
        kinds = dict.fromkeys([*self.learned.markup_as_words, *rules.markup_as_words])
        self.learned = LearnedRules((*self.learned.cuts, *cuts), tuple(kinds))

    def _infix_pattern(self) -> str:
        find_infixes: Any = self.infix_finditer
        return find_infixes.__self__.pattern if find_infixes else "(?!)"

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        saved = srsly.msgpack_loads(super().to_bytes(exclude=exclude))
        return srsly.msgpack_dumps(saved | {"learned": list(self.learned)})

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Tokenizer:
        super().from_bytes(bytes_data, exclude=exclude)
        if (learned := srsly.msgpack_loads(bytes_data).get("learned")) is None:
            old = self._infix_pattern().split(_OLD_CUT)[1:]
            cuts = [cut for cut in old if not _OLD_MARKUP.match(cut)]
            learned = cuts, _OLD_MARKUP.findall("".join(old))
        self.learned = LearnedRules(*map(tuple, learned))
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return *super().__reduce__()[:2], {"learned": self.learned}


class MarkupTokenizer(MentionTokenizer):
    """Our tokenizer, which also makes each piece of markup a token, and cuts at delimiters."""

    def __call__(self, text: str) -> Doc:
        marks, is_delimited = [], has_delimiters(text)
        if is_delimited or MAY_BE_MARKUP.search(text):
            marks = find_markup(text, frozenset(self.learned.markup_as_words)).marks
        if marks or is_delimited or is_awkward(text):
            return tokenize_awkward(text, partial(Tokenizer.__call__, self), marks)
        return Tokenizer.__call__(self, text)

    def _learn_from(self, docs: Callable[[], Iterable[Doc]]) -> None:
        self.add_rules(LearnedRules(markup_as_words=tuple(kinds_cut_by_gold(docs()))))
        super()._learn_from(docs)


def learned_rules(nlp: Language) -> LearnedRules:
    """Gives what the pipeline's tokenizer has learned, which is nothing unless it is ours."""
    return getattr(nlp.tokenizer, "learned", LearnedRules())


def add_learned_rules(nlp: Language, rules: LearnedRules) -> None:
    """Let the pipeline's tokenizer, if it is ours, cut where another has learned to."""
    if isinstance(nlp.tokenizer, MentionTokenizer):
        nlp.tokenizer.add_rules(rules)


def build_tokenizer(markup: bool = True) -> Callable[[Language], Callable[[str], Doc]]:
    return partial(_create_tokenizer, MarkupTokenizer if markup else MentionTokenizer)


def blank(lang: str, tokenizer: dict[str, Any] | None = None) -> Language:
    """Gives an empty pipeline that by default tokenises as the default configs do."""
    tokenizer = tokenizer or {"@tokenizers": TOKENIZER}
    return spacy.blank(lang, config={"nlp": {"tokenizer": tokenizer}})


def read_markup_too(nlp: Language) -> None:
    """Let a pipeline with spaCy's tokenizer read markup as ours does, and keep its own rules.

    Any other tokenizer stays, as we could not save it inside ours.
    """
    if type(host := nlp.tokenizer) is not Tokenizer:
        return
    rules: Any = host
    names = ("prefix_search", "suffix_search", "infix_finditer", "token_match", "url_match")
    nlp.tokenizer = MarkupTokenizer(
        nlp.vocab,
        rules=rules.rules,
        faster_heuristics=rules.faster_heuristics,
        **{name: getattr(rules, name) for name in names},
    )
    nlp.config["nlp"]["tokenizer"] = {"@tokenizers": TOKENIZER, "markup": True}


def _create_tokenizer(kind: type[MentionTokenizer], nlp: Language) -> Callable[[str], Doc]:
    native, defaults = nlp.default_config["nlp"]["tokenizer"], nlp.Defaults
    # Languages such as Chinese segment words by other means than rules.
    if native["@tokenizers"] != "spacy.Tokenizer.v1":
        create = spacy.registry.resolve({"create": native})["create"]
        return cast(Callable[[str], Doc], create(nlp))
    rules = dict(defaults.tokenizer_exceptions or {})
    prefixes = [r"-{2,}", *map(str, defaults.prefixes or ())]  # --Get
    infixes = [*_INFIXES, *map(str, defaults.infixes or ()), *_FOOTNOTE_INFIXES]
    suffixes = [*map(str, defaults.suffixes or ()), *_FOOTNOTE_SUFFIXES]
    if nlp.lang == "en":
        titles = sorted(ABBREVIATED_TITLES)
        # In capitals, two letters are more often a name: "in the FT."
        for title in titles + [title.upper() for title in titles if len(title) > 2]:
            rules.setdefault(f"{title}.", [{ORTH: f"{title}."}])
    # Built in one go, because each later change of a rule reads all the exceptions again.
    tokenizer = kind(
        nlp.vocab,
        rules=rules,
        prefix_search=compile_prefix_regex(prefixes).search,
        suffix_search=compile_suffix_regex(suffixes).search,
        infix_finditer=re.compile("|".join(infixes)).finditer,
        token_match=defaults.token_match,
        url_match=defaults.url_match,
    )
    if nlp.lang in ("de", "en"):
        tokenizer.spare_plain_words()
    return tokenizer
