"""Web pages, Markdown, exports and PDFs."""

from unicodedata import normalize

import pytest
import spacy
from helpers import KEYS, fit, found, pairs, small
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc
from spacy.training import Example

from spacy_mdrnn.markup import find_markup
from spacy_mdrnn.text.segmenter.segments import default_segmenter
from spacy_mdrnn.text.tokenizer import blank

NLP, HOST = blank("en"), spacy.blank("en")


def read(text, nlp=NLP):
    """What the network gets, with a slash between segments."""
    return " / ".join(" ".join(s.words) for s in default_segmenter()([nlp(text)]).listed())


@pytest.fixture(scope="module")
def web():
    return spacy.load("en_mg_web")


@pytest.mark.parametrize(
    "text, words",
    [
        ('by <a href="/a b" download>Ilse <B>Vos</B></a>\'s aunt', "by Ilse Vos 's aunt"),
        ("<tr><td>Ilse</td><td>Ghent</td></tr>", "Ilse / Ghent"),
        ("Ilse<br/>Vos<!-- draft -->Ghent", "Ilse / Vos Ghent / draft"),
        ("Ilse<!-- --> <!-- -->Vos", "Ilse Vos"),
        ("<span>Ilse </span><span>Vos</span><span>Ghent</span>", "Ilse Vos / Ghent"),
        ("<b>I</b>lse V&shy;os<sup>a</sup>", "Ilse Vos a"),
        ('to <a title="Bo &amp; Jo" id="Al">Ilse</a> Vos', "to Ilse Vos / Bo & Jo"),
        ('<meta name="author" content="Ilse"><meta name=viewport content=Wide>', "Ilse"),
        ('<script type="application/ld+json">{"name": "Ilse"}</script>', "name : Ilse"),
        ("<![if !supportLists]>Ilse<![endif]> Vos", "Ilse Vos"),
        ("[10:42 AM][Ilse] hi", "[ 10:42 AM ] [ Ilse ] hi"),
        ("<Mark> hi\n<link> so", "< Mark > hi / < link > so"),
        ("`<script>` Ilse\n\n`</script>`", "< script > Ilse / < /script >"),
        ("\x1b[1;31mIlse Vos\x1b[0m and \x0304Bo\x03", "Ilse Vos and Bo"),
        ("<p>Ilse\n  Vos</p><pre>Jan\nBo</pre>", "Ilse Vos / Jan / Bo"),
        ("who=Ilse Vos&city=Ghent[^1]", "who = Ilse Vos & city = Ghent"),
        ("<who>Ilse</who><where>Ghent</where>", "Ilse / Ghent"),
        ("Ilse<style>b { top: 0 }</style>Vos", "Ilse / Vos"),
        (
            "Jos&eacute;&nbsp;Ruiz of AT&amp;T said &#34;no&quot;",
            'José Ruiz of AT&T said " no "',
        ),
        (
            "[**Ilse** Vos](https://a.be/x_(y)) in [![Ghent](g.png)](/g)",
            "Ilse Vos in Ghent",
        ),
        ("***Ilse*** and __Jan _de_ Wit__, ~~not~~ `Bo`", "Ilse and Jan de Wit , not Bo"),
        ("## Ilse Vos ##\nsang\n* Jan\n* Bo", "Ilse Vos / sang / Jan / Bo"),
        ("| Ilse | Ghent |\n|---|:--:|\n| Jan | Liège |", "Ilse / Ghent / Jan / Liège"),
        (
            "== Life ==\n'''Ilse''' of [[Gent|Ghent]] and [[Liège]]",
            "Life / Ilse of Ghent and Liège",
        ),
        ("> She met the mayor of\n> Ghent", "She met the mayor of Ghent"),
        ('{"a":7,"b":["Zo\\u00eb","Bo"]}', "a : 7 / b / Zoë / Bo"),
        ('got {"a": "Ilse\\nVos", "b": "cut o', "got / a : Ilse / Vos / b : cut o"),
        ('"Ilse Vos","Ghent"', "Ilse Vos / Ghent"),
        ("Ilse Vos,Ghent\nBo\tLiège", "Ilse Vos / Ghent / Bo / Liège"),
        ('last_name;n\n"Vos; I";41', "last_name / n / last name : Vos ; I / 41"),
        ("7,Vos,41,120\n8,Wit,29,300", "7 / Vos / 41 / 120 / 8 / Wit / 29 / 300"),
        ("104,Ilse Vos,7,Ghent", "104 / Ilse Vos / 7 / Ghent"),
        ("user=\"Ilse\" aunt='Bo' ok=yes", "user = \" Ilse \" aunt = ' Bo ' ok = yes"),
        (
            "at Stan-\r\n  ford, AMSTER-\nDAM or Lon\u00ad\ndon",
            "at Stanford , AMSTERDAM or London",
        ),
        ("an Anglo-\nFrench of\ufb01ce of Mc-\nCoy", "an Anglo - French office of McCoy"),
    ],
)
def test_what_is_read(text, words):
    assert read(text) == words


@pytest.mark.parametrize(
    "text",
    [
        "a < b and c > d, or a<b and c>d",
        "For T<Tc it holds (n=12), as Ilse showed, and for T>Tc it melts",
        "Hi,I paid $1,000 for N,N-dimethyl today.",
        "snake_case_name, 2*3*4 and 2 * 3 * 4",
        "AT&T paid 1,000,000.50 for R&D; so",
        "Ilse <ilse_vos@example.com> and <Jan Peeters>",
        "See https://example.com/_a_/b,c?d=e&copy;f=*g* or #4",
        'He said, "It\'s so," and left C:\\new\\table',
    ],
)
def test_what_stays_as_it_is(text):
    plain = blank("en", {"@tokenizers": "spacy-mdrnn.Tokenizer.v2"})
    assert read(text) == " ".join(token.text for token in plain(text))


