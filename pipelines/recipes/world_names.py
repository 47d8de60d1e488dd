"""People's names from many countries, out of the lists that the package Faker has (MIT)."""

import random
import re
from importlib import import_module

# Each region is drawn equally often, whatever the number of its lists.
_REGIONS = [
    "en_KE sw zu_ZA",
    "yo_NG ig_NG ha_NG en_NG tw_GH",
    "en_IN en_PK",
    "en_IN en_PK id_ID en_TH",
    "zh_CN zh_TW ja_JP vi_VN",
    "tr_TR az_AZ uz_UZ fr_DZ",
    "es_MX es_CO es_CL pt_BR",
    "en_NZ ga_IE fi_FI hr_HR hu_HU cs_CZ ro_RO et_EE lt_LT is_IS nl_NL it_IT sv_SE",
    "en_US en_GB",
]
_GIVEN = ("first_names", "first_names_male", "first_names_female", "first_romanized_names")
_FAMILY = ("last_names", "last_romanized_names")
_LATIN_NAME = re.compile(r"[A-ZÀ-ÞĀ-ſ][A-Za-zÀ-ɏḀ-ỿ'-]+")
_LEAST_NAMES = 10


class WorldNames:
    def __init__(self, rng: random.Random, regions: list[str] = _REGIONS) -> None:
        self._rng = rng
        by_region = (map(_lists, region.split()) for region in regions)
        self._regions = [[lists for lists in each if all(lists)] for each in by_region]

    def draw(self) -> tuple[str, str]:
        """Gives a given name and a family name of one country."""
        given, family = self._rng.choice(self._rng.choice(self._regions))
        return self._rng.choice(given), self._rng.choice(family)


def _lists(locale: str) -> tuple[list[str], list[str]]:
    provider = import_module(f"faker.providers.person.{locale}").Provider

    def names(attributes: tuple[str, ...]) -> list[str]:
        lists = (getattr(provider, attribute, ()) for attribute in attributes)
        found = {n for each in lists if not isinstance(each, property) for n in each}
        latin = sorted(filter(_LATIN_NAME.fullmatch, found))
        return latin if len(latin) >= _LEAST_NAMES else []

    return names(_GIVEN), names(_FAMILY)
