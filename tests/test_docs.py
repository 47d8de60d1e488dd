"""The docs' own commands, run as they are written."""

import gzip
import json
import os
import re
import shlex
import shutil
import subprocess
import sysconfig
import venv
from functools import partial
from pathlib import Path

import pytest
import spacy
import typer
from helpers import NESTED, ROOT, TEXT, examples, fit, found, pairs, with_vectors
from spacy.language import Language

from benchmarks.results import RESULTS, Results
from spacy_mdrnn import api, replace_ner
from spacy_mdrnn.cli import app

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("pipelines/*/*.md")]


def section(page, heading):
    """Gives the text under a heading of the second level."""
    text = (ROOT / page).read_text("utf-8")
    return text.split(f"\n## {heading}\n")[1].partition("\n## ")[0]


def run_examples(page, heading=None, without=None):
    text = section(page, heading) if heading else (ROOT / page).read_text("utf-8")
    text = text.replace(section(page, without), "") if without else text
    names = {"spacy": spacy}
    exec("\n".join(re.findall(r"```python\n(.+?)```", text, re.DOTALL)), names)
    return names


def label_studio_export():
    lines = (ROOT / "assets/sample/train.jsonl").read_text("utf-8").splitlines()
    for record in map(json.loads, lines):
        values = [{**span, "labels": [span["label"]]} for span in record["spans"]]
        results = [{"type": "labels", "value": value} for value in values]
        yield {"data": {"text": record["text"]}, "annotations": [{"result": results}]}


