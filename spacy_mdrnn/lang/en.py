"""The English words that our rules know: pronouns, titles, relatives and the parts of names."""

import re

MALE, FEMALE = 1, -1

# The pronouns of one group can stand for the same thing. Groups are numbered from 1.
PRONOUN_GROUPS = [
    "i me my mine myself",
    "we us our ours ourselves",
    "you your yours yourself yourselves thou thee thy ye",
    "he him his himself",
    "she her hers herself",
    "it its itself",
    "they them their theirs themselves",
    "this that",
    "these those",
]
FIRST_PERSON, SECOND_PERSON, THIRD_PERSON = (1, 2), (3,), (4, 5, 6, 7)
PLURAL_GROUPS = (2, 7, 9)
GROUP_GENDERS, NEUTER = {4: MALE, 5: FEMALE}, 6


def _words(*lines: str) -> frozenset[str]:
    return frozenset(" ".join(lines).split())


PRONOUNS = _words(*PRONOUN_GROUPS[:7]) - {"us"}
# The pronouns that a name can stand in for. "her" may be possessive too.
REPLACEABLE_PRONOUNS = _words("he him she her it they them")
POSSESSIVE_PRONOUNS = _words("his hers its their theirs")
PLURAL_PRONOUNS = _words("they them their theirs themselves")
OBJECT_PRONOUNS = _words("him her it them")
POSSESSIVE_DETERMINERS = _words("my our your thy his her its their")
CLITICS = ("'s", "’s", "'", "’")

# Each is one token with its stop, which ends no sentence.
ABBREVIATED_TITLES = _words(
    "Adm Amb Atty Brig Capt Cdr Cmdr Col Cpl Det Dr Drs Fr Ft Gen Gov Hon Insp Lieut Lt Maj",
    "Messrs Mgr Mlle Mme Mmes Mr Mrs Ms Msgr Mt Mts Pfc Pres Prof Pvt Rep Reps Rev Revd Rt",
    "Sen Sens Sgt Sra St Ste Supt",
)
# Nobody has two of these at once: Mrs. Bennet is not Miss Bennet.
RANKS = _words("mr mrs miss sir lord lady king queen captain colonel")
_MEN = _words("mr sir lord master monsieur herr uncle king prince brother")
_WOMEN = _words(
    "mrs miss ms lady dame madame madam mademoiselle frau aunt queen princess sister"
)
TITLE_GENDERS = dict.fromkeys(_MEN, MALE) | dict.fromkeys(_WOMEN, FEMALE)
# Words that may stand before a name with a capital, and are no part of it.
EPITHETS = _words("the a this that my poor dear old young little good former")
# All that may stand before a person's name, in lower case and without a stop.
TITLES = _words(
    *_MEN | _WOMEN | EPITHETS - {"a"},
    *map(str.lower, ABBREVIATED_TITLES - _words("Ft Mt Mts St Ste")),
    "doctor professor reverend father captain colonel major general lieutenant sergeant",
    "president senator governor mayor minister prime chancellor secretary judge justice",
    "inspector detective officer constable chief executive ceo cfo cto chairman chairwoman",
    "director spokesman spokeswoman coach ambassador commissioner congressman representative",
    "vice deputy pope bishop rabbi imam",
)
# A word with a capital after one of these is a person's name.
FORMS_OF_ADDRESS = _words("mr mrs ms miss mx dr prof")
# These have a capital in contracts, charts and transcripts, and name nobody.
ROLES = _words(
    "agent applicant appellant author borrower buyer caller claimant client contractor counsel",
    "customer defendant employee employer guest host interviewer landlord lender moderator nurse",
    "operator owner party patient petitioner plaintiff provider respondent seller speaker",
    "supplier tenant user witness assistant admin team all everyone sir madam god",
)
NAME_PARTICLES = _words(
    "van von der den de del della di da dos du la le bin binti ibn al el ter zu"
)
MONTHS = _words(
    "january february march april may june july august september october november december"
)
GENERATIONS = _words("jr sr junior senior ii iii iv")
# These follow a name, and are no part of it.
LETTERS_AFTER_A_NAME = _words("esq esquire phd mba cpa dds dvm llb llm cbe msc bsc")
CONJUNCTIONS = ("and", "&", "or")

