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

# The parts of a name that differ from build to build: Rust's hashes, in both manglings, and the compilers' suffixes.
VARYING = re.compile(r"(?<=17h)[0-9a-f]{16}E.*|(?<=Cs)[0-9A-Za-z]{9,11}_|\.(llvm|part|isra|constprop)\.\d.*")


def functions_run(recall: str, home: Path) -> set[str]:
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
    tracer = ("valgrind", "--quiet", "--tool=callgrind", "--demangle=no", "--compress-strings=no")
    run(*tracer, f"--callgrind-out-file={trace}", recall, "hook", stdin=edit("second.txt"))
    return set(re.findall(r"^fn=([^'\n]+)", trace.read_text(), re.MULTILINE))


def main(recall: str) -> None:
    own = set(subprocess.check_output(["nm", "--defined-only", "--just-symbols", recall], text=True).split())
    with tempfile.TemporaryDirectory() as home:
        names = functions_run(recall, Path(home)) & own
    if not names:
        sys.exit(f"error: {recall} has no names of functions; run `make hook-layout`, which builds it with them")
    sections = sorted({f".text.{VARYING.sub('*', name)}\n" for name in names})
    LAYOUT.write_text(HEAD + "".join(sections) + TAIL)


if __name__ == "__main__":
    main(os.path.abspath(sys.argv[1]))
