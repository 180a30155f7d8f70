"""Writes the licences of the libraries in a release to the file named. `make dist` and `make install` run it."""

import json
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TypedDict

ROOT = Path(__file__).parent.parent
PAGES = ROOT / "ui/dist/.vite/license.md"
PROGRAMS = ("--package", "recall-cli", "--package", "recall-app", "--package", "recall-embed")
LICENCE_FILE = re.compile(
    r"((un)?licen[cs]e|copying|copyright|notices?)([-_].*|\.(md|txt|mit|apache2?|bsd.*|info-zip))?", re.IGNORECASE
)


class Crate(TypedDict):
    name: str
    version: str
    source: str | None
    license: str | None
    authors: list[str]
    manifest_path: str


def cargo(*arguments: str) -> str:
    command = ["cargo", *arguments, "--locked"]
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def linked_crates() -> list[Crate]:
    """The crates of others that go into the programs on this platform."""
    tree = cargo("tree", *PROGRAMS, "--edges", "normal,no-proc-macro", "--prefix", "none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    metadata = cargo("metadata", "--format-version", "1", "--filter-platform", "host-tuple")
    crates: list[Crate] = json.loads(metadata)["packages"]
    return [crate for crate in crates if crate["source"] and (crate["name"], f"v{crate['version']}") in linked]


def licences(crate: Crate) -> Iterator[str]:
    """Those in folders too, where a crate keeps the C library that it wraps."""
    for path in sorted(Path(crate["manifest_path"]).parent.rglob("*")):
        if LICENCE_FILE.fullmatch(path.name) and path.is_file():
            yield path.read_text(encoding="utf-8-sig", errors="replace").strip()


def notices() -> Iterator[str]:
    yield "# Libraries in Recall\n\nThe source of each Rust crate is published under its name and version.\n"
    users: dict[str, list[str]] = defaultdict(list)
    for crate in linked_crates():
        name, authors = f"{crate['name']} {crate['version']}", ", ".join(crate["authors"])
        yield f"- {name} ({crate['license'] or 'see below'})" + (f", by {authors}" if authors else "")
        for text in dict.fromkeys(licences(crate)):
            users[text].append(name)
    for text, names in users.items():
        yield f"\n## {', '.join(names)}\n\n````text\n{text}\n````"
    yield "\n" + PAGES.read_text(encoding="utf-8")


if __name__ == "__main__":
    Path(sys.argv[1]).write_text("\n".join(notices()), encoding="utf-8")
