"""The process in which MarkItDown extracts the text of PDF and office documents.

It reads pickled requests from standard input, and imports nothing of this package.
"""

import io
import pickle
import sys
from typing import cast


def serve() -> None:
    requests, answers = cast(io.BufferedReader, sys.stdin.buffer), sys.stdout.buffer
    sys.stdout = sys.stderr  # A library that prints must not garble the answers.
    from markitdown import StreamInfo, converters

    while requests.peek(1):
        converter, suffix, content = pickle.load(requests)
        try:
            info = StreamInfo(extension=suffix)
            converted = getattr(converters, converter)().convert(io.BytesIO(content), info)
            answer: tuple[str, str | None] = converted.markdown, None
        except Exception as error:  # Each format's parser has errors of its own.
            answer = "", type(error).__name__
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    serve()
