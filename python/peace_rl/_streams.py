"""Standard output as a channel for a protocol."""

import contextlib
import os
import sys
from collections.abc import Iterator
from typing import IO


@contextlib.contextmanager
def private_stdout() -> Iterator[IO[bytes]]:
    """Gives the real standard output. Meanwhile whatever else is printed goes to standard error.

    Descriptors are swapped, so that this holds for native libraries and child processes too. Text
    that Python has not yet flushed goes to standard error as well.
    """
    with os.fdopen(os.dup(1), "wb") as channel:
        os.dup2(2, 1)
        try:
            sys.stdout.flush()
            with contextlib.redirect_stdout(sys.stderr):
                yield channel
        finally:
            os.dup2(channel.fileno(), 1)