_KINSMEN = _words(
    "father dad son brother husband uncle nephew grandfather grandson stepfather stepson",
    "boyfriend widower",
)
_KINSWOMEN = _words(
    "mother mum mom daughter sister wife aunt niece grandmother granddaughter stepmother",
    "stepdaughter girlfriend widow",
)
RELATIVES = _words(
    *_KINSMEN | _KINSWOMEN,
    "cousin child baby parent sibling twin spouse partner relative heir namesake law",
)
GENDERED_NOUNS = {
    MALE: _KINSMEN
    | _words(
        "man boy gentleman king spokesman chairman businessman congressman policeman fellow guy",
        "lad lord duke prince emperor monk priest pope bishop waiter landlord papa squire",
    ),
    FEMALE: _KINSWOMEN
    | _words(
        "woman girl lady queen spokeswoman chairwoman businesswoman congresswoman maid actress",
        "princess duchess countess empress nun waitress landlady mistress governess bride mamma",
    ),
}

# Each row has a given name, and then its short forms.
_NICKNAMES = [
    *(
        "abraham abe",
        "albert al bert",
        "alexander alex sandy",
        "alfred alf fred",
        "andrew andy drew",
    ),
    *("anne annie nancy", "anthony tony", "barbara barb", "benjamin ben", "bernard bernie"),
    *(
        "catherine cathy kate kitty",
        "charles charlie chuck",
        "christopher chris",
        "daniel dan danny",
    ),
    *("david dave", "deborah debbie", "donald don", "dorothy dot dolly", "douglas doug"),
    *(
        "edward ed eddie ned ted",
        "elizabeth liz lizzy lizzie beth betty eliza",
        "frances fanny",
    ),
    *("francis frank", "frederick fred", "geoffrey geoff", "gerald gerry", "gregory greg"),
    *("henry harry hank", "james jim jimmy jamie", "jeffrey jeff", "jennifer jen jenny"),
    *(
        "john jack johnny",
        "jonathan jon",
        "joseph joe",
        "joshua josh",
        "katherine kate katie kathy",
    ),
    *(
        "kenneth ken",
        "lawrence larry",
        "margaret maggie meg peggy",
        "matthew matt",
        "michael mike",
    ),
    *(
        "nicholas nick",
        "patricia pat",
        "patrick pat",
        "peter pete",
        "philip phil",
        "rebecca becky",
    ),
    *(
        "richard dick rick",
        "robert bob bobby rob",
        "ronald ron",
        "samuel sam",
        "sarah sally",
    ),
    *(
        "stephen steve",
        "steven steve",
        "susan sue",
        "theodore ted teddy",
        "thomas tom tommy",
    ),
    *("timothy tim", "victoria vicky", "william bill billy will willie"),
]
# Each short form, with the name that it stands for.
NICKNAMES = frozenset(
    (short, row.split()[0]) for row in _NICKNAMES for short in row.split()[1:]
)

# The words that show who is speaking.
SPEECH_VERBS = _words(
    "said says say told tells asked asks replied replies answered added adds cried exclaimed",
    "whispered shouted muttered murmured continued explained explains remarked observed repeated",
    "wrote writes insisted declared returned rejoined began called protested sighed thought",
    "admitted agreed recalled recalls noted stated suggested demanded inquired urged snapped",
)
BEFORE_AN_ADDRESSEE = _words("to at told tells asked asks")
GREETINGS = _words("dear hi hello hey dearest")
CLOSINGS = _words(
    "regards wishes thanks sincerely cheers best yours love faithfully truly warmly"
)
# In "Subject: I am late", nobody speaks.
FIELD_NAMES = _words("from to cc bcc sent date subject re note title source ps")

DETERMINERS = _words("the a an this that these those") | POSSESSIVE_DETERMINERS
# A description that opens with one of these cannot be said again of the same people.
QUANTIFIERS = _words(
    "no any every each some many most few several all both another other such more one",
    "anyone anybody someone somebody everyone everybody nobody something anything nothing",
    "everything what which whoever whose who",
)
# What follows such a verb may be its subject again, as in "Lee remains the chair".
VERBS_OF_IDENTITY = _words(
    "called calls named names dubbed nicknamed alias aka remain remains remained represents",
    "means meant seemed appeared proved turned elected appointed makes stays stayed",
)
# With "of" and a name, such a word stands for the same place as that name.
PLACE_NOUNS = _words(
    "city town village state province island republic kingdom county region"
)
# A chain with such a head may be named after an exclamation or a place in a list.
NO_STAND_INS = _words("god gosh first second third last former latter one ones")
NUMBERS = _words("two three four five six seven eight nine ten twelve")
_PLURALS = _words("people children men women police folk staff feet teeth mice")
SPEAKERS_OWN = _words("my our your")
CONTRACTED_VERBS = _words("'s 're 've 'd 'll s re ve d ll")
# "her" before one of these is an object, and no owner.
AFTER_AN_OBJECT = DETERMINERS | _words(
    "to in on at with for from by as and but or if when because about into again up out off"
)
# The words around an "it" that stands for nothing.
VERBS_OF_EMPTY_IT = _words(
    "is was be been seems seemed appears appeared looks looked takes took take turns turned",
    "becomes became remains feels felt matters helps makes made occurred follows comes came",
)
VERBS_BEFORE_EMPTY_IT = _words("make makes made making find finds found")
CLAUSE_OPENERS = _words("that to if whether how why when who what like as")
# After one of these, a verb may have another subject than that of its sentence.
CLAUSE_EDGES = _words(
    ', ; : " “ that who which when while because if as after before since'
)
WEATHER_AND_TIME = _words(
    "raining rains rained snowing snows snowed pouring sunny windy cloudy o'clock midnight",
    "noon time dark late",
)

