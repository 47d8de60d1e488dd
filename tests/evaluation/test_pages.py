"""The pages, in headless Chromium and Firefox."""

import json
import re
import shutil
from itertools import combinations
from pathlib import Path

import pdfminer.high_level
import pytest
from helpers import TEXT
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import sync_playwright

from spacy_mdrnn.pages import passages_of
from spacy_mdrnn.predict import page as view
from spacy_mdrnn.predict.index import EntityIndex

HOSTILE = "</script><b>🙂</b> {{7*7}} Ghent Port Inc"
LABEL = '<i>"A"</i>'


@pytest.fixture
def report(cli):
    def save(name, *spans):
        spans = [
            dict(zip(("start", "end", "label", "score"), s, strict=True)) for s in spans
        ]
        Path(name).write_text(
            json.dumps({"id": "<u>", "domain": "<u>", "text": HOSTILE, "spans": spans})
        )

    save("gold.jsonl", (26, 36, "ORG", 1), (26, 31, LABEL, 1), (32, 40, "ORG", 1))
    save("found.jsonl", (26, 36, "ORG", 0.9), (26, 31, "GPE", 0.6), (18, 25, "GPE", 0.5))
    cli("evaluate", "found.jsonl", "gold.jsonl", "--html", "report.html")
    return Path("report.html").resolve()


@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def launch(request, playwright):
    """Gives the browser that prefers a scheme of colours. Each is started once."""
    names = {
        "chromium": ["chromium", "chromium-browser"],
        "firefox": ["firefox", "firefox-esr"],
    }
    if not (path := next(filter(None, map(shutil.which, names[request.param])), None)):
        pytest.skip(f"{request.param} is not on the PATH")
    started = {}

    def browser_for(scheme):
        # With this channel, Playwright drives a stock Firefox, which emulates no scheme.
        preferences = {
            "layout.css.prefers-color-scheme.content-override": int(scheme == "light"),
            "browser.sessionhistory.max_total_viewers": 0,  # so that Back loads the page again
        }
        options = {"channel": "moz-firefox", "firefox_user_prefs": preferences}
        if scheme not in started:
            started[scheme] = getattr(playwright, request.param).launch(
                executable_path=path, **options if request.param == "firefox" else {}
            )
        return started[scheme]

    yield browser_for
    for browser in started.values():
        browser.close()


@pytest.fixture
def scheme():
    return "light"


@pytest.fixture
def browser(launch, scheme):
    return launch(scheme)


@pytest.fixture
def page(browser, scheme):
    page, faults = browser.new_page(color_scheme=scheme), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda r: r.url.startswith(("file:", "about:")) or faults.append(r))
    page.set_default_timeout(15_000)
    yield page
    page.close()
    assert not faults


def test_users_text_is_no_markup(report):
    content = report.read_text("utf-8")
    assert not any(markup in content for markup in ("<b>", "<i>", "<u>", "http:", "https:"))
    assert content.count("<svg") == 2


def entries_of(path):
    found = re.findall(r'"application/json">(.*?)</script>', path.read_text("utf-8"), re.S)
    return json.loads(found[0])


def test_an_error_has_its_offsets_and_a_long_gold_mention_whole(cli):
    text = "So " + "very " * 60 + "long a mention. " + "More. " * 40
    for name, start, end, label in [("gold", 3, 317, "A"), ("found", 153, 157, "B")]:
        spans = [{"start": start, "end": end, "label": label}]
        if name == "found":
            spans.append({"start": 3, "end": 317, "label": "A"})
        Path(f"{name}.jsonl").write_text(
            json.dumps({"id": "d", "text": text, "spans": spans})
        )
    cli("evaluate", "found.jsonl", "gold.jsonl", "--html", "report.html")
    [entry] = entries_of(Path("report.html"))
    assert entry["heading"] == "spurious · d · predicted 153–157"
    [(start, end, *_)] = entry["rows"]["gold"]
    assert entry["text"][start:end] == text[3:317]


