// How a plugin calls Recall. `recall install` copies this into each plugin, with the program's full path.
// Nothing here throws or waits for long, so a missing or broken Recall never stops the agent.
import { execFile, spawn } from "node:child_process";
import { createInterface } from "node:readline";

const RECALL = "recall";

/** @typedef {{ note?: string, refuse?: string, continue?: string }} Reply */

/**
 * Runs a command and gives the JSON that it printed, or nothing if it failed.
 * @param {string[]} args
 * @param {{ input?: string, timeout: number }} options
 * @returns {Promise<unknown>}
 */
async function json(args, { input = "", timeout }) {
  try {
    /** @type {string} */
    const output = await new Promise((resolve) => {
      const child = execFile(RECALL, args, { timeout, windowsHide: true }, (_error, stdout) => resolve(stdout));
      child.stdin?.on("error", () => undefined).end(input);
    });
    return JSON.parse(output);
  } catch {
    return undefined;
  }
}

/**
 * Tells Recall of an event, which is named as in Claude Code's hooks.
 * @param {string} agent
 * @param {string} event
 * @param {object} fields
 * @returns {Promise<Reply>}
 */
async function hook(agent, event, fields) {
  const input = JSON.stringify({ hook_event_name: event, ...fields });
  return (await json(["hook", "--agent", agent], { input, timeout: 10_000 })) ?? {};
}

/**
 * Sends one request to Recall's MCP server and gives its result, or nothing if there was none.
 * @param {string} method
 * @param {object} params
 * @param {{ cwd?: string, timeout: number }} options
 * @returns {Promise<unknown>}
 */
async function mcp(method, params, options) {
  const hello = {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "recall-plugin", version: "1" },
  };
  const messages = [
    { id: 1, method: "initialize", params: hello },
    { method: "notifications/initialized" },
    { id: 2, method, params },
  ];
  try {
    const server = spawn(RECALL, ["serve"], { ...options, stdio: ["pipe", "pipe", "ignore"], windowsHide: true });
    server.on("error", () => undefined).stdin.on("error", () => undefined);
    for (const message of messages) server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
    for await (const line of createInterface({ input: server.stdout })) {
      const { id, result, error } = JSON.parse(line);
      if (id !== 2) continue;
      server.stdin.end();
      return result ?? { isError: true, content: [{ type: "text", text: error.message }] };
    }
  } catch {
    // The caller says that Recall gave no answer.
  }
  return undefined;
}

export { hook, json, mcp };
