"""However a document is written, we read the words that a parser of its standard gives."""

import json
import re

import html5lib
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from spacy_mdrnn.text.segmenter.segments import default_segmenter
from spacy_mdrnn.text.tokenizer import blank

NLP = blank("en")
WORDS = st.sampled_from(["Ilse", "Vos", "met", "Zoë", "Łukasz", "in", "Ghent", "de", "Wit"])
PHRASES = st.lists(WORDS, min_size=1, max_size=3).map(" ".join)
MANY = settings(max_examples=200)


def segments(text):
    """The words of each segment, and the gaps between them."""
    found = default_segmenter()([NLP(text)]).listed()
    return [(segment.words, segment.gaps[1:].tolist()) for segment in found]


def words_of(text):
    return re.findall(r"\w+", text)


def read(text):
    return words_of(" ".join(word for words, _ in segments(text) for word in words))


def shown_by_a_browser(page):
    """The words of the page, and after them those of its attributes for people."""
    texts, asides = [], []

    def walk(element):
        if isinstance(element.tag, str) and element.tag not in ("script", "style"):
            asides.extend(v for k, v in element.attrib.items() if k in ("alt", "title"))
            edge = " " if element.tag in ("p", "div", "li", "br", "h1", "td") else ""
            texts.extend([edge, element.text or ""])
            for child in element:
                walk(child)
            texts.append(edge)
        texts.append(element.tail or "")

    walk(html5lib.parse(page, namespaceHTMLElements=False))
    return words_of(" ".join(["".join(texts), *asides]))


def spaced(parts):
    return st.lists(parts, min_size=1, max_size=4).map(" ".join)


def filled(forms, *parts):
    return st.builds(str.format, st.sampled_from(forms), *parts)


ATTRIBUTES = filled(
    [
        *["", " hidden", " id=x1", ' class="x"href="/x"', " href=/a/b?c=d", ' a = "b"\n'],
        *[' data-tip="<b>No</b>"', ' onclick="if(a<b)go()"', " x='a > \"b\"'", ' @x.y="z"'],
        *[' title="{}"', " title='{}' id=\"No\"", ' TITLE="&lt;{}&gt;"', ' / x=""'],
    ],
    PHRASES,
)
ESCAPED = PHRASES.map(lambda text: "".join(f"&#x{ord(c):x};" for c in text))
INLINE_HTML = st.recursive(
    PHRASES | ESCAPED | st.just("Zo&euml;&nbsp;Vos &amp; Wit"),
    lambda inner: filled(
        [
            *[
                "<b{0}>{1}</b>",
                "<SPAN{0}>{1}</SPAN >",
                "<x-y{0}>{1}</x-y>",
                "{1}<br{0}>Vos",
            ],
            *["<i>{1} </i><i{0}>Vos</i>", "<!---->{1}<!-- -->", "<i{0}>V</i>os {1}"],
            *["<![if !x]>{1}<![endif]>", "{1} <script{0}>a<b;'</b>No'</script>"],
            '<img src="a.png" alt="Ilse Vos"/> {1}',
        ],
        ATTRIBUTES,
        spaced(inner),
    ),
    max_leaves=6,
)
PAGES = spaced(filled(["<p{}>{}</p>", "<div{}>\n{}\n</div>"], ATTRIBUTES, INLINE_HTML))


@MANY
@given(PAGES)
def test_html(page):
    assert read(page) == shown_by_a_browser(page)


LINKS = [
    *["[{}](/a_b_c)", "[{}](<a b>)", "[{}]()", "[{}](https://a.be/x_(y)?z=*)", "[{}][]"],
    *['[{}](/a "Ilse Vos")', "[{}](/a 'Ilse')", "[{}]( /a (Vos) )", "[{}][staff-page]"],
    *["[{}][Staff  Page]", "[de [in] {}](/a)", "[![{}](a.png)](/a)"],
]
INLINE_MARKDOWN = st.one_of(
    PHRASES,
    filled(["*{}*", "**{}**", "__{}__", "***{}* de**", "**de *{}***", "`{}`"], PHRASES),
    filled(["\\*{}\\*", "{}\\\nVos", "<b>{}</b>", "**V**os {}", "&quot;{}"], PHRASES),
    filled(LINKS, PHRASES | filled(["**{}**", "_{}_"], PHRASES)),
)
BLOCKS = ["{}", "# {} #", "> {}", "* {}\n* Vos", "- {}", "{}\n===", "~~~\nVos\n~~~\n{}"]
DEFINITIONS = "\n\n[staff-page]: https://a.be/No\n[staff page]: </No>\n"


@MANY
@given(st.lists(filled(BLOCKS, spaced(INLINE_MARKDOWN)), min_size=1, max_size=3))
def test_markdown(blocks):
    text = "\n\n".join([*blocks, "[Vos][staff-page] [Wit][staff page]"]) + DEFINITIONS
    # We read a picture's text where it stands, so the order differs.
    assert sorted(read(text)) == sorted(shown_by_a_browser(MarkdownIt().render(text)))


STRINGS = st.lists(
    PHRASES | st.sampled_from(["\n", "\n\n", "\r\n", ". ", ' "Vos" ', " / ", " 😀 ", "\t"]),
    max_size=5,
).map("".join)
VALUES = st.recursive(
    STRINGS | st.integers(0, 99),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=6,
)
SPELLINGS = [
    lambda value: json.dumps(value, indent=2),
    lambda value: json.dumps(value, indent="\t", ensure_ascii=False).replace("\n", "\r\n"),
    lambda value: json.dumps(value, separators=(",", ":")),
    lambda value: json.dumps(value, separators=(" , ", " : ")),
    lambda value: json.dumps(value).replace("/", "\\/"),
    lambda value: json.dumps(value).replace("<", "\\u003c").replace(">", "\\u003e"),
]


def strings_in(value):
    if isinstance(value, dict):
        value = list(map(list, value.items()))
    return " ".join(map(strings_in, value)) if isinstance(value, list) else str(value)


@MANY
@given(st.dictionaries(WORDS, VALUES, min_size=1, max_size=3), st.sampled_from(SPELLINGS))
@example({"body": "Thanks,\nIlse Vos"}, SPELLINGS[0])
def test_json(value, spell):
    text = spell(value)
    assert read(text) == words_of(strings_in(json.loads(text)))
    assert [words for words, _ in segments(text)] == [
        words for words, _ in segments(json.dumps(value))
    ]


@given(PAGES, st.sampled_from(SPELLINGS))
def test_html_inside_json(page, spell):
    assert read(spell({"body": page})) == ["body", *shown_by_a_browser(page)]


@given(STRINGS.filter(str.strip))
def test_a_string_is_cut_as_its_text_is(text):
    assert [words for words, _ in segments(json.dumps([text]))] == [
        words for words, _ in segments(text)
    ]
