"""The recipe of the ready pipelines, as docs/your-language.md walks through it."""

import os
import re
import shlex
import shutil

import pytest
import spacy
from helpers import ROOT, python, with_vectors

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
    [("epoch = 3", "epoch: Unexpected"), ("words = -5", "words: .* greater than 0")],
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
    nlp = spacy.load(site / "nl_mg_web/nl_mg_web-0.1.2")
    assert (nlp.lang, nlp.meta["license"]) == ("nl", "CC BY-SA 4.0")
    scores = api.evaluate(nlp, tmp_path / "data/names/test.jsonl").scores["scores"]
    assert scores["spans_mg"]["f"] > 0.3 and scores["ents"]["correct"]
    choose = "from spacy_mdrnn.training.plan import Start as S; print(S.choose('nl', 'auto', None))"
    assert "base='nl_mg_web'" in python("-c", choose, cwd=site)
