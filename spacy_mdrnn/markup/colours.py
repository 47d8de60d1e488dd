"""The codes that colour the text of logs, chats and forums."""

import re

from .marks import COLOURS, Mark, Markup

# A terminal's escape character, also as logs spell it out.
_ESCAPE = r"(?:\x1b|\\033|\\x1[bB]|\\e|\\u001[bB]|\^\[|#033)"
_CODE = re.compile(
    rf"{_ESCAPE}\[[\d;:?]*[A-Za-z]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b\(B"
    r"|\[(?:\d{1,3};){0,5}\d{1,2}m(?!\]|\s*[\d\]])"  # where the escape character was lost
    r"|\x03(?:\d{1,2}(?:,\d{1,2})?)?|[\x02\x0f]"  # IRC
    r"|\[(?:color|size|font)=[^\[\]\n]{1,40}\]|\[/(?:color|size|font)\]"  # BBCode
)
_HINT = re.compile(r"[\[\x1b\x03]")


def colour_codes(text: str) -> Markup | None:
    if not _HINT.search(text):
        return None
    return Markup([Mark(*code.span(), COLOURS) for code in _CODE.finditer(text)])
