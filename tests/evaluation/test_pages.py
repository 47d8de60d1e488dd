"""The pages, in headless Chromium."""

import json
import re
import shutil
from pathlib import Path

import pytest
from helpers import TEXT
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import sync_playwright

from spacy_mdrnn.pages import entries, write_page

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


@pytest.fixture
def page():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        page, faults = playwright.chromium.launch(executable_path=path).new_page(), []
        page.on("pageerror", faults.append)
        page.on(
            "request",
            lambda request: request.url.startswith("file:") or faults.append(request),
        )
        yield page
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
        {"start": start, "end": start + length, "label": "A", "score": None}
        for start, length in extents
        if start + length <= len(text)
    ]
    whole, found = "", []
    for entry in entries("id", text, spans):
        assert all(0 <= a < b <= len(entry["text"]) for a, b, *_ in entry["rows"][""])
        found += [(len(whole) + a, len(whole) + b) for a, b, *_ in entry["rows"][""]]
        whole += entry["text"]
    assert whole == text
    assert sorted(found) == sorted((span["start"], span["end"]) for span in spans)


def show(page, text, spans):
    keys = ("start", "end", "label", "score", "kind")
    shown = entries("id", text, [dict(zip(keys, s, strict=True)) for s in spans])
    write_page(Path("view.html"), "predictions", title="Mentions", entries=shown)
    page.goto(Path("view.html").resolve().as_uri())
    page.wait_for_selector("mark")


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
    assert page.locator(":checked").count() - page.locator("option").count() == 3
    assert page.input_value("[name=score]") == "0.85"


@pytest.mark.slow
def test_a_book_is_drawn_only_where_it_is_read(cli, page):
    line, count = "Ann met Bob.\n\n", 20_000
    spans = [
        (at, at + 3, "PER", 1, "name") for at in range(0, len(line) * count, len(line))
    ]
    text = line * count + "Zoe left."
    show(page, text, [*spans, (len(text) - 9, len(text) - 6, "PER", 1, "name")])
    assert page.locator("mark").count() < count / 20
    assert page.locator(".frequent button").all_text_contents() == [
        "AnnPER20,000",
        "ZoePER1",
    ]
    page.click(".frequent button:has-text('Zoe')")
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
def test_a_narrow_window_in_the_dark(report, page):
    page.set_viewport_size({"width": 340, "height": 600})
    page.emulate_media(color_scheme="dark")
    page.goto(report.as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    assert max(map(int, re.findall(r"\d+", colour(page, "body")))) < 50


def in_window(page, selector):
    return (
        0 <= page.locator(selector).first.bounding_box()["y"] < page.viewport_size["height"]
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
    page.click(".entities button:has-text('Angela Merkel')")
    assert marks(page, "mark.same") == ["Angela Merkel", "She"]
    page.click(".previous")
    assert page.locator("mark.focus.same").text_content() == "Merkel"
    assert in_window(page, "mark.focus")
    assert page.locator(".stepper output").text_content() == "3 of 3"
    page.click(".next")
    page.click("mark:text-is('He')")
    assert page.locator("mark.same").all_text_contents() == ["Tom Hanks", "He"]


@pytest.mark.slow
def test_a_printed_page_has_all_its_marks(cli, page):
    spans = [(at, at + 3, "PER", 1, "name") for at in range(0, 11 * 555, 11)]
    show(page, "Ann left.\n\n" * 555, spans)
    assert page.locator("mark").count() < 555
    page.pdf()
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
    page.locator("[name=score]").fill("")
    page.keyboard.type("0.85")
    page.click(".frequent button:has-text('Bob')")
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
