"""`Pseudonymizer`, which hides the people in texts and brings them back."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cached_property
from pathlib import Path
from threading import RLock

from spacy.language import Language

from ..components.loading import load_pipeline
from ..errors import InputError
from ..rewriting.edits import apply_edits
from .finding import Finder
from .hiding import Hider
from .key import Key, locked
from .restoring import Restorer

DEFAULT_PIPELINE = "en_mg_web"


class Pseudonymizer:
    """Replaces people and mail addresses by placeholders such as PERSON_1, and restores them.

    A person keeps their number through all calls. Threads may share one.

    nlp: The pipeline is a loaded one, a folder, or the name of an installed one. It stays as it is.
    key: Keep the key in this file, and go on with the one that it holds. Without a file, the
        key lasts as long as this object.
    labels: Also hide these: any of the pipeline's labels, and PHONE, CARD, ACCOUNT and IP.
    names: Hide these names, whether or not the pipeline finds them.
    keep: Never hide these words.
    """

    def __init__(
        self,
        nlp: Language | str | Path = DEFAULT_PIPELINE,
        *,
        key: str | Path | None = None,
        labels: Iterable[str] = (),
        names: Iterable[str] = (),
        keep: Iterable[str] = (),
    ) -> None:
        self._pipeline, self._path = nlp, None if key is None else Path(key)
        self._labels, self._names, self._keep = (
            [each] if isinstance(each, str) else list(each)
            for each in (labels, names, keep)
        )
        self._key, self._file_state = Key(), (0, 0, 0)
        self._hider: Hider | None = None
        self._one_at_a_time = RLock()
        self._follow_the_file()
        if isinstance(nlp, Language) or self._labels:
            # A wrong label is an error now. `restore` alone needs no pipeline.
            _ = self._finder

    def pseudonymize(self, text: str) -> str:
        """Gives the text with a placeholder for each name. The key is saved before it returns."""
        return self.pseudonymize_all([text])[0]

    def pseudonymize_all(self, texts: Iterable[str]) -> list[str]:
        """Gives several texts hidden together, so that a name in the last is known in the first."""
        texts = list(texts)
        if wrong := [type(text).__name__ for text in texts if not isinstance(text, str)]:
            raise InputError(f"pseudonymize takes a string, and got a {wrong[0]}.")
        pairs = list(zip(texts, self._finder.read(texts), strict=True))
        with self._changing_the_key() as hider:
            for text in texts:
                hider.reserve(text)
            for pair in pairs:
                hider.learn(*pair)
            return [
                apply_edits(text, (each.edit for each in hider.hide(text, r)))
                for text, r in pairs
            ]

    def restore(self, text: str, *, strict: bool = False) -> str:
        """Gives the text with what each placeholder stands for, in whatever case it is written.

        strict: A placeholder that the key lacks is an error. Otherwise it stays, with a warning.
        """
        return "".join(self.restore_stream([text], strict=strict))

    def restore_stream(
        self, chunks: Iterable[str], *, strict: bool = False
    ) -> Iterator[str]:
        """Restore chunks as they come, holding back only what may begin a placeholder."""
        self._follow_the_file()
        restorer = Restorer(self._key)
        for restored in restorer.restore_stream(chunks):
            if unknown := list(dict.fromkeys(restorer.unknown)):
                message = f"The key has no placeholder {', '.join(unknown[:20])}."
                if strict:
                    raise InputError(message)
                warnings.warn(f"{message} It stays as it is.", stacklevel=3)
                restorer.unknown.clear()
            yield restored

    @cached_property
    def _finder(self) -> Finder:
        nlp = self._pipeline
        return Finder(
            nlp if isinstance(nlp, Language) else load_pipeline(nlp), self._labels
        )

    @contextmanager
    def _changing_the_key(self) -> Iterator[Hider]:
        path, finder = self._path, self._finder
        with self._one_at_a_time, locked(path) if path else nullcontext():
            self._follow_the_file()
            self._key.add_labels(finder.possible_labels)
            if self._hider is None:
                self._hider = Hider(
                    self._key, finder.lang, finder.labels, self._names, self._keep
                )
            yield self._hider
            if path and self._key.changes:
                self._key.write(path)
                self._key.changes, self._file_state = 0, _state(path)

    def _follow_the_file(self) -> None:
        """Read the key again if another program has extended it."""
        with self._one_at_a_time:
            if (
                self._path
                and self._path.exists()
                and (state := _state(self._path)) != self._file_state
            ):
                self._key, self._file_state, self._hider = Key.read(self._path), state, None


def _state(path: Path) -> tuple[int, int, int]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns
