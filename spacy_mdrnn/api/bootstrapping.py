"""`bootstrap`."""

from dataclasses import dataclass
from pathlib import Path

from spacy.language import Language

from ..batch.inputs import find_inputs
from ..corpus.docbin import write_docbin
from ..corpus.loading import load_on
from ..errors import InputError
from ..evaluation.tables import Table
from ..files.guard import guarded
from ..labelling import expansion
from ..labelling.held_out import HeldOut
from ..labelling.new_terms import NewTerm, find_new_terms, write_terms
from ..labelling.passages import Sample
from ..labelling.sources import find_matches, ruler_pipeline
from ..pipeline.tokenizer import blank
from ..training import plan
from ..training.plan import AUTO, Plan
from ..training.run import Run, model_folders
from . import inputs
from .inputs import FilePath, Pipeline, Texts
from .results import Trained, first_rows

_CORPUS, _TERMS, _REJECTS = "model-labelled.spacy", "new-terms.tsv", "rejects.jsonl"
# In a longer run, or where the base learns too, the model learns the words by heart and
# finds fewer that are new.
_SHARE_OF_STEPS, _BASE_LEARN_RATE = 0.25, 0.0
# Many true mentions have been shown to the model as none, so its scores are too low.
_THRESHOLD = 0.05
_COMPONENT = "mention_detector"


@dataclass(frozen=True, kw_only=True, repr=False)
class Bootstrapped(Trained):
    new_terms: list[NewTerm]  # the most frequent first

    def parts(self) -> list[str | Table]:
        return [*first_rows(list(NewTerm._fields), self.new_terms), *super().parts()]


def bootstrap(
    source: Pipeline,
    text: Texts,
    output: FilePath,
    *,
    label: str | None = None,
    base: FilePath = AUTO,
    vectors: FilePath | None = None,
    words: int = 500_000,
    steps: int | None = None,
    lang: str = "en",
    seed: int = 0,
    encoding: str = "utf-8",
    text_key: str = "text",
    gpu_id: int = -1,
) -> Bootstrapped:
    """Train with no gold: from patterns, a list of terms or a pipeline, and plain text.

    source: A file of `entity_ruler` patterns or of terms, or any pipeline.
    text: Plain text: a path that `predict` reads, or a list of strings, Docs or records.
    output: The folder for `model-best` and the new terms.
    label: For the terms that have none.
    base: A pipeline to start from, "none", or "auto" for en_mg_web where it fits.
    vectors: A pipeline with word vectors, for a model without a base.
    words: Of a longer text, a random sample of this size is taken.
    steps: Of training. None fits them to the size of the corpus.
    lang: The language of the text, such as "nl".
    seed: Of the random numbers.
    encoding: Of the input's files, such as "latin-1".
    text_key: The key or column that holds a record's text.
    gpu_id: The GPU to use, or -1 for the CPU.
    """
    inputs.check_least(1, words=words, steps=steps)
    output, vectors = Path(output), None if vectors is None else str(vectors)
    chosen_base, about_base = plan.choose_base(str(base), lang, vectors)
    if not (knowledge := chosen_base or vectors):
        raise InputError(
            "To find terms that the source lacks, bootstrap needs --base or --vectors. For "
            "English, install en_mg_web. `pretrain` and `vectors` make them from your text."
        )
    corpus, listing = output / _CORPUS, output / _TERMS
    with guarded(
        inputs=map(inputs.path_of, (source, text, knowledge)),
        files=[corpus, listing, output / _REJECTS],
        folders=model_folders(output),
    ):
        matcher, origin = _open_source(source, lang, label, encoding)
        with inputs.saved_texts(text, text_key) as path:
            texts, notes = Sample(
                sources=find_inputs(path, encoding, [output]),
                text_key=text_key,
                held_out=HeldOut(()),
                words=words,
                seed=seed,
            ).read(output / _REJECTS)
        matches = list(find_matches(matcher, texts))
        docs = list(blank(lang).pipe(texts))
        missed = sum(map(expansion.mark_matches, docs, matches, [origin] * len(docs)))
        if (found := sum(map(len, matches))) == missed:
            raise InputError(
                f"{origin} matches nothing in the text, so it teaches nothing."
            )
        counts = expansion.add_new_terms(
            docs, expansion.judge_words(docs, load_on(-1, knowledge))
        )
        write_docbin(corpus, docs)
        inputs.say(
            [
                *notes,
                f"Base (--base): {about_base}",
                f"The source matched {found:,} mentions, of which {missed:,} miss the tokens",
                f"Added {counts['added']:,} that are like them. {counts['unknown']:,} more "
                "are in doubt, so unknown",
            ]
        )
        fitted = plan.fitted_steps(sum(map(len, docs)), has_base=chosen_base is not None)
        config = Plan(
            component=_COMPONENT,
            lang=lang,
            base=chosen_base,
            vectors=vectors,
            steps=steps or round(_SHARE_OF_STEPS * fitted),
            seed=seed,
        ).config_without_dev(corpus)
        config["initialize"]["components"][_COMPONENT]["base_learn_rate"] = _BASE_LEARN_RATE
        config["components"][_COMPONENT]["threshold"] = _THRESHOLD
        meta = {"bootstrapped": {"source": origin, "labels": "model-labelled"}}
        best = Run(
            config=config, output=output, data=[corpus], gpu_id=gpu_id, meta=meta
        ).train()
        terms = find_new_terms(load_on(gpu_id, best), texts, matches)
        write_terms(listing, terms)
    summary = [
        f"Wrote {best}, and {len(terms):,} model-labelled terms for review to {listing}"
    ]
    return Bootstrapped(path=best, summary=summary, new_terms=terms)


def _open_source(
    source: Pipeline, lang: str, label: str | None, encoding: str
) -> tuple[Language, str]:
    """A pipeline that matches, and the source's name."""
    if not isinstance(source, Language):
        if Path(source).is_file():
            return ruler_pipeline(Path(source), lang, label, encoding), Path(source).name
        source = load_on(-1, source)
    return source, "{lang}_{name}".format(**source.meta)
