"""Runs a step of project.yml: `python -m scripts.unquoted -m MODULE ...`.

The steps quote what may hold a space. On Windows, `spacy project` hands those quotation marks
on as part of the argument, so they are taken off here.
"""

import runpy
import sys


def unquoted(argument: str) -> str:
    is_quoted = len(argument) > 1 and argument[0] == argument[-1] == '"'
    return argument[1:-1] if is_quoted else argument


def main() -> None:
    arguments = list(map(unquoted, sys.argv[1:]))
    sys.argv = arguments[1:]
    runpy.run_module(arguments[1], run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    main()
