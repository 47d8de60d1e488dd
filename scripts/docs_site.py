"""MkDocs' hooks, which add the commands and the API, and the pages from outside docs/."""

import inspect
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from mkdocs.structure.files import File, Files

import spacy_mdrnn
from spacy_mdrnn import api
from spacy_mdrnn.api.arguments import COMMANDS, described

ROOT = Path(__file__).resolve().parent.parent
# For each page from outside docs/, its name on the site.
OUTSIDE = {
    ROOT / "CHANGELOG.md": "changelog.md",
    ROOT / "CONTRIBUTING.md": "contributing.md",
    **{card: f"{card.parent.name}.md" for card in ROOT.glob("pipelines/*/README.md")},
}
_PUBLIC = ("Pseudonymizer", "Chain", "pronoun_edits", "replace_pronouns", "replace_ner")
_LINK = re.compile(r"\[([^\[\]]+)\]\(([\w./-]+)(#[\w-]+)?\)")


def on_files(files: Files, config: Any) -> Files:
    for path, name in OUTSIDE.items():
        files.append(File.generated(config, name, content=path.read_text("utf-8")))
    return files


def on_page_markdown(markdown: str, page: Any, **_: Any) -> str:
    name = page.file.src_uri
    source = next((path for path in OUTSIDE if OUTSIDE[path] == name), ROOT / "docs" / name)

    def on_the_site(link: re.Match[str]) -> str:
        """A link to a file that is no page becomes its text, unless it is broken."""
        target = (source.parent / link[2]).resolve()
        if target in OUTSIDE or target.parent == ROOT / "docs":
            return f"[{link[1]}]({OUTSIDE.get(target, target.name)}{link[3] or ''})"
        return link[1] if target.exists() else link[0]

    markdown = _LINK.sub(on_the_site, markdown)
    for marker, write in {"commands": _commands, "api": _api}.items():
        if f"<!-- generated: {marker} -->" in markdown:
            markdown = markdown.replace(f"<!-- generated: {marker} -->", "\n".join(write()))
    return markdown


def _commands() -> Iterator[str]:
    for name in COMMANDS:
        function = getattr(api, name)
        parameters = inspect.signature(function).parameters.values()
        arguments = " ".join(p.name.upper() for p in parameters if p.kind != p.KEYWORD_ONLY)
        command = name.replace("_", "-")
        yield f"## {command}\n\n    spacy-mdrnn {command} {arguments}\n"
        yield from _described(function, _on_the_command_line)


def _on_the_command_line(parameter: inspect.Parameter) -> str:
    is_option = parameter.kind == parameter.KEYWORD_ONLY
    return "--" + parameter.name.replace("_", "-") if is_option else parameter.name.upper()


def _api() -> Iterator[str]:
    for name in _PUBLIC:
        public = getattr(spacy_mdrnn, name)
        yield from _entry(f"## spacy_mdrnn.{name}", name, public)
        for member_name, member in vars(public).items() if inspect.isclass(public) else ():
            if not member_name.startswith("_") and (
                callable(member) or isinstance(member, property)
            ):
                yield from _entry(f"### {name}.{member_name}", member_name, member)
    yield "## spacy_mdrnn.api\n"
    for name in COMMANDS:
        yield from _entry(f"### api.{name}", name, getattr(api, name))


def _entry(heading: str, name: str, documented: Any) -> Iterator[str]:
    yield f"{heading}\n"
    if isinstance(documented, property) or documented is spacy_mdrnn.Chain:
        yield f"{inspect.getdoc(documented)}\n"
        return
    signature = inspect.signature(documented)
    bare = [
        p.replace(annotation=p.empty)
        for p in signature.parameters.values()
        if p.name != "self"
    ]
    yield f"    {name}{inspect.Signature(bare)}\n"
    yield from _described(documented, lambda parameter: parameter.name)


def _described(function: Any, name_of: Callable[[inspect.Parameter], str]) -> Iterator[str]:
    """Gives the docstring's paragraphs, and a table of the parameters that it describes."""
    helps = described(function)[1]
    paragraphs = (inspect.getdoc(function) or "").split("\n\n")
    yield from (f"{text}\n" for text in paragraphs if text.partition(":")[0] not in helps)
    if helps:
        yield "| argument | default | meaning |\n|---|---|---|"
    for parameter in inspect.signature(function).parameters.values():
        if parameter.name in helps:
            default = getattr(parameter.default, "value", parameter.default)
            is_shown = default not in (parameter.empty, None, ()) and default is not False
            meaning = helps[parameter.name].replace("*", r"\*")
            yield f"| `{name_of(parameter)}` | {f'`{default}`' * is_shown} | {meaning} |"
    yield ""
