"""The table of docs/redaction.md: the people that Presidio finds."""

from typing import Any

import spacy
from spacy.language import Language

from spacy_mdrnn import replace_ner

from .names import Text, bare_name, compare
from .results import Figures, Row, percent

FOR_REDACTION = 0.005  # the page's names_threshold
_NAMED = ["PERSON", "LOCATION", "ORGANIZATION"]


def redaction_table(model: str, texts: list[Text]) -> Figures:
    ours = replace_ner(spacy.load("en_core_web_sm"), model)
    ours.remove_pipe("mention_linker")
    pipe: Any = ours.get_pipe("span_proposer")
    pipe.names_threshold = FOR_REDACTION
    pipelines = {
        "as above": ours,
        "`en_core_web_lg`, its default": spacy.load("en_core_web_lg"),
    }
    for name, nlp in pipelines.items():
        yield "redaction", {"Presidio's pipeline": name} | _scores(nlp, texts)


def _scores(nlp: Language, texts: list[Text]) -> Row:
    from presidio_analyzer import AnalyzerEngine
    from presidio_analyzer.nlp_engine import SpacyNlpEngine

    engine: Any = SpacyNlpEngine()
    engine.ner_model_configuration.model_to_presidio_entity_mapping["FAC"] = "LOCATION"
    engine.nlp = {"en": nlp}
    analyzer, found, hidden = AnalyzerEngine(nlp_engine=engine), [], 0
    for text, names in texts:
        results = analyzer.analyze(text, "en", entities=_NAMED)
        people = (result for result in results if result.entity_type == "PERSON")
        found.append({bare_name(text[r.start : r.end], r.start, "PER") for r in people})
        covered = {at for result in results for at in range(result.start, result.end)}
        hidden += sum(
            all(at in covered for at in range(start, end) if text[at].isalpha())
            for start, end, label in names
            if label == "PER"
        )
    row = compare(found, texts)["PER"]
    shares = {
        "precision": row["p"],
        "recall": row["r"],
        "% of people hidden": hidden / row["gold"],
    }
    return {column: percent(share) for column, share in shares.items()}
