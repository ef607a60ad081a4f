"""Reading traces. gprofctl does the work, so the results are those of the command line."""

import os
from collections.abc import Generator, Iterable, Iterator, Mapping
from typing import Any

from gprof import _core, _errors, _program

_Path = str | os.PathLike[str]

# The output that was last asked for. If a file was there already, the trace has a longer name.
_asked_output: str | None = None


def notice_output(config: Mapping[str, Any]) -> None:
    """Called after each config, so that a script that is run again does not read its old trace."""
    global _asked_output
    if "output" in config:
        _asked_output = config["output"] and os.path.abspath(config["output"])


def _current(path: _Path) -> str:
    given = os.path.abspath(path)
    if given != _asked_output or not os.path.exists(given):
        return given
    written = _core.output_path()
    if not written or os.path.realpath(written) == os.path.realpath(given):
        return given
    stem = os.path.splitext(os.path.basename(given))[0]
    if not os.path.basename(written).startswith(stem) or _is_later_segment(written, given):
        return given
    _errors.warn(f"{path} is an earlier trace, so this reads the one of this run: {written}")
    return written


def _is_later_segment(written: str, first: str) -> bool:
    stem, _, number = os.path.splitext(written)[0].rpartition(".")
    return number.isdigit() and stem == os.path.splitext(first)[0]


def _arguments(paths: tuple[_Path, ...], **options: str | None) -> list[str]:
    if not paths:
        _core.flush()
        if not (own := _core.output_path()):
            raise _errors.StateError("this process has no trace: name one, or enable a switch")
        paths = (own,)
    files = [_current(path) for path in paths]
    for file in files:
        try:
            os.stat(file)
        except OSError as error:
            raise _errors.FileError(error.errno, error.strerror, file) from None
    return [f"--{key}={value}" for key, value in options.items() if value is not None] + files


def _lines(arguments: list[str]) -> Generator[bytes, None, None]:
    import subprocess
    import tempfile

    with (
        tempfile.TemporaryFile() as errors,
        subprocess.Popen(
            [_program.PATH, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
        ) as process,
    ):
        assert process.stdout
        try:
            yield from process.stdout
        except BaseException:
            process.kill()
            raise
        status = process.wait()
        errors.seek(0)
        message = errors.read().decode(errors="backslashreplace").strip()
    if status != 0:
        error = _errors.ArgumentError if status == 2 else _errors.TraceError
        raise error(message or f"gprofctl ended with status {status}")


def read(
    *paths: _Path,
    kinds: str | Iterable[str] | None = None,
    steps: str | None = None,
    start: str | None = None,
    end: str | None = None,
) -> Iterator[dict[str, Any]]:
    """The records of traces, one by one, as `gprofctl export --format jsonl` gives them.

    Without a path, it flushes and reads this process's own trace. `steps` is as in "10-20,50", and
    `start` and `end` are as in "1.5s".
    """
    import json

    listed = kinds if kinds is None or isinstance(kinds, str) else ",".join(kinds)
    arguments = _arguments(paths, kinds=listed, steps=steps, **{"from": start, "to": end})
    records = (json.loads(line) for line in _lines(["export", "--format=jsonl", *arguments]))
    # An export keeps the records that describe the trace, whatever kinds were asked for.
    wanted = listed and set(listed.lower().replace(",", " ").split())
    return (record for record in records if not wanted or record["kind"] in wanted)


def report(
    *paths: _Path, steps: str | None = None, start: str | None = None, end: str | None = None
) -> dict[str, Any]:
    """What `gprofctl report --json` gives. The arguments are as for read()."""
    import json

    arguments = _arguments(paths, steps=steps, **{"from": start, "to": end})
    document: dict[str, Any] = json.loads(b"".join(_lines(["report", "--json", *arguments])))
    return document
