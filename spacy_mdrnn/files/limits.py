"""Bounds on input, far above real use. docs/formats.md states them to users."""

RECORD_CHARACTERS = 64_000_000  # a line, a JSON record, or a file that is one text
JSON_DEPTH = 100

_EXPANDED_BYTES = 100_000_000
_EXPANSION = 200

TOO_LONG = f"longer than the limit of {RECORD_CHARACTERS:,} characters for one record."
TOO_EXPANDED = (
    f"expands to over {_EXPANDED_BYTES // 10**6} MB and over {_EXPANSION} times its size, "
    "which is the limit for compressed files."
)


def expansion_limit(compressed_bytes: int) -> int:
    return max(_EXPANDED_BYTES, _EXPANSION * compressed_bytes)
