"""The steps of the workflow `web`, which builds en_mg_web."""

import tempfile
from pathlib import Path
from typing import Any

import spacy

from spacy_mdrnn.api.arguments import Switch
from spacy_mdrnn.cli import make_app, run
from spacy_mdrnn.defaults import shipped_configs
from spacy_mdrnn.text.tokenizer import MentionTokenizer, blank

from .final_steps import VECTORS_SOURCE, add_trained, train_on_gold, write_package
from .web_gold import write_gold, write_teachers_epoch
from .web_text import write_text

# name, author, licence
_SOURCES = [
    ("GUM 11.1", "Amir Zeldes and the GUM annotators", "CC BY 4.0, CC BY-SA 3.0"),
    ("Universal NER, English Web Treebank", "Stephen Mayhew and others", "CC BY-SA 4.0"),
    (
        "The Broad Twitter Corpus",
        "Leon Derczynski, Kalina Bontcheva and Ian Roberts",
        "CC BY 4.0",
    ),
    ("Wikipedia", "its contributors", "CC BY-SA"),
    ("Wikinews", "its contributors", "CC BY 2.5"),
    ("The Open American National Corpus", "The ANC project", "free for any use"),
    ("MASC", "The ANC project", "CC BY 3.0 US"),
    ("State of the Union addresses", "Presidents of the United States", "public domain"),
    ("QMSum's committee meetings", "Ming Zhong and others", "MIT"),
    ("RoBERTa, as the teacher", "Yinhan Liu and others", "MIT"),
]
META = {
    "name": "mg_web",
    "description": "Names, and nested mentions of ten types, in modern English, on a CPU",
    "license": "CC BY-SA 4.0",
    "sources": [
        *(dict(zip(("name", "author", "license"), row, strict=True)) for row in _SOURCES),
        VECTORS_SOURCE,
    ],
}


def gold(data: Path, output: Path) -> None:
    """Convert the three corpora, and gather the plain text."""
    write_gold(data, output)
    write_text(data, output, output / "text.jsonl")


def teacher(
    data: Path,
    gold: Path,
    output: Path,
    *,
    transformer: str = "FacebookAI/roberta-base",
    steps: int = 720,
    bfloat16: Switch = False,
) -> None:
    """Fine-tune a transformer on the gold."""
    from .teacher import train_teacher  # only this step needs the extra `transformers`

    with tempfile.TemporaryDirectory() as epoch:
        write_teachers_epoch(data, gold, Path(epoch))
        train_teacher(
            Path(epoch),
            gold / "dev/gum.spacy",
            output,
            student=spacy.util.load_config(shipped_configs()["span_proposer"]),
            transformer=transformer,
            steps=steps,
            bfloat16=bfloat16,
        )


def train(gold: Path, base: Path, output: Path) -> None:
    """Go on from the pretrained base, on the gold."""
    config = spacy.util.load_config(shipped_configs()["span_proposer"])
    train_on_gold(config, gold / "train", gold / "dev", base, output)


def package(trained: Path, base: Path) -> None:
    """Write the trained pipeline into its package."""
    source, nlp = spacy.load(trained), blank("en")
    assert isinstance(nlp.tokenizer, MentionTokenizer)
    nlp.tokenizer.add_cuts(getattr(source.tokenizer, "learned_cuts", []))
    add_trained(nlp, source)
    write_package(nlp, META, base)


if __name__ == "__main__":
    steps: list[Any] = [gold, teacher, train, package]
    help = "These steps build en_mg_web. Run them with `spacy project run web`."
    run(make_app(help, steps), "python -m pipelines.recipes.web_steps")
