"""The command line: parse arguments, call, print."""

from .app import run
from .commands import app


def main() -> None:
    run(app, "spacy-mdrnn")
