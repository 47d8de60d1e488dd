"""The pages, in headless Chromium."""

import json
import shutil
from pathlib import Path

import pytest
from helpers import TEXT
from playwright.sync_api import sync_playwright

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


@pytest.mark.slow
def test_the_report(report, page):
    page.goto(report.as_uri())
    assert page.locator("b, i, u").count() == 0
    assert page.locator("li header").all_text_contents() == [
        f"{e} · <u>" for e in ("spurious", "label", "missed")
    ]
    assert set(page.locator(".text").all_text_contents()) == {HOSTILE}
    page.select_option("[name=label]", LABEL)
    assert page.locator("mark mark.focus").all_text_contents() == ["Ghent", "Ghent"]
    page.select_option("[name=label]", "")
    page.select_option("[name=error]", "missed")
    # It crosses another span, so it is drawn in two pieces.
    assert page.locator("mark.focus").all_text_contents() == ["Port", " Inc"]
    assert page.locator("output").text_content() == "1 of 1 shown"


@pytest.mark.slow
def test_the_view_of_predictions(cli, models, page):
    Path("in.jsonl").write_text("\n".join([json.dumps({"text": TEXT})] * 101))
    cli("predict", models["span_proposer"], "in.jsonl", "view.html")
    page.goto(Path("view.html").resolve().as_uri())
    assert page.locator("mark mark").all_text_contents() == ["Ghent"] * 100
    page.click("button")
    assert page.locator("li").count() == 101
