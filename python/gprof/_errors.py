"""The library's statuses, as exceptions."""

import sys
import warnings


class Error(Exception):
    """The base of gprof's exceptions."""


class ArgumentError(Error, ValueError):
    """An argument is not valid."""


class ConfigError(Error, ValueError):
    """A config does not parse, or holds a bad key or value. None of it was applied."""


class FileError(Error, OSError):
    """A file cannot be made, read or written."""


class UnsupportedError(Error):
    """This build cannot do that."""


class LimitError(Error):
    """Memory has run out, or a documented limit was passed."""


class StateError(Error):
    """It is the wrong moment, such as while the process exits."""


class ConflictError(Error):
    """Another copy of gprof runs in this process."""


class StuckError(Error, TimeoutError):
    """A sink or the disk made no progress."""


class TraceError(Error):
    """A trace cannot be read."""


class DriverError(Error):
    """A driver refused."""


class PartialWarning(UserWarning):
    """The call worked, but the result is not all that was asked for."""


# By gprof_status, from -1 downwards.
_BY_STATUS = (
    ArgumentError,
    ConfigError,
    FileError,
    UnsupportedError,
    LimitError,
    StateError,
    ConflictError,
    StuckError,
    TraceError,
    DriverError,
)


def warn(message: str) -> None:
    """Gives a PartialWarning, at the line that called into this package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, PartialWarning, stacklevel=level)


def complain(status: int, reason: bytes) -> None:
    """The compiled module calls this after any status but GPROF_OK."""
    message = reason.decode(errors="backslashreplace")
    if status > 0:
        warn(message)
    else:
        raise (_BY_STATUS[-status - 1] if -status <= len(_BY_STATUS) else Error)(message)
