"""Lists of document ids, which pick one split of a corpus."""

from pathlib import Path

from ..errors import InputError
from .source import Source


def read_ids(source: str) -> set[str]:
    """Read `FILE`, one id a line, or `FILE#NAME`, the list under a Markdown heading."""
    name, section = source, None
    if "#" in source and not Path(source).is_file():
        name, section = source.rsplit("#", 1)
    if not Path(name).is_file():
        raise InputError(f"{name}: no such list of ids.")
    sections: dict[str | None, set[str]] = {None: set()}
    ids = sections[None]
    for line in (line.strip() for _, line in Source(Path(name)).lines()):
        if line.startswith("#"):
            ids = sections.setdefault(line.lstrip("# "), set())
        elif line:
            ids.add(line[2:].strip() if line.startswith(("* ", "- ")) else line)
    filled = {heading: ids for heading, ids in sections.items() if ids}
    if section is None and len(filled) == 1:
        return next(iter(filled.values()))
    if section is not None and section in filled:
        return filled[section]
    headings = ", ".join(heading for heading in filled if heading)
    raise InputError(
        f"{source}: names no list of ids."
        + (f" Write {name}#NAME, with one of: {headings}." if headings else "")
    )