@given(
    st.lists(st.sampled_from(["a" * 700, "b ", "\n", "\n\n", ". ", "🙂"]), max_size=40),
    st.lists(st.tuples(st.integers(0, 9000), st.integers(1, 2000)), max_size=10),
)
def test_a_long_text_is_cut_with_nothing_lost(parts, extents):
    text = "".join(parts)
    spans = [
        [start, start + length] for start, length in extents if start + length <= len(text)
    ]
    whole, found = "", []
    for passage, inside in passages_of(text, spans):
        assert all(0 <= a < b <= len(passage) for a, b in inside)
        found += [[len(whole) + a, len(whole) + b] for a, b in inside]
        whole += passage
    assert whole == text
    assert sorted(found) == sorted(spans)


def record(text, spans, **fields):
    keys = ("start", "end", "label", "score", "kind")
    found = [dict(zip(keys, s, strict=True)) | {"text": text[s[0] : s[1]]} for s in spans]
    return {"text": text, "spans": found, **fields}


def show_all(page, records):
    view.write_view(
        Path("view.html"), records, EntityIndex(records, False), False, iter([])
    )
    page.goto(Path("view.html").resolve().as_uri())
    page.wait_for_selector(".entries li")


def show(page, text, spans):
    show_all(page, [record(text, spans)])
    marks(page)


def open_entry(page, name, document=0):
    entry = page.locator(
        ".index details", has=page.locator(f"summary bdi:text-is('{name}')")
    )
    entry.locator("summary").click()
    entry.locator("button").nth(document).click()


def tick(page, name, value, checked=True):
    page.locator(f"fieldset.{name}s").get_by_label(value, exact=True).set_checked(checked)


def marks(page, selector="mark"):
    page.locator(".entries").scroll_into_view_if_needed()
    page.wait_for_selector(selector)
    return page.locator(selector).all_text_contents()


def colour(page, selector):
    return page.locator(selector).first.evaluate("e => getComputedStyle(e).backgroundColor")


@pytest.mark.slow
def test_the_report(report, page):
    page.goto(report.as_uri())
    assert page.locator("b, i, u").count() == 0
    assert page.locator("li header").all_text_contents() == [
        "spurious · <u> · predicted 18–25",
        "label · <u> · gold 26–31 · predicted 26–31",
        "missed · <u> · gold 32–40",
    ]
    assert set(page.locator(".text").all_text_contents()) == {HOSTILE}
    tick(page, "label", LABEL)
    assert marks(page, "mark mark.focus") == ["Ghent", "Ghent"]
    page.click("button[data-label=ORG][data-error=missed]")
    # It crosses another span, so it is drawn in two pieces.
    assert marks(page, "mark.focus") == ["Port", " Inc"]
    assert page.locator("output").text_content() == "1 of 3 errors"
    in_report = colour(page, "mark.focus")
    assert in_report == colour(page, "td .label:text-is('ORG')")
    show(page, "Acme", [(0, 4, "ORG", 1, None)])
    assert colour(page, "mark") == in_report


@pytest.mark.slow
def test_the_view_of_predictions(cli, models, page):
    Path("in.jsonl").write_text("\n".join([json.dumps({"text": TEXT})] * 2501))
    cli("predict", models["span_proposer"], "in.jsonl", "view.html")
    page.goto(Path("view.html").resolve().as_uri())
    page.wait_for_selector("mark mark")
    assert page.locator("mark mark").first.text_content() == "Ghent"
    page.select_option(".pages", "Page 2 of 2")
    assert page.locator(".entries header").all_text_contents() == ["2501"]


@pytest.mark.slow
def test_filters_and_back(cli, page):
    spans = [(0, 3, "PER", 0.9, "name"), (4, 7, "PER", 0.4, "pronoun")]
    spans += [(8, 12, "LOC", 0.8, "name"), (13, 17, "ORG", 0.7, "name")]
    show(page, "Ann her Rome Acme", spans)
    assert page.locator(".tag span").first.get_attribute("data-details") == "name 0.90"
    tick(page, "label", "PER")
    tick(page, "label", "LOC")
    assert marks(page) == ["Ann", "her", "Rome"]
    tick(page, "kind", "name")
    assert marks(page) == ["Ann", "Rome"]
    page.fill("[name=score]", "0.85")
    page.keyboard.press("Enter")
    assert marks(page) == ["Ann"]
    page.goto("about:blank")
    page.go_back()
    assert marks(page) == ["Ann"]
    assert page.locator("input:checked").count() == 3
    assert float(page.input_value("[name=score]")) == 0.85


