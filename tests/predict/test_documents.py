"""`predict` on a folder of documents as people have them, and its index of entities."""

import csv
import io
import zipfile
from email.message import EmailMessage
from pathlib import Path

import pytest
import spacy
from helpers import write

from spacy_mdrnn import api
from spacy_mdrnn.files import limits

_WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def docx(text):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as parts:
        parts.writestr("[Content_Types].xml", "<Types/>")
        body = f"<w:body><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:body>"
        parts.writestr(
            "word/document.xml", f'<w:document xmlns:w="{_WORD}">{body}</w:document>'
        )
    return content.getvalue()


def pdf(text):
    drawing = f"BT /F 12 Tf 20 100 Td ({text}) Tj ET"
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 200]/Contents 4 0 R/Resources{font}>>",
        f"<</Length {len(drawing)}>>stream\n{drawing}\nendstream",
    ]
    body = "".join(f"{n} 0 obj\n{each}\nendobj\n" for n, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF\n".encode()


def mail(body, **options):
    message = EmailMessage()
    message["From"], message["Subject"] = "Zoë Müller <z@example.org>", "Hello"
    message.set_content(body, **options)
    return message


@pytest.fixture(scope="module")
def ruler():
    nlp = spacy.blank("en")
    names = ["Ilse Vos", "Zoë Müller", "=Acme"]
    nlp.add_pipe("entity_ruler").add_patterns(
        [{"label": "PER", "pattern": n} for n in names]
    )
    return nlp


def test_each_kind_of_document_is_read_or_listed(ruler, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "OFFICE_XML_BYTES", 10_000)
    attached = mail("See this.")
    attached.add_attachment(
        docx("Ilse Vos signed."), "application", "msword", filename="a.docx"
    )
    readable = {
        "a.html": "<p>Ilse Vos came.</p>",
        "b.log": "[10:02] Ilse Vos logged in",
        "c.eml": mail("Grüße an Ilse Vos", cte="base64", charset="latin-1").as_bytes(),
        "d.eml": attached.as_bytes(),
        "e.docx": docx("Ilse Vos signed."),
        "f.pdf": pdf("Ilse Vos paid."),
        "g.csv": "who,age\nIlse Vos ,41\n",
        "h.json": '{"who": " Ilse Vos "}',
        "README": "Ask Ilse Vos about it, when she is in.",
    }
    unreadable = {
        "Thumbs.db": (b"\xd0\xcf\x11\xe0" + bytes(500), "NUL bytes"),
        "bomb.docx": (docx("a" * 20_000), "over the limit"),
        "broken.docx": (b"PK\x03\x04 and no more", "damaged"),
        "broken.zip": (b"PK\x03\x04 and no more", "cannot be unpacked"),
        "old.doc": (b"\xd0\xcf", "Save it as .docx"),
        "scan.pdf": (pdf(""), "OCR"),
    }
    write(tmp_path, readable | {name: content for name, (content, _) in unreadable.items()})
    write(tmp_path, {"drafts/x.txt": "Ilse Vos", "x.bak": "Ilse Vos"})
    result = api.predict(ruler, tmp_path, exclude=["drafts", "*.bak"])
    assert {record["id"] for record in result.records} == set(readable)
    for record in result.records:
        assert "Ilse Vos" in [
            record["text"][s["start"] : s["end"]] for s in record["spans"]
        ]
    reasons = {Path(reject["place"]).name: reject["reason"] for reject in result.rejects}
    assert reasons.keys() == unreadable.keys()
    assert all(words in reasons[name] for name, (_, words) in unreadable.items())
    assert result.entities == [
        ("Ilse Vos", "PER", [], 9, 9),
        ("Zoë Müller", "PER", [], 2, 2),
    ]


def test_a_mailbox_gives_a_record_for_each_mail(ruler, tmp_path):
    mails = [mail(text).as_bytes() for text in ("One.", "From here on, two.")]
    separator = b"From z@example.org Mon Jan  1 00:00:00 2024\n"
    write(tmp_path, {"all.mbox": b"".join(separator + each + b"\n" for each in mails)})
    first, second = api.predict(ruler, tmp_path / "all.mbox").records
    assert (
        first["text"].strip() == "From: Zoë Müller <z@example.org>\nSubject: Hello\n\nOne."
    )
    assert second["id"] == "all.mbox#2" and "From here on" in second["text"]


def test_a_document_that_stalls_the_library_is_one_reject(ruler, tmp_path, monkeypatch):
    monkeypatch.setattr(
        limits, "conversion_seconds", lambda size: 0 if size > 5000 else 120
    )
    write(tmp_path, {"a.pdf": pdf("word " * 20_000), "b.txt": "Ilse Vos"})
    result = api.predict(ruler, tmp_path)
    assert (
        len(result.records) == 1
        and "over the limit of 0 seconds" in result.rejects[0]["reason"]
    )


def test_the_index_joins_aliases_and_keeps_conflicts_apart(tmp_path):
    texts = [
        "Chancellor Angela Merkel spoke on Monday. Merkel said that she was glad.",
        "Merkel left for North Korea.",
        "Bill Clinton flew to South Korea. Clinton stayed a week.",
        "Hillary Clinton wrote a book.",
        "Clinton said nothing.",
    ]
    result = api.predict(
        "en_mg_web", texts, tmp_path / "out.jsonl", entities=tmp_path / "i.csv"
    )
    assert result.entities[0] == ("Angela Merkel", "PERSON", ["Merkel"], 2, 4)
    assert {entity.name for entity in result.entities[1:]} == {
        *("Bill Clinton", "Hillary Clinton", "Clinton", "North Korea", "South Korea")
    }
    with (tmp_path / "i.csv").open(encoding="utf-8-sig", newline="") as file:
        header, first, *_ = csv.reader(file)
    assert header == ["name", "label", "aliases", "documents", "mentions"]
    assert first == ["Angela Merkel", "PERSON", "Merkel", "2", "4"]


def test_the_index_has_a_country_once():
    texts = ["She flew to the United States.", "He lives in the U.S. now."]
    [country] = api.predict("en_mg_web", texts).entities
    assert (country.label, country.documents) == ("GPE", 2)


def test_a_name_in_the_index_is_no_formula(ruler, tmp_path):
    api.predict(ruler, ["=Acme"], entities=tmp_path / "i.csv")
    assert "'=Acme,PER" in (tmp_path / "i.csv").read_text("utf-8-sig")
