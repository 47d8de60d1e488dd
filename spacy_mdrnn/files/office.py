"""The text of PDF, Word and other office documents, by way of the extra `documents`.

The library runs in a process of its own, so that a file which stalls or crashes it is only
one file that cannot be read.
"""

import atexit
import io
import pickle
import re
import subprocess
import sys
import zipfile
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from threading import Lock, Timer

from ..errors import InputError
from . import limits

# MarkItDown's converter for each suffix.
CONVERTERS = {
    ".pdf": "PdfConverter",
    ".docx": "DocxConverter",
    ".pptx": "PptxConverter",
    ".xlsx": "XlsxConverter",
    ".xls": "XlsConverter",
    ".msg": "OutlookMsgConverter",
    ".epub": "EpubConverter",
}
_ZIPPED = (".docx", ".pptx", ".xlsx", ".epub")
_PICTURE = re.compile(r"!\[([^\]]*)\]\([^)]*\)")
_ESCAPED = re.compile(r"\\([_*])")
_one_at_a_time = Lock()


def office_text(content: bytes, suffix: str) -> str:
    """Gives a document's text as Markdown. An InputError has the reason alone."""
    if find_spec("markitdown") is None:
        raise InputError(f"a {suffix} file needs spacy-mdrnn with the extra [documents].")
    if suffix in _ZIPPED:
        _check_unpacked_size(content, suffix)
    text, error = _convert(content, suffix)
    if error:
        raise InputError(
            f"is damaged, locked with a password, or no {suffix} file ({error})."
        )
    if len(text) > limits.RECORD_CHARACTERS:
        raise InputError(limits.TOO_LONG)
    text = _ESCAPED.sub(r"\1", _PICTURE.sub(r"\1", text))
    if not any(map(str.isalnum, text)):
        raise InputError("holds no text. If it is a scan, run it through OCR first.")
    return text


def _check_unpacked_size(content: bytes, suffix: str) -> None:
    try:
        parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
    except zipfile.BadZipFile:
        raise InputError(
            f"is damaged, locked with a password, or no {suffix} file."
        ) from None
    if sum(part.file_size for part in parts) > limits.expansion_limit(len(content)):
        raise InputError(limits.TOO_EXPANDED)
    texts = (part for part in parts if part.filename.endswith("ml"))
    if sum(part.file_size for part in texts) > limits.OFFICE_XML_BYTES:
        raise InputError(
            f"unpacks to over the limit of {limits.OFFICE_XML_BYTES // 10**6} MB of XML."
        )


def _convert(content: bytes, suffix: str) -> tuple[str, str | None]:
    """Gives the text, or the name of the library's error."""
    seconds = limits.conversion_seconds(len(content))
    with _one_at_a_time:
        worker = _worker()
        assert worker.stdin and worker.stdout
        (deadline := Timer(seconds, worker.kill)).start()
        try:
            pickle.dump((CONVERTERS[suffix], suffix, content), worker.stdin)
            worker.stdin.flush()
            return pickle.load(worker.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            _end(worker)
            raise InputError(
                f"took over the limit of {seconds} seconds to read, or too much memory."
            ) from None
        except BaseException:  # Its answer would be taken for that of the next file.
            _end(worker)
            raise
        finally:
            deadline.cancel()


@cache
def _worker() -> subprocess.Popen[bytes]:
    # As a script, it would find our modules in the place of others with the same names.
    start = "import runpy, sys; del sys.path[0]; runpy.run_path(sys.argv[1], run_name='__main__')"
    script = Path(__file__).with_name("office_worker.py")
    worker = subprocess.Popen(
        [sys.executable, "-c", start, str(script)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # Its warnings may quote the document.
    )
    atexit.register(_end, worker)
    return worker


def _end(worker: subprocess.Popen[bytes]) -> None:
    worker.kill()
    worker.wait()
    _worker.cache_clear()
