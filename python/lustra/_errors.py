"""What goes wrong, and what falls short."""

import warnings
from collections.abc import Iterable


class Error(Exception):
    """A file cannot be read or written, or the device failed. `code` is that of the diagnostic, such as `truncated`."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


class Warning(UserWarning):
    """The picture probably differs from what the model's author saw. The message ends with its code."""


def warn(messages: Iterable[str], stacklevel: int = 3) -> None:
    for message in messages:
        warnings.warn(message, Warning, stacklevel=stacklevel)
