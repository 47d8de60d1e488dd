"""The text of a mail, as a mail program shows it: its headers, its body and its attachments."""

import re
from collections.abc import Iterator
from email import message_from_bytes, policy
from email.header import decode_header, make_header
from email.message import Message
from pathlib import PurePosixPath

from ..errors import InputError
from . import limits
from .office import CONVERTERS, office_text

_HEADERS = ("From", "Sender", "Reply-To", "To", "Cc", "Bcc", "Date", "Subject")
_HEADER_LINES = re.compile(rb"(?:From .*\n)?(?:[\w-]+:.*\n(?:[ \t].*\n)*)+")
_OF_A_MAIL = re.compile(
    rb"^(?:mime-version|message-id|received):", re.IGNORECASE | re.MULTILINE
)
_ENCODED = re.compile(
    rb"^content-transfer-encoding:\s*(?:base64|quoted)|=\?[\w-]+\?[bq]\?|name\*\d*\*?=",
    re.IGNORECASE | re.MULTILINE,
)
_NEXT_MAIL = re.compile(rb"^From \S+ .*\n(?=[\w-]+:)", re.MULTILINE)
_BOUNDARY = re.compile(rb"^content-type:", re.IGNORECASE | re.MULTILINE)


def starts_as_mail(start: bytes) -> bool:
    """Whether a file's first bytes are the headers that a mail server has written."""
    headers = _HEADER_LINES.match(start)
    return bool(headers and _OF_A_MAIL.search(headers[0]))


def has_encoded_parts(content: bytes) -> bool:
    """Whether some of a mail's words cannot be read in the file as it stands."""
    return bool(_ENCODED.search(content))


def split_mailbox(content: bytes) -> list[bytes]:
    """Gives the mails of an mbox file. Any other file is one mail."""
    mails = _NEXT_MAIL.split(content) if content.startswith(b"From ") else [content]
    return [mail for mail in mails if mail.strip()]


def mail_text(content: bytes) -> str:
    """Gives one mail's text. An InputError has the reason alone."""
    if len(_BOUNDARY.findall(content)) > limits.MAIL_PARTS:
        raise InputError(f"has more than the limit of {limits.MAIL_PARTS:,} parts.")
    try:
        # The newer policy takes minutes over a hostile header, and drops a malformed address.
        mail = message_from_bytes(
            content.removeprefix(b"\xef\xbb\xbf"), policy=policy.compat32
        )
        return "\n\n".join(filter(None, _paragraphs(mail))).replace("\r\n", "\n")
    except RecursionError:
        raise InputError("has parts inside parts, too deep to read.") from None
    except (LookupError, UnicodeError) as error:
        raise InputError(
            f"cannot be decoded by the charset that it names ({error})."
        ) from None


def _paragraphs(mail: Message) -> Iterator[str]:
    yield "\n".join(
        f"{name}: {_decoded(value)}"
        for name in _HEADERS
        for key, value in mail.raw_items()
        if key.lower() == name.lower()
    )
    yield from _content(mail)


def _decoded(header: str) -> str:
    line = " ".join(
        header.encode("utf-8", "surrogateescape").decode(errors="replace").split()
    )
    return re.sub(
        r"=\?[^?\s]+\?[bBqQ]\?[^?]*\?=(?: =\?[^?\s]+\?[bBqQ]\?[^?]*\?=)*",
        lambda words: str(make_header(decode_header(words[0]))),
        line,
    )


def _content(part: Message) -> Iterator[str]:
    if part.is_multipart():
        inner = [each for each in part.get_payload() if isinstance(each, Message)]
        if part.get_content_subtype() == "alternative":
            plain = [
                p
                for p in inner
                if p.get_content_type() == "text/plain" and _text(p).strip()
            ]
            inner = plain[:1] or inner[-1:]
        is_forwarded = part.get_content_maintype() == "message"
        for each in inner:
            yield from _paragraphs(each) if is_forwarded else _content(each)
        return
    name = _decoded(part.get_filename() or "")
    heading = name and f"Attachment: {name}"
    try:
        if (suffix := PurePosixPath(name).suffix.lower()) in CONVERTERS:
            yield from (heading, office_text(_bytes(part), suffix))
        elif part.get_content_maintype() == "text":
            yield from (heading, _text(part))
        elif name:
            yield f"{heading} (not read: it is no text)"
    except (InputError, UnicodeError) as error:
        if not name:
            raise
        yield f"{heading} (not read: {str(error).rstrip('.')})"


def _bytes(part: Message) -> bytes:
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def _text(part: Message) -> str:
    charset = part.get_content_charset("us-ascii")
    return _bytes(part).decode("utf-8" if charset == "us-ascii" else charset)
