"""Recall's hooks for Hermes. Written by `recall install`, which replaces this file when Recall is upgraded.

Nothing here raises or waits for long, so a missing or broken Recall never stops Hermes.
"""

import json
import os
import subprocess
from typing import Any

RECALL = "recall"

# The chat that each subagent works for.
_chat_of: dict[str, str] = {}


def _tell(event: str, session_id: str, **fields: object) -> dict[str, str]:
    """Tells Recall of an event, which is named as in Claude Code's hooks."""
    if session_id in _chat_of:
        if "tool_name" not in fields:
            return {}
        session_id, fields = _chat_of[session_id], {**fields, "agent_id": session_id}
    try:
        folder = os.environ.get("TERMINAL_CWD") or os.getcwd()
        payload = {"hook_event_name": event, "session_id": session_id, "cwd": os.path.abspath(folder), **fields}
        ran = subprocess.run(
            [RECALL, "hook", "--agent", "hermes"],
            input=json.dumps(payload, default=str).encode(),
            capture_output=True,
            timeout=10,
            check=False,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        return dict(json.loads(ran.stdout))
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return {}


def _tell_of_call(event: str, call: dict[str, Any]) -> dict[str, str]:
    tool = {"tool_name": call["tool_name"], "tool_input": call["args"], "tool_use_id": call.get("tool_call_id")}
    return _tell(event, call["session_id"], error=_failure(call), **tool)


def _failure(call: dict[str, Any]) -> object:
    """What a command printed, if it failed."""
    try:
        result = json.loads(call["result"]) if call["tool_name"] == "terminal" else {}
        return result["output"] if result["exit_code"] else None
    except (KeyError, TypeError, ValueError):
        return None


def _prompt(session_id: str, user_message: object, is_first_turn: bool = False, **_: object) -> dict[str, str] | None:
    replies = [_tell("SessionStart", session_id)] if is_first_turn else []
    replies.append(_tell("UserPromptSubmit", session_id, prompt=user_message))
    notes = [reply["note"] for reply in replies if "note" in reply]
    return {"context": "\n".join(notes)} if notes else None


def _before_tool(**call: Any) -> dict[str, str] | None:
    reason = _tell_of_call("PreToolUse", call).get("refuse")
    return {"action": "block", "message": reason} if reason else None


def _after_tool(**call: Any) -> str | None:
    note = _tell_of_call("PostToolUseFailure" if call.get("status") == "error" else "PostToolUse", call).get("note")
    return f"{call['result']}\n\n{note}" if note else None


def _subagent_start(parent_session_id: str | None = None, child_session_id: str | None = None, **_: object) -> None:
    if parent_session_id and child_session_id:
        _chat_of[child_session_id] = _chat_of.get(parent_session_id, parent_session_id)


def _turn_end(session_id: str, **_: object) -> None:
    # A plugin cannot keep a turn going. After a `Stop`, Recall would hand over messages that nobody would read.
    _tell("Interrupt", session_id)


def _chat_end(session_id: str | None = None, **_: object) -> None:
    if session_id:
        _tell("SessionEnd", session_id)


def register(context: Any) -> None:
    context.register_hook("pre_llm_call", _prompt)
    context.register_hook("pre_tool_call", _before_tool)
    context.register_hook("transform_tool_result", _after_tool)
    context.register_hook("subagent_start", _subagent_start)
    context.register_hook("on_session_end", _turn_end)
    context.register_hook("on_session_finalize", _chat_end)
