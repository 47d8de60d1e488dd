"""The text of a file that is one document: plain text, a web page, a mail or an office file."""

import mimetypes
from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import InputError
from . import limits
from .input_file import InputFile
from .mail import mail_text, split_mailbox, starts_as_mail
from .office import CONVERTERS, office_text

# A file with one of these suffixes is one text, whatever it holds.
PLAIN_SUFFIXES = (
    *(".txt", ".text", ".md", ".markdown", ".rst", ".tex", ".log", ".srt", ".vtt"),
    *(".html", ".htm", ".xhtml"),
)
_MAIL_SUFFIXES = (".eml", ".mbox")
_OTHER_OFFICE_SUFFIXES = (".doc", ".ppt", ".rtf", ".odt", ".ods", ".odp", ".pages")
_MEDIA = {"image": "a picture", "audio": "a recording", "video": "a film", "font": "a font"}


def is_mail(file: InputFile) -> bool:
    return file.suffix in _MAIL_SUFFIXES or (
        file.suffix not in (".html", ".htm", ".csv", ".tsv")
        and starts_as_mail(file.first_bytes())
    )


def needs_decoding(file: InputFile) -> bool:
    """Whether the file's text is something else than its bytes in the user's encoding."""
    return file.suffix in CONVERTERS or is_mail(file)


def check_may_be_text(file: InputFile) -> None:
    """Refuse a file that could not be opened, or whose suffix says that it is none that we read."""
    if file.fault:
        raise InputError(file.fault)
    if file.suffix in _OTHER_OFFICE_SUFFIXES:
        raise InputError(
            f"{file}: {file.suffix} files are not read. Save it as .docx or PDF."
        )
    kind, _, subtype = (mimetypes.guess_type(file.name)[0] or "").partition("/")
    if kind in _MEDIA and "xml" not in subtype and 0 in file.first_bytes():
        raise InputError(f"{file}: is {_MEDIA[kind]}, and no text.")


def decoded_texts(file: InputFile) -> Iterator[str | InputError]:
    """Gives the text of an office document, or of each mail in a file, or else its fault."""
    content = document_bytes(file)
    if file.suffix in CONVERTERS:
        with _naming(str(file)):
            yield office_text(content, file.suffix)
        return
    mails = split_mailbox(content)
    for number, mail in enumerate(mails, 1):
        try:
            with _naming(f"{file}, mail {number}" if len(mails) > 1 else str(file)):
                text = mail_text(mail)
        except InputError as error:
            yield error
        else:
            yield text


def document_bytes(file: InputFile) -> bytes:
    with file.open() as stream:
        content = stream.read(limits.DOCUMENT_BYTES + 1)
    if len(content) > limits.DOCUMENT_BYTES:
        raise InputError(
            f"{file}: is over the limit of {limits.DOCUMENT_BYTES // 10**6} MB for one document."
        )
    return content


def reason_of(error: Exception, file: InputFile) -> str:
    """Gives an error's message without the name of the file."""
    return str(error).removeprefix(str(file)).lstrip(",: ")


@contextmanager
def _naming(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
