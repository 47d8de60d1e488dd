"""Characters that a reader sees otherwise: those of no width, ligatures, and accents."""

import re
import unicodedata

# The soft hyphen, the zero-width space, the word joiner, the byte order mark, and the marks
# of writing direction.
NO_WIDTH = "\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff"
# The two joiners are spelling in Persian, in Indic scripts and inside emoji. They count as
# invisible only where nothing but Latin script or punctuation comes before them.
_JOINERS = "(?<![\u0250-\u1dff\u2190-\ufefe\uff00-\U0010ffff])[\u200c\u200d]"

INVISIBLE = re.compile(f"[{NO_WIDTH}]|{_JOINERS}")
_LIGATURES = {
    code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)
}


def composed(text: str) -> str:
    """Gives the text in Unicode's NFC, where "u" and a combining diaeresis are one "ü"."""
    return unicodedata.normalize("NFC", text)


def visible(text: str) -> str:
    """Gives the text as a reader sees it. A ligature, such as "ﬁ", becomes its letters."""
    if text.isascii():
        return text
    return composed(INVISIBLE.sub("", text).translate(_LIGATURES))


def folded(text: str) -> str:
    """Gives the text in lower case and without accents, as names are compared."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", visible(text).casefold())
    return "".join(c for c in letters if not unicodedata.combining(c)).translate(
        _PLAIN_LETTERS
    )


# These letters have no decomposed form.
_PLAIN_LETTERS = str.maketrans(
    {
        "ø": "o",
        "ł": "l",
        "đ": "d",
        "ı": "i",
        "ð": "d",
        "þ": "th",
        "æ": "ae",
        "œ": "oe",
        "’": "'",
    }
)