@pytest.mark.slow
def test_a_book_is_drawn_only_where_it_is_read(cli, page):
    line, count = "Ann met Bob.\n\n", 20_000
    spans = [
        (at, at + 3, "PER", 1, "name") for at in range(0, len(line) * count, len(line))
    ]
    text = line * count + "Zoe left."
    show(page, text, [*spans, (len(text) - 9, len(text) - 6, "PER", 1, "name")])
    assert page.locator("mark").count() < count / 20
    assert page.locator(".index summary bdi").all_text_contents() == ["Ann", "Zoe"]
    open_entry(page, "Zoe")
    box = page.locator("mark.focus:text-is('Zoe')").bounding_box()
    assert 0 <= box["y"] < page.viewport_size["height"]


@pytest.mark.slow
def test_an_arabic_word_stays_joined_at_the_edges_of_a_span(cli, page):
    """Its letters then take as much room as they do without the span."""
    word = "ببببب"
    width = """text => {
        const range = document.createRange(), walker = document.createTreeWalker(text, 4);
        let total = 0;
        while (walker.nextNode()) {
            range.selectNodeContents(walker.currentNode);
            total += range.getBoundingClientRect().width;
        }
        return total;
    }"""
    show(page, word, [(0, 5, "LOC", 1, None)])
    whole = page.locator(".text").evaluate(width)
    show(page, word, [(1, 3, "LOC", 1, None)])
    assert page.locator(".text").evaluate(width) == pytest.approx(whole, abs=1)
    assert page.locator(".text > :last-child").get_attribute("data-label") == "LOC"


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["dark"])
def test_a_narrow_window_in_the_dark(report, page):
    page.set_viewport_size({"width": 340, "height": 600})
    page.goto(report.as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    assert max(map(int, re.findall(r"\d+", colour(page, "body")))) < 50


def in_window(page, selector):
    return (
        -1 < page.locator(selector).first.bounding_box()["y"] < page.viewport_size["height"]
    )


@pytest.mark.slow
def test_an_entitys_mentions_are_marked_and_stepped_through(cli, page):
    filler = "It rained on the fields.\n\n" * 300
    text = (
        f"Angela Merkel smiled. She waved to Tom Hanks. He left.\n\n{filler}Merkel slept."
    )
    Path("in.txt").write_text(text)
    cli("predict", "en_mg_web", "in.txt", "view.html")
    page.goto(Path("view.html").resolve().as_uri())
    page.select_option("[name=layer]", "mention")
    open_entry(page, "Angela Merkel")
    assert marks(page, "mark.same")[:2] == ["Angela Merkel", "She"]
    page.click(".previous")
    assert page.locator("mark.focus.same").text_content() == "Merkel"
    assert in_window(page, "mark.focus")
    assert page.locator(".stepper output").text_content() == "3 of 3"
    assert page.locator(".stepper bdi").text_content() == "Angela Merkel"
    page.click(".next")
    page.click("mark:text-is('He')")
    assert page.locator("mark.same").all_text_contents() == ["Tom Hanks", "He"]


@pytest.mark.slow
def test_a_printed_page_has_all_its_marks(cli, page):
    spans = [(at, at + 3, "PER", 1, "name") for at in range(0, 11 * 555, 11)]
    show(page, "Ann left.\n\n" * 555, spans)
    assert page.locator("mark").count() < 555
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("mark").count() == 555


@pytest.mark.slow
@pytest.mark.parametrize("text", ["We met عمر زيد today", "قابلنا Ann Bob اليوم"])
def test_a_tag_stays_beside_its_mention_against_the_texts_direction(cli, page, text):
    extents = [match.span() for match in re.finditer(r"\S+", text)][-3:-1]
    show(page, text, [(*extent, "PER", 1, None) for extent in extents])
    words = """mark => {
        const range = document.createRange();
        range.selectNodeContents(mark.firstChild);
        const [word, tag] = [range, mark.querySelector(".tag")].map(e => e.getBoundingClientRect());
        return [word.left, Math.max(word.left - tag.right, tag.left - word.right)];
    }"""
    first, second = (mark.evaluate(words) for mark in page.locator("mark").all())
    assert max(first[1], second[1]) < 12
    assert (first[0] > second[0]) == text.startswith("We")  # The words keep their order.


@pytest.mark.slow
def test_the_first_click_after_a_score_counts_and_scores_are_exact(cli, page):
    show(page, "Ann Bob Cy", [(0, 3, "PER", 0.846, None), (4, 7, "PER", 0.85, None)])
    page.locator(".index summary", has_text="Bob").click()
    page.locator("[name=score]").fill("")
    page.keyboard.type("0.85")
    page.click(".index [open] button")
    assert marks(page) == marks(page, "mark.focus") == ["Bob"]


@pytest.mark.slow
def test_moving_about_a_report_of_two_sections(cli, page):
    text = "Ann Lee met Acme Inc in Rome."
    wrong = [{"start": 0, "end": 3, "label": "X"}, {"start": 24, "end": 28, "label": "Y"}]
    records = [{"text": text, "spans": wrong[: 1 + (n == 0)]} for n in range(100)]
    Path("gold.jsonl").write_text("\n".join(map(json.dumps, records)))
    cli("evaluate", "en_mg_web", "gold.jsonl", "--html", "report.html")
    page.goto(Path("report.html").resolve().as_uri())
    page.click("a[href='#section-2']")
    assert in_window(page, "#section-2")
    page.go_back()

    first = page.locator(".listing").first
    first.locator(".entries li").nth(80).scroll_into_view_if_needed()
    first.get_by_label("Y", exact=True).check()
    assert in_window(page, ".entries li")

    button = "button[data-label=X][data-error='']"
    page.locator(button).first.click()
    assert first.locator("output").text_content().startswith("100 of")
    page.go_back()
    assert page.url.endswith("report.html") and in_window(page, button)
    assert first.locator("output").text_content().startswith("1 of")


def articles(count, lines=1):
    """Each has Ann at its start and at its end, and the third ones have Rome too."""
    text = (
        "Ann saw Rome.\n\n" + "It rained on the fields all day.\n\n" * lines + "Ann left."
    )
    spans = [(0, 3, "PER", 0.9, None), (len(text) - 9, len(text) - 6, "PER", 0.6, None)]
    return [
        record(text, [*spans, *[(8, 12, "GPE", 0.9, None)] * (n % 3 == 0)], id=f"doc{n}")
        for n in range(count)
    ]


def is_uncovered(page, selector):
    return page.locator(selector).first.evaluate(
        """mark => {
            const box = mark.getClientRects()[0];
            return mark.contains(document.elementFromPoint(box.left + 4, box.top + box.height / 2));
        }"""
    )


@pytest.mark.slow
def test_the_index_is_searched_and_leads_to_a_mention(cli, page):
    names = [
        record(f"Zoë No{n}", [(0, 6 + len(str(n)), "PER", 1, None)]) for n in range(150)
    ]
    show_all(page, [*articles(2600), *names])
    assert page.locator(".index summary").count() == 100
    page.click(".more")
    assert page.locator(".index summary").count() == 152
    page.fill("[type=search]", "no149 zoe")
    open_entry(page, "Zoë No149")
    assert page.locator("mark.focus").text_content() == "Zoë No149"
    assert is_uncovered(page, "mark.focus")


@pytest.mark.slow
def test_a_full_page_says_what_it_leaves_out(cli, page, monkeypatch):
    monkeypatch.setattr(view, "_MOST_DOCUMENTS", 2)
    show_all(page, articles(5))
    assert "lacks the text of the last 3 documents" in page.text_content(".summary")
    assert "5 documents" in page.locator(".index summary").first.text_content()


@pytest.mark.slow
def test_a_filter_keeps_texts_whole_and_keeps_the_place_and_the_stepper(cli, page):
    show_all(page, articles(9, lines=150))
    open_entry(page, "Ann", document=3)
    before = page.locator("mark.focus").bounding_box()["y"]
    whole = page.locator(".text").all_text_contents()
    page.fill("[name=score]", "0.7")
    assert page.locator(".text").all_text_contents() == whole
    assert page.locator(".stepper output").text_content() == "4 of 9"
    assert page.locator("mark.focus").bounding_box()["y"] == pytest.approx(before, abs=40)
    tick(page, "label", "GPE")
    assert page.locator("output.count").text_content() == "3 of 9 documents"
    assert page.locator(".text").all_text_contents() == whole[: len(whole) // 3]


@pytest.mark.slow
def test_on_a_phone_nothing_covers_the_mention(cli, page):
    page.set_viewport_size({"width": 375, "height": 667})
    show_all(page, articles(3, lines=40))
    open_entry(page, "Ann")
    for _ in range(6):
        assert is_uncovered(page, "mark.focus")
        page.click(".next")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


@pytest.mark.slow
def test_back_undoes_a_filter(report, page):
    page.goto(report.as_uri())
    tick(page, "error", "missed")
    assert page.locator("output").text_content() == "1 of 3 errors"
    page.evaluate("history.back()")
    page.wait_for_selector("output:text-is('3 of 3 errors')")


@pytest.mark.slow
def test_a_pdf_has_every_record_and_says_that_it_is_filtered(cli, page, browser):
    show_all(
        page, [record("Ann", [(0, 3, "PER", 0.9, None)], id=f"doc{n}") for n in range(2510)]
    )
    page.fill("[name=score]", "0.5")
    if browser.browser_type.name == "chromium":
        page.pdf(path="print.pdf")
        text = pdfminer.high_level.extract_text("print.pdf")
    else:
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        text = page.text_content(".listing")
    assert "doc2509" in text
    assert "Filtered by least score 0.5" in text


# The contrast of each text, and of the outline of the mark in focus, by WCAG's formula.
_COLOURS = """() => {
    const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    const painted = (colours) => {
        for (const colour of colours) { canvas.fillStyle = colour; canvas.fillRect(0, 0, 1, 1); }
        return [...canvas.getImageData(0, 0, 1, 1).data].slice(0, 3);
    };
    const behind = (e) =>
        e ? [...behind(e.parentElement), getComputedStyle(e).backgroundColor] : [];
    const light = (rgb) => 0.05 + rgb.map((v) => v / 255)
        .map((v) => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4)
        .reduce((sum, v, n) => sum + v * [0.2126, 0.7152, 0.0722][n], 0);
    const contrast = (colour, e) => {
        const [a, b] = [painted([colour]), painted(behind(e))].map(light);
        return Math.max(a / b, b / a);
    };
    const selector = "mark, .tag, .label, .note, .uses, header, .heat, a";
    const texts = [...document.querySelectorAll(selector)];
    const focus = document.querySelector("mark.focus");
    return [
        texts.map((e) => contrast(getComputedStyle(e).color, e)),
        focus && contrast(getComputedStyle(focus).outlineColor, focus.parentElement),
    ];
}"""


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_and_the_current_mention_have_enough_contrast(report, page, scheme):
    labels = ["PER", "ORG", "GPE", "LOC", "FAC", "NORP", "EVENT", "DATE", "PLANT", "OTHER"]
    show(
        page,
        "Ann " * 10,
        [(4 * n, 4 * n + 3, label, 1, None) for n, label in enumerate(labels)],
    )
    for mark in page.locator("mark").all()[:7]:
        mark.click()
        texts, focus = page.evaluate(_COLOURS)
        assert min(texts) >= 4.5 and focus >= 3
    hues = [page.evaluate(f"HUES.{label}") for label in ("GPE", "LOC", "FAC")]
    assert min(abs(a - b) for a, b in combinations(hues, 2)) >= 45
    page.goto(report.as_uri())
    marks(page)
    assert min(page.evaluate(_COLOURS)[0]) >= 4.5
