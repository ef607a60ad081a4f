#!/usr/bin/env python3
"""Checks the sources against the architecture: check-layout.py [ROOT]

1. A folder includes only what lies beneath it.
2. Within any folder, the sub-folders and modules include each other in no cycle.
3. The code of a neutral layer names no driver and no backend. Its comments may, as examples.
"""

import re
import sys
from collections import defaultdict, deque
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

# What each folder of src/ may include besides itself. A backend is a folder of its own, and only
# the command line and the files in src/ itself, which put the modules together, stand above all.
BENEATH = {
    "core/base": "",
    "core/record": "core/base",
    "core/device": "core/base core/record",
    "core/calls": "core",
    "switch": "core",
    "subscribers": "core switch",
    "markers": "core switch subscribers",
    "backends/*": "core switch",
    "reader": "core",
    "sinks": "core reader",
    "offline": "core reader sinks",
    "export": "core reader sinks offline",
    "analysis": "core reader sinks offline",
}

# The .atp format is defined by two drivers' functions, and old traces lack what backends now
# declare.
MAY_NAME_DRIVERS = ("backends", "export/atp", "reader/version1.c")

# Each matches a whole word, or a part of an identifier between underscores or before a capital.
DRIVER_NAME = re.compile(
    r"(?<![A-Za-z0-9])(?:lib)?"
    r"(?:(?i:opencl|hsa|hip|rocr|rocm|cuda|cupti|vulkan)(?![a-z])|(?:cl|cu|vk)[A-Z_]|CL[_/])\w*"
)
TEXT_OR_COMMENT = re.compile(
    r"""("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|/\*.*?\*/|//[^\n]*""", re.DOTALL
)
INCLUDE = re.compile(r'\s*#\s*include\s*(["<])([^">]+)')


class Include(NamedTuple):
    file: str  # both are relative to src/
    line: int
    header: str

    def __str__(self) -> str:
        return f"src/{self.file}:{self.line} includes {self.header}"


def code_lines(path: Path) -> Iterator[tuple[int, str]]:
    text = path.read_text(encoding="utf-8")
    code = TEXT_OR_COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
    return enumerate(code.split("\n"), 1)


def files_in(folder: Path, *suffixes: str) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix in suffixes)


def includes_of(path: Path, src: Path) -> Iterator[tuple[int, str]]:
    """The headers of src/ that a file includes, however it spells their paths."""
    for number, line in code_lines(path):
        if found := INCLUDE.match(line):
            folders = [path.parent, src] if found[1] == '"' else [src]
            headers = [(folder / found[2]).resolve() for folder in folders]
            header = next((header for header in headers if header.is_file()), None)
            if header and header.is_relative_to(src):
                yield number, header.relative_to(src).as_posix()


def is_within(path: str, *folders: str) -> bool:
    return any(f"{path}/".startswith(f"{folder}/") for folder in folders)


def is_on_top(file: str) -> bool:
    return "/" not in file or is_within(file, "cli")


def may_include(file: str) -> list[str] | None:
    if is_within(file, "backends"):
        return ["/".join(file.split("/")[:2]), *BENEATH["backends/*"].split()]
    folder = next((folder for folder in BENEATH if is_within(file, folder)), None)
    return [folder, *BENEATH[folder].split()] if folder else None


def check_arrows(files: list[str], includes: list[Include]) -> Iterator[str]:
    for file in files:
        if not may_include(file) and not is_on_top(file):
            yield f"src/{file} lies in no layer"
    for include in includes:
        allowed = may_include(include.file)
        if allowed and not is_within(include.header, *allowed):
            yield f"{include}, which is not beneath {allowed[0]}"


def shortest_cycle(start: str, edges: dict[str, dict[str, Include]]) -> list[Include]:
    paths: deque[tuple[str, list[Include]]] = deque([(start, [])])
    seen = set()
    while paths:
        node, path = paths.popleft()
        for target, include in edges.get(node, {}).items():
            if target == start:
                return [*path, include]
            if target not in seen:
                seen.add(target)
                paths.append((target, [*path, include]))
    return []


def check_cycles(includes: list[Include]) -> Iterator[str]:
    """An include is an edge between the two members of the deepest folder that holds both its ends.

    A member is a sub-folder or a module. x.c, x.h and a folder x/ beside them are one member.
    """
    edges: dict[str, dict[str, Include]] = defaultdict(dict)
    for include in includes:
        ours, theirs = (Path(path).with_suffix("").parts for path in (include.file, include.header))
        for depth in range(1, min(len(ours), len(theirs)) + 1):
            if ours[:depth] != theirs[:depth]:
                edges["/".join(ours[:depth])].setdefault("/".join(theirs[:depth]), include)
                break
    for cycle in sorted({tuple(sorted(shortest_cycle(node, edges))) for node in edges} - {()}):
        yield "\n    ".join(["a cycle:", *map(str, cycle)])


def check_names(src: Path) -> Iterator[str]:
    for path in files_in(src, ".c", ".h", ".js"):
        file = path.relative_to(src).as_posix()
        if not is_on_top(file) and not is_within(file, *MAY_NAME_DRIVERS):
            for number, line in code_lines(path):
                if found := DRIVER_NAME.search(line):
                    yield f"src/{file}:{number} is in a neutral layer, but names {found[0]}"


def check(root: Path) -> Iterator[str]:
    src = root / "src"
    sources = {path.relative_to(src).as_posix(): path for path in files_in(src, ".c", ".h")}
    if not sources:
        yield f"{src} holds no sources"
    includes = [
        Include(file, number, header)
        for file, path in sources.items()
        for number, header in includes_of(path, src)
    ]
    for path in files_in(root / "include", ".h"):
        for number, header in includes_of(path, src):
            yield f"{path.relative_to(root)}:{number} is public, but includes {header}"
    yield from check_arrows(list(sources), includes)
    yield from check_cycles(includes)
    yield from check_names(src)


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent
    faults = list(check(root.resolve()))
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