# Small words inside the name of a place or an organisation, as in "Bank of England".
NAME_JOINERS = _words("of for the and on upon de du la & -")
# Words that the short form of a name leaves out, and that tell no two things apart.
LEGAL_FORMS = _words(
    "inc corp corporation co company ltd limited llc llp lp plc ag gmbh sa nv group holdings"
)
FORMAL_PLACE_WORDS = _words(
    "republic federal federation democratic islamic people kingdom commonwealth principality",
    "city town village state province region island islands river mount",
)
# At the end of a name these make another place: Mexico City is not Mexico.
OWN_PLACE_WORDS = _words("city town village state")
# The names in each row are one country, though they share no word or initials.
COUNTRY_NAMES = [
    ("united states", "america", "united states america", "us", "usa"),
    ("united kingdom", "britain", "great britain", "uk"),
    ("netherlands", "holland"),
    ("russia", "russian federation"),
    ("soviet union", "ussr"),
]

# What shows that a word is a place, where it might be a surname too.
BEFORE_A_PLACE = _words("in near across outside inside throughout into downtown central")
BEFORE_TO_A_PLACE = _words(
    "flight flights flew fly flies flying moved move moving drove drive travelled traveled",
    "travel trip train trains bus road route went go going returned relocated way ferry",
)
BEFORE_OF_A_PLACE = _words(
    "mayor city town village state county port streets residents people population centre",
    "center suburb suburbs outskirts north south east west governor bishop university map",
    "native parts capital",
)
AFTER_A_PLACE = _words(
    "police residents officials airport area suburb suburbs county city mayor schools",
    "hospital hospitals streets firefighters",
)

# A document may shorten a name to one of these, but elsewhere it means another thing.
GENERIC_NAMES = _words(
    "bank court company party university college school hospital council commission committee",
    "board ministry department agency government army navy church union league club city united",
    "state house group association institute museum center centre office service times act",
)

AMOUNT_LABELS = _words("DATE TIME MONEY QUANTITY CARDINAL ORDINAL PERCENT")  # among spaCy's
_BARE_NAME = re.compile(
    r"""(?:(?P<article>the|an?)\s+)?(?:["“‘](?=[^"“”‘’]*["”’]?$))?"""
    r"(?P<name>.+?)(?:\s?['’]s|(?<=s)['’])?",
    re.IGNORECASE | re.DOTALL,
)


def is_plural(noun: str) -> bool:
    """Whether a noun in lower case looks like a plural."""
    return noun in _PLURALS or (
        noun.endswith("s") and not noun.endswith(("ss", "us", "is"))
    )


def without_clitic(name: str) -> str:
    return re.sub(r"\s?['’]s\Z|(?<=s)['’]\Z", "", name)


def name_words(words: list[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Gives a name's titles and its other words, in lower case and without their stops."""
    plain = [stripped for word in words if (stripped := word.lower().strip("._ \r\n"))]
    count = next((n for n, word in enumerate(plain) if word not in TITLES), len(plain))
    return tuple(plain[:count]), tuple(plain[count:])


def bare_extent(text: str, start: int, end: int, label: str) -> tuple[int, int]:
    """Gives the extent of an entity without its article, its quotation marks and its "'s".

    The title of a work keeps its "The" or its "A", and "a year ago" keeps its "a".
    """
    match = _BARE_NAME.fullmatch(text, start, end)
    assert match is not None
    first, last = match.span("name")
    article = match["article"] or ""
    is_title = label == "WORK_OF_ART" and article.istitle()
    is_needed = article.lower() in ("a", "an") and (
        label in AMOUNT_LABELS or article.istitle()
    )
    if is_title or is_needed:
        first = start
    if text[last - 1] in '"”' and not re.search('["“]', text[first : last - 1]):
        last -= 1
    return first, last
