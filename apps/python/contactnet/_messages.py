"""The library's errors, warnings and notes, in Python's forms. The binding calls these."""

import inspect
import logging
import warnings


class InputError(ValueError):
    """A file, an array or an option is at fault, or the job is too large for the memory."""

    __module__ = "contactnet"


class ContactnetWarning(UserWarning):
    """What a command would print as a warning."""

    __module__ = "contactnet"


def warn(message: str) -> None:
    """Warns at the line that called into the package."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, ContactnetWarning, stacklevel=level)


def note(message: str) -> None:
    logging.getLogger("contactnet").info("%s", message)
