"""`pseudonymize` and `restore`."""

from pathlib import Path

from ..components.loading import saved_pipeline
from ..files.input_file import InputFile
from ..pseudonyms.jobs import Pseudonymization, Restoration
from ..pseudonyms.pseudonymizer import DEFAULT_PIPELINE
from .arguments import Count, FilePath, Pipeline, Several, command, several
from .results import Written


@command
def pseudonymize(
    input: FilePath,
    output: FilePath,
    *,
    key: FilePath,
    model: Pipeline = DEFAULT_PIPELINE,
    labels: Several = None,
    names: Several = None,
    keep: Several = None,
    report: FilePath | None = None,
    exclude: Several = None,
    encoding: str = "utf-8",
    n_process: Count = 1,
    restart: bool = False,
) -> Written:
    """Hide the people and mail addresses in files behind placeholders, which `restore` undoes.

    input: The input is a file or a folder. A dash is standard input.
    output: The output is a folder, or for one file a file. A dash is standard output.
    key: Keep the real names in this file, and go on with any that it holds.
    labels: Also hide these, as in ORG,PHONE. They are the pipeline's labels, and PHONE, CARD,
        ACCOUNT and IP.
    names: Also hide this name, or each line of this file.
    keep: Never hide this word, or any line of this file.
    report: Also write a page for checking the result to this file. It holds the real names.
    n_process: Find the names in so many processes.
    """
    job = Pseudonymization(
        input=Path(input),
        output=Path(output),
        key=Path(key),
        encoding=encoding,
        exclude=several(exclude),
        labels=[
            label for each in several(labels) for label in each.split(",") if label.strip()
        ],
        names=_words_or_lines(names),
        keep=_words_or_lines(keep),
        report=None if report is None else Path(report),
        processes=n_process,
        restart=restart,
    )
    with saved_pipeline(model) as name:
        return Written(path=job.output, summary=job.run(name))


@command
def restore(
    input: FilePath,
    output: FilePath,
    *,
    key: FilePath,
    exclude: Several = None,
    encoding: str = "utf-8",
) -> Written:
    """Put the real names back in the place of the placeholders in files, and in their names.

    input: The input is a file or a folder. A dash is standard input.
    output: The output is a folder, or for one file a file. A dash is standard output.
    key: Take the real names from this file, which `pseudonymize` wrote.
    """
    job = Restoration(
        input=Path(input),
        output=Path(output),
        key=Path(key),
        encoding=encoding,
        exclude=several(exclude),
    )
    return Written(path=job.output, summary=job.run())


def _words_or_lines(given: Several) -> list[str]:
    """A value that looks like a file's name must be one, or a slip would leave names in."""
    found = []
    for value in map(str, several(given)):
        if (
            value.lower().endswith((".txt", ".csv"))
            or "/" in value
            or Path(value).is_file()
        ):
            found += [
                line.strip() for _, line in InputFile(Path(value)).lines() if line.strip()
            ]
        else:
            found.append(value)
    return found
