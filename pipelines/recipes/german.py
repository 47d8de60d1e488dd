"""The particulars of de_mg_web, which is corrected on made-up mail and chat beside its gold."""

import random

from spacy.tokens import Doc

from spacy_mdrnn import api

from .recipe import Recipe
from .templates import Templates, as_record
from .world_names import WorldNames

_MESSAGES = 2500
_REGIONS = ["de_DE", "de_DE", "de_AT de_CH", "tr_TR it_IT hr_HR fr_DZ"]
_SHORT_SENTENCE = 14  # tokens


class GermanRecipe(Recipe):
    def corrections(self) -> list[Doc]:
        gold = api.convert(self.split("train"), lang="de", sentences=1).docs
        rng = random.Random(0)
        templates = Templates("german.txt", rng, WorldNames(rng, _REGIONS))
        templates.sections["sentence"] = [
            doc.text.strip()
            for doc in gold
            if not doc.spans["mg"] and len(doc) < _SHORT_SENTENCE and "{" not in doc.text
        ]
        records = [
            as_record(templates.draw("message"))
            for _ in range(round(self.share * _MESSAGES))
        ]
        return [
            *api.convert(self.split("train"), lang="de").docs,
            *api.convert(records, lang="de").docs,
        ]