def test_each_piece_of_markup_is_a_token():
    tokens = [token.text for token in NLP('<a href="x">Bo</a>&nbsp;[Jo](y) **Al**')]
    assert tokens == [
        '<a href="x">',
        "Bo",
        "</a>",
        "&nbsp;",
        "[",
        "Jo",
        "](y)",
        "**",
        "Al",
        "**",
    ]


def test_a_hosts_tokens_are_read_without_their_markup():
    assert (
        read("by <b>Ilse Vos</b> in Den-\nver<p>Bo", HOST) == "by Ilse Vos in Denver / Bo"
    )


def test_names_are_found_whole(web):
    text = "<p><b>Ilse</b> <i>Vos</i> left Stan-\nford University for a Denver-\nbased firm.</p>"
    assert pairs(web(text).ents) == [
        ("Ilse</b> <i>Vos", "PERSON"),
        ("Stan-\nford University", "ORG"),
        ("Denver", "GPE"),
    ]


PIECES = [
    *"<>*_[]()|#`&;\"',=-\n ",
    "<b>",
    "</b>",
    "<p>",
    "](x)",
    "&amp;",
    "Ilse",
    "met",
    ".",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


@given(st.lists(TEXTS, min_size=1, max_size=3), st.sampled_from([NLP, HOST]))
def test_a_batch_is_cut_as_each_of_its_docs_is(texts, nlp):
    def cut(docs):
        return [
            (s.words, s.tokens.tolist(), s.end, s.gaps.tolist())
            for s in default_segmenter()(docs).listed()
        ]

    docs = list(nlp.pipe(texts))
    assert cut(docs) == [segment for doc in docs for segment in cut([doc])]


@given(text=TEXTS)
def test_no_span_starts_or_ends_on_markup(web, text):
    doc, marks = web(text), find_markup(text).marks
    hidden = {at for m in marks if not m.meaning.strip() for at in range(m.start, m.end)}
    assert doc.text == text
    for span in (*doc.ents, *doc.spans["mg"]):
        assert hidden.isdisjoint([span.start_char, span.end_char - 1])


@pytest.mark.parametrize(
    "unit",
    [
        "<a ",
        '<a b="c" ',
        "<script>",
        "<!--",
        "[",
        "[a](",
        "[[a|",
        "*a ",
        "_a ",
        "''a ",
        "{{",
        ' :"',
        '["',
        '<a x="<a y=" ',
        "[a][",
        '[a](b "',
    ],
)
def test_marks_that_are_never_closed(unit):
    """A search that read on to the end from each of them would take minutes."""
    text = '":\\ ' + unit * (300_000 // len(unit))
    assert len(find_markup(text).marks) <= len(text) // len(unit)


@pytest.mark.parametrize(
    "text, names",
    [
        ("id,name,city\n12,Ngozi Okafor,Lagos", ["Ngozi Okafor", "Lagos"]),
        ("first,last\nChidi,Eze", ["Chidi", "Eze"]),
        (
            '<img alt="Marit Halloran at her desk">Bo Lindgren',
            ["Marit Halloran", "Bo Lindgren"],
        ),
        (
            '<input value="Ngozi Okafor" aria-label="Ask Ann Lee">',
            ["Ngozi Okafor", "Ann Lee"],
        ),
        ("See [Maria Gonzalez][staff-page].", ["Maria Gonzalez"]),
        ("\x1b[31mNgozi Okafor\x1b[0m logged in", ["Ngozi Okafor"]),
    ],
)
def test_names_in_fields(web, text, names):
    assert [e.text for e in web(text).ents if e.label_ in ("PERSON", "GPE")] == names


@pytest.mark.parametrize("name", ["en_mg_web", "de_mg_web"])
def test_decomposed_accents_change_nothing(name):
    nlp = spacy.load(name)
    text = (
        "Für Jürgen Müller wäre Köln schöner als Zürich, sagte gestern der Bürgermeister von\n"
        "Nürnberg zu José Núñez. José flew to São Paulo with Chloé. Her café is in Malmö."
    )

    def spans(form):
        doc = nlp(normalize(form, text))
        return [
            (normalize("NFC", span.text), span.label_, span._.mention_score)
            for span in (*doc.ents, *doc.spans["mg"])
        ]

    assert spans("NFD") == spans("NFC")
    assert "Jürgen Müller" in [text for text, *_ in spans("NFD")]


@pytest.mark.parametrize(
    "before, mention, after",
    [
        ("Put it in a ", "<div>", " here"),
        ('See <a title="', "Harbour", '">it</a>'),
        ('See <a id="', "Harbour", '">it</a>'),
    ],
)
def test_gold_may_mark_tags_or_what_is_inside_them(
    factory, before, mention, after, tmp_path
):
    nlp = blank("en")
    nlp.add_pipe(factory, config=small())
    gold = Doc(nlp.vocab, [before, mention, after], [False] * 3)
    gold.ents = gold.spans["mg"] = [spacy.tokens.Span(gold, 1, 2, "CODE")]
    nlp.initialize(lambda: [Example(nlp.make_doc(gold.text), gold)] * 2)
    fit(nlp, [Example(nlp.make_doc(gold.text), gold)]).to_disk(tmp_path)
    assert found(spacy.load(tmp_path)(gold.text), KEYS[factory]) == [(mention, "CODE")]
