"""Bounds on input, far above real use. docs/formats.md states them to users."""

RECORD_CHARACTERS = 64_000_000  # a line, a JSON record, or a file that is one text
JSON_DEPTH = 100
DOCUMENT_BYTES = 100_000_000  # a mail, a PDF or an office document
OFFICE_XML_BYTES = 50_000_000  # the unpacked parts of an office document that hold its text
MAIL_PARTS = 1000

_EXPANDED_BYTES = 100_000_000
_EXPANSION = 200

TOO_LONG = f"longer than the limit of {RECORD_CHARACTERS:,} characters for one record."
TOO_EXPANDED = (
    f"expands to over {_EXPANDED_BYTES // 10**6} MB and over {_EXPANSION} times its size, "
    "which is the limit for compressed files."
)


def expansion_limit(compressed_bytes: int) -> int:
    return max(_EXPANDED_BYTES, _EXPANSION * compressed_bytes)


def conversion_seconds(document_bytes: int) -> int:
    """Gives the time that the text of a PDF or an office document may take to extract."""
    return 20 + 120 * document_bytes // 10**6
