"""The recipe of the ready pipelines, as docs/your-language.md walks through it."""

import os
import re
import shlex
import shutil

import pytest
import spacy
from helpers import MARKED, ROOT, gold_doc, python, with_vectors, write
from thinc.api import Config

from pipelines.recipes.__main__ import build
from pipelines.recipes.table import read_row
from spacy_mdrnn import InputError, api

PAGE = (ROOT / "docs/your-language.md").read_text("utf-8")
[SECTION] = re.findall(r"```ini\n(.+?)```", PAGE, re.DOTALL)


@pytest.mark.parametrize("name", ["de_mg_web", "en_mg_web", "en_mg_literary"])
def test_each_ready_pipeline_has_the_settings_of_its_row(name):
    nlp, row = spacy.load(name), read_row(name)
    assert (nlp.lang, nlp.meta["license"]) == (row.lang, row.license)
    assert [source["name"] for source in nlp.meta["sources"]] == [s[0] for s in row.sources]
    settings = nlp.get_pipe("span_proposer").cfg
    for key, value in row.settings.items():
        assert settings[key] == (pytest.approx(value) if key == "threshold" else value)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("epoch = 3", "epoch: Unexpected"),
        ("words = -5", "words: .* greater than or equal to 0"),
    ],
)
def test_a_fault_in_the_table_is_named(line, message, tmp_path):
    (table := tmp_path / "mine.cfg").write_text(SECTION + line)
    with pytest.raises(InputError, match=rf"mine.cfg: in \[nl_mg_web\], {message}"):
        read_row("nl_mg_web", table)
    with pytest.raises(InputError, match=r"no section \[nl_web\]. It has: nl_mg_web"):
        read_row("nl_web", table)


@pytest.mark.slow
def test_the_page_builds_a_package(bert, tmp_path):
    transformers = pytest.importorskip("transformers")
    shutil.copytree(bert, teacher := tmp_path / "bert")
    config = transformers.AutoConfig.from_pretrained(bert, max_position_embeddings=512)
    transformers.AutoModel.from_config(config).save_pretrained(teacher)
    with_vectors(0).to_disk(tmp_path / "nl_core_news_lg")
    # The sample's folder has the dev and test texts too, which must stay out.
    for name in ("names", "texts"):
        shutil.copytree(ROOT / "assets/sample", tmp_path / "data" / name)
    section = SECTION.replace("FacebookAI/xlm-roberta-base", "bert")
    (tmp_path / "mine.cfg").write_text(section + "teacher_steps = 100\ngold_steps = 300")
    whole = re.findall(r"^    python (-m pipelines.recipes .+)", PAGE, re.MULTILINE)[-1]
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(ROOT)}}
    assert "Left out" in python(*shlex.split(whole), timeout=900, **options)
    assert python(*shlex.split(whole), **options).count("of the same run before") == 3

    site, package = tmp_path / "site", tmp_path / "packages/nl_mg_web"
    python("-m", "pip", "install", "--no-deps", "--target", site, package)
    nlp = spacy.load(site / "nl_mg_web/nl_mg_web-0.1.3")
    assert (nlp.lang, nlp.meta["license"]) == ("nl", "CC BY-SA 4.0")
    scores = api.evaluate(nlp, tmp_path / "data/names/test.jsonl").scores["scores"]
    assert scores["spans_mg"]["f"] > 0.3 and scores["ents"]["correct"]
    choose = "from spacy_mdrnn.training.plan import Start as S; print(S.choose('nl', 'auto', None))"
    assert "base='nl_mg_web'" in python("-c", choose, cwd=site)


def test_a_whole_recipe_on_a_toy_corpus(bert, tmp_path, capsys):
    transformers = pytest.importorskip("transformers")
    shutil.copytree(bert, teacher := tmp_path / "bert")
    config = transformers.AutoConfig.from_pretrained(bert, max_position_embeddings=512)
    transformers.AutoModel.from_config(config).save_pretrained(teacher)
    blank = spacy.blank("en")
    for split, marked in {
        "train": MARKED[:3],
        "dev": MARKED[3:],
        "test": MARKED[4:],
    }.items():
        docs = [gold_doc(blank, text) for text in marked]
        api.convert(docs, tmp_path / f"data/names/{split}.spacy")
    write(tmp_path, {"data/texts/a.txt": "Zork left Ghent on a grey day. " * 20})

    def build_with(teacher_steps):
        row = {"description": "A toy", "license": "CC0", "sources": [], "corpus": "names"}
        row |= {"text": "texts", "teacher": str(teacher), "teacher_steps": teacher_steps}
        row |= {"epochs": 1, "gold_steps": 4, "hidden_width": 16}
        Config({"en_toy": row}).to_disk(table := tmp_path / "toy.cfg")
        folders = {name: tmp_path / name for name in ("work", "packages")}
        build("en_toy", tmp_path / "data", table=table, **folders)
        return capsys.readouterr().out.count("of the same run before")

    assert build_with(4) == 0
    nlp = spacy.load(next(tmp_path.glob("packages/en_toy/en_toy/en_toy-*")))
    assert set(nlp.get_pipe("span_proposer").labels) == {"GPE", "ORG", "PER"}
    assert build_with(4) == 3
    assert build_with(8) == 0  # Another teacher makes all that follows it anew.
