"""Lists the functions that an edit's hook runs, for the linker to put side by side. `make hook-layout` runs it."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

LAYOUT = Path(__file__).parent.parent / "src-tauri/crates/cli/hook.ld"
HEAD = """\
/* Written by `make hook-layout`. A name that is missing or out of date costs only time. */
SECTIONS { .text.hook : { *(
"""
TAIL = ") } } INSERT BEFORE .text;\n"

# A line of the linker's map: two addresses, a size, an alignment, and the object file with the section's name.
SECTION = re.compile(r"^ *(\w+) +\w+ +(\w+) +\d+ .*:\((\.text\..+)\)$", re.MULTILINE)

# The parts of a name that differ from build to build: the hashes of crates, and the compilers' suffixes.
VARYING = re.compile(r"(?<=Cs)[0-9A-Za-z]{9,11}_|\.llvm\.\d+$|(?<=\.)(part|isra|constprop)\.\d.*")


def addresses_run(recall: str, home: Path) -> set[int]:
    """Plays two edits in a throwaway home. The first makes the store, and the second is traced."""
    repo, trace = home / "repo", home / "trace"
    repo.mkdir()

    def run(*command: str, stdin: str = "") -> None:
        environment = {"HOME": str(home), "PATH": os.environ["PATH"]}
        subprocess.run(command, input=stdin, text=True, cwd=repo, env=environment, check=True)

    def edit(name: str) -> str:
        change = {"file_path": str(repo / name), "old_string": "line 7\n", "new_string": "seven\n"}
        chat = {"session_id": "layout", "transcript_path": str(home / "layout.jsonl"), "cwd": str(repo)}
        return json.dumps({**chat, "hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": change})

    for name in ("first.txt", "second.txt"):
        (repo / name).write_text("".join(f"line {number}\n" for number in range(200)))
    run("git", "init", "--quiet")
    run("git", "add", "--all")
    run("git", "-c", "user.name=Recall", "-c", "user.email=recall@localhost", "commit", "--quiet", "--message=Start")
    run(recall, "hook", stdin=edit("first.txt"))
    tracer = ("valgrind", "--quiet", "--tool=callgrind", "--dump-instr=yes", "--compress-pos=no")
    run(*tracer, f"--callgrind-out-file={trace}", recall, "hook", stdin=edit("second.txt"))
    return {int(address, 16) for address in re.findall(r"^0x\w+", trace.read_text(), re.MULTILINE)}


def sections_at(addresses: set[int], link_map: str) -> set[str]:
    """A function's section can be named after another with the same code, or be marked as cold, so the map is asked."""
    return {
        name
        for start, size, name in SECTION.findall(link_map)
        if not addresses.isdisjoint(range(int(start, 16), int(start, 16) + int(size, 16)))
    }


def main(recall: str, link_map: Path) -> None:
    with tempfile.TemporaryDirectory() as home:
        sections = sections_at(addresses_run(recall, Path(home)), link_map.read_text())
    if not sections:
        sys.exit(f"error: {link_map} does not describe {recall}; run `make hook-layout`, which builds both")
    LAYOUT.write_text(HEAD + "".join(sorted({VARYING.sub("*", name) + "\n" for name in sections})) + TAIL)


if __name__ == "__main__":
    main(os.path.abspath(sys.argv[1]), Path(sys.argv[2]))
