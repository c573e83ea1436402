"""Dependencies that are not installed by default."""

import contextlib
from collections.abc import Iterator


@contextlib.contextmanager
def needs_extra(extra: str, package: str) -> Iterator[None]:
    """Wraps the imports of an extra, to say how to get it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"this needs the package {package} ({error}). "
            f"It is the extra peace-rl[{extra}]; to get it, run: pip install {package}",
            name=error.name,
        ) from error