@pytest.mark.slow
def test_the_walk_from_label_studio_to_a_package(tmp_path):
    (tmp_path / "export.json").write_text(json.dumps(list(label_studio_export())))
    shutil.copy(ROOT / "assets/sample/test.jsonl", tmp_path / "texts.jsonl")
    page = section("docs/tutorial.md", "From Label Studio to a package")
    script = "\n".join(re.findall(r"^    (.+)", page, re.MULTILINE))
    # The package is installed in an environment of its own, which sees this one.
    venv.create(tmp_path / "env", with_pip=True)
    paths = sysconfig.get_paths(vars={"base": tmp_path / "env"})
    outer = f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})"
    Path(paths["purelib"], "outer.pth").write_text(outer)
    environment = os.environ | {
        "PATH": paths["scripts"] + os.pathsep + os.environ["PATH"],
        "SPACY_CONFIG_OVERRIDES": "--training.max_steps 300 --training.eval_frequency 300",
    }
    script = f'spacy-mdrnn() {{ python -m spacy_mdrnn "$@"; }}\n{script}'
    done = subprocess.run(
        ["bash", "-ec", script],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Use span_proposer" in done.stdout
    tasks = json.loads((tmp_path / "tasks.json").read_text("utf-8"))
    assert [len(task["predictions"][0]["result"]) > 10 for task in tasks] == [True] * 4


def test_adding_a_stage():
    names = run_examples("docs/development.md")
    nlp = fit(names["nlp"], examples(names["nlp"]), 60, rate=0.003)
    assert found(nlp(TEXT), "mg") == NESTED
    assert nlp.get_pipe("span_proposer").active_backend == "torch"


@pytest.fixture
def readers_folder(models, corpus, tmp_path, monkeypatch):
    """The files that the examples name. A folder stands in for spaCy's large pipeline."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(models["span_proposer"], "nested/model-best")
    shutil.copy(corpus, "train.spacy")
    host, load = spacy.blank("en"), spacy.load
    host.add_pipe("entity_ruler").add_patterns([{"label": "GPE", "pattern": "Ghent"}])
    host.to_disk("host")
    monkeypatch.setattr(
        spacy,
        "load",
        lambda name, **k: load("host" if name == "en_core_web_lg" else name, **k),
    )


@pytest.mark.filterwarnings("ignore:.*overwrite")
@pytest.mark.parametrize(
    ("page", "without"), [("components", "Replace `ner`"), ("training", None)]
)
def test_the_examples_with_a_trained_model(readers_folder, page, without):
    assert (
        found(run_examples(f"docs/{page}.md", without=without)["nlp"](TEXT), "mg") == NESTED
    )


def test_the_examples_with_a_ready_pipeline(readers_folder, capsys):
    run_examples("docs/reference.md")
    assert capsys.readouterr().out.split() == ["engine", "torch"]
    doc = run_examples("pipelines/en_mg_web/README.md")["doc"]
    assert [ent.label_ for ent in doc.ents] == ["PERSON", "GPE", "DATE"]
    capsys.readouterr()
    run_examples("docs/linker.md")
    printed = capsys.readouterr().out.splitlines()
    assert printed[0] == "Apple ORG [Apple, The company, its]"
    assert printed[-2] == "[Ann Lee, she]"
    assert printed[-1].endswith("said that Ann Lee would lead Apple's new lab.")
    run_examples("docs/pseudonyms.md")
    page = (ROOT / "docs/pseudonyms.md").read_text("utf-8")
    assert all(f"  # {line}\n" in page for line in capsys.readouterr().out.splitlines())


@pytest.fixture
def small_english():
    if not spacy.util.is_package("en_core_web_sm"):
        pytest.skip("en_core_web_sm is not installed")
    return spacy.load("en_core_web_sm")


def test_replacing_ner_changes_nothing_else(small_english, tmp_path, recwarn):
    doc = (names := run_examples("docs/components.md", "Replace `ner`"))["doc"]
    assert not [w for w in recwarn if issubclass(w.category, UserWarning)]
    assert [ent.label_ for ent in doc.ents] == ["ORG", "PRODUCT", "DATE", "MONEY"]
    others = ["ORTH", "TAG", "POS", "LEMMA", "HEAD", "DEP", "SENT_START"]
    assert (doc.to_array(others) == small_english(doc.text).to_array(others)).all()
    names["nlp"].to_disk(tmp_path)
    assert pairs(spacy.load(tmp_path)(doc.text).ents) == pairs(doc.ents)


def test_replacing_ner_beside_other_vectors(recwarn):
    nlp = with_vectors(0)
    for name in ("sentencizer", "ner", "doc_cleaner"):
        nlp.add_pipe(name, config={"attrs": {}} if name == "doc_cleaner" else {})
    assert replace_ner(nlp).pipe_names == [
        *("sentencizer", "span_proposer", "mention_linker", "doc_cleaner")
    ]
    assert pairs(nlp("She flew to Ghent.").ents) == [("Ghent", "GPE")]
    assert not [w for w in recwarn if issubclass(w.category, UserWarning)]
    with pytest.raises(ValueError, match="has a component named 'span_proposer' already"):
        replace_ner(nlp)


@Language.component("lower_case_lemmas")
def lower_case_lemmas(doc):
    for token in doc:
        token.lemma_ = token.lower_
    return doc


@pytest.mark.slow
def test_redacting_with_presidio(monkeypatch):
    """A blank pipeline with lemmas stands in for spaCy's small one, which PyPI lacks."""
    host, load = spacy.blank("en"), spacy.load
    for name in ("lower_case_lemmas", "ner"):
        host.add_pipe(name)
    monkeypatch.setattr(
        spacy,
        "load",
        lambda name, **k: host if name == "en_core_web_sm" else load(name, **k),
    )
    names = run_examples("docs/redaction.md")
    assert (
        names["redacted"]
        == "hi, this is <PERSON> from <LOCATION>. My phone is <PHONE_NUMBER>."
    )
    [phone] = [result for result in names["found"] if result.entity_type == "PHONE_NUMBER"]
    assert phone.score > 0.7  # Without the lemma of its context word, it has 0.4.
    page = '{"name":"Ngozi Okafor","street":"48 Alder Lane","note":"<b>Marit Halloran</b>"}'
    found = names["analyzer"].analyze(page, "en", entities=["PERSON", "LOCATION"])
    assert {page[result.start : result.end] for result in found} == {
        *("Ngozi Okafor", "48 Alder Lane", "Marit Halloran")
    }


def test_the_example_of_the_api(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("export.json").write_text(json.dumps(list(label_studio_export())))
    shutil.copy(ROOT / "assets/sample/test.jsonl", tmp_path)
    monkeypatch.setattr(api, "train", partial(api.train, steps=100, swapped_copies=0))
    assert run_examples("docs/api.md")["result"].f1 > 0.5


def test_every_command_line_has_known_options():
    commands = typer.main.get_command(app).commands
    lines = [
        line
        for page in PAGES
        for line in re.findall(
            r"^    spacy-mdrnn (.+)",
            page.read_text("utf-8").replace("\\\n", ""),
            re.MULTILINE,
        )
    ]
    assert len(lines) > 30
    for name, *arguments in (shlex.split(line, comments=True) for line in lines):
        with commands[name].make_context(name, arguments) as context:
            assert not context.args


def test_the_tables_have_the_recorded_figures():
    results = Results.read(RESULTS)
    pages = results.pages()
    for page, text in pages.items():
        assert page.read_text("utf-8") == text, page
    shown = set(re.findall(r"<!-- results: (\S+) -->", "".join(pages.values())))
    assert shown == set(results.tables)

    headline = (ROOT / "README.md").read_text("utf-8")
    figures = re.findall(r"\| (\d[\d.,± ]*\d) (?=\|)", headline)
    assert len(figures) > 15
    for figure in figures:
        assert f"| {figure} |" in pages[ROOT / "docs/benchmarks.md"]


def test_links_between_pages():
    for page in PAGES:
        for path, anchor in re.findall(
            r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")
        ):
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            if anchor:
                headings = re.findall(r"^#+ (.+)", target.read_text("utf-8"), re.MULTILINE)
                slugs = [
                    re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings
                ]
                assert anchor in slugs, (page, path, anchor)


@pytest.mark.slow
def test_the_tutorial(shared, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(shared / "data/drugs/patterns.jsonl", tmp_path)
    for name in ("training.jsonl", "eval.jsonl"):
        Path(name).write_bytes(
            gzip.decompress((shared / f"data/drugs/{name}.gz").read_bytes())
        )
    names = run_examples("docs/tutorial.md")
    first = names["api"].evaluate(names["first"].path, "eval.jsonl").f1
    # The patterns alone score 0.425.
    assert 0.5 < first < names["result"].f1
