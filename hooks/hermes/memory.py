"""Recall as Hermes's memory provider. Written by `recall install`, which replaces this file when Recall is upgraded.

It offers the tools of Recall's MCP server that read, and stores nothing: Recall reads Hermes's chats by itself.
"""

import json
import subprocess
import threading
from typing import Any

from agent.memory_provider import MemoryProvider  # type: ignore[import-not-found]

RECALL = "recall"
TOOLS = ("search_chats", "read_chat", "open_elsewhere")


def _request(method: str, params: dict[str, Any], timeout: float) -> dict[str, Any]:
    """Sends one request to Recall's MCP server. The result is empty if there was none."""
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "hermes", "version": "1"}}
    messages: list[dict[str, Any]] = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": method, "params": params},
    ]
    try:
        with subprocess.Popen(
            [RECALL, "serve"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        ) as server:
            assert server.stdin and server.stdout
            deadline = threading.Timer(timeout, server.kill)
            deadline.daemon = True
            deadline.start()
            server.stdin.writelines(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n" for message in messages)
            server.stdin.flush()
            answer: dict[str, Any] = next((line for line in map(json.loads, server.stdout) if line.get("id") == 2), {})
        deadline.cancel()
        return dict(answer.get("result", {}))
    except (OSError, ValueError):
        return {}


class Recall(MemoryProvider):  # type: ignore[misc]
    name = "recall"

    def __init__(self) -> None:
        self._tools = [tool for tool in _request("tools/list", {}, 10).get("tools", []) if tool["name"] in TOOLS]

    def is_available(self) -> bool:
        return bool(self._tools)

    def initialize(self, session_id: str, **_: object) -> None:
        """Hermes requires this method, and there is nothing to prepare."""

    def system_prompt_block(self) -> str:
        return "The person's past chats with every coding agent are searchable. Use search_chats when they mention one."

    def get_tool_schemas(self) -> list[dict[str, Any]]:
        return [
            {"name": tool["name"], "description": tool["description"], "parameters": tool["inputSchema"]}
            for tool in self._tools
        ]

    def handle_tool_call(self, tool_name: str, args: dict[str, Any], **_: object) -> str:
        result = _request("tools/call", {"name": tool_name, "arguments": args}, 120)
        text = "\n".join(block["text"] for block in result.get("content", []))
        if not result or result.get("isError"):
            return json.dumps({"error": text or "Recall gave no answer: run `recall doctor`"})
        return json.dumps({"result": text}, ensure_ascii=False)


def register(context: Any) -> None:
    context.register_memory_provider(Recall())
