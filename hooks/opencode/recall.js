// Recall's plugin for OpenCode 1 and 2. Written by `recall install`, which replaces this file when Recall is upgraded.
import * as bridge from "../bridge.js";

/**
 * @typedef {{ type: string, text?: string, synthetic?: boolean, id?: string, sessionID?: string, messageID?: string }} Part
 * @typedef {{ parentID?: string }} Session
 * @typedef {{ sessionID: string, tool: string, id: string, input: unknown, output?: string }} Call
 */

/**
 * What both versions share: the chats of one folder, as Recall hears of them.
 * @param {string} cwd
 * @param {(id: string) => Promise<Session | undefined>} lookUp
 */
function watchChats(cwd, lookUp) {
  /** @type {Map<string, string>} */
  const tops = new Map();
  /** @type {Set<string>} */
  const started = new Set();
  /** Chats whose turn Recall has kept going. @type {Set<string>} */
  const extended = new Set();

  /** A subagent works for the chat that started it. @type {(id: string) => Promise<string>} */
  async function topOf(id) {
    if (!tops.has(id)) {
      const parent = (await lookUp(id).catch(() => undefined))?.parentID;
      tops.set(id, parent ? await topOf(parent) : id);
    }
    return tops.get(id) ?? id;
  }

  /** @type {(event: string, id: string, fields?: object) => ReturnType<typeof bridge.hook>} */
  async function tell(event, id, fields) {
    const top = await topOf(id);
    return bridge.hook("opencode", event, { session_id: top, agent_id: top === id ? "" : id, cwd, ...fields });
  }

  /** @type {(event: string, call: Call) => ReturnType<typeof bridge.hook>} */
  const tellOfCall = (event, call) =>
    tell(event, call.sessionID, {
      tool_name: call.tool,
      tool_input: call.input,
      tool_use_id: call.id,
      tool_response: ["bash", "shell"].includes(call.tool) ? call.output : undefined,
    });

  return {
    tell,
    /** Gives the note that goes with a prompt. @type {(id: string, prompt: string) => Promise<string>} */
    async prompt(id, prompt) {
      if ((await topOf(id)) !== id) return "";
      const welcome = started.has(id) ? {} : await tell("SessionStart", id);
      started.add(id);
      extended.delete(id);
      return [welcome.note, (await tell("UserPromptSubmit", id, { prompt })).note].filter(Boolean).join("\n");
    },
    /** Throwing is how a plugin stops a call. @type {(call: Call) => Promise<void>} */
    async before(call) {
      const { refuse } = await tellOfCall("PreToolUse", call);
      if (refuse) throw new Error(refuse);
    },
    /** @type {(call: Call, succeeded: boolean) => Promise<string | undefined>} */
    after: async (call, succeeded) => (await tellOfCall(succeeded ? "PostToolUse" : "PostToolUseFailure", call)).note,
    /** Gives the text with which the turn goes on. @type {(id: string) => Promise<string | undefined>} */
    async turnEnd(id) {
      if ((await topOf(id)) !== id) return undefined;
      const { continue: text } = await tell("Stop", id, { stop_hook_active: extended.delete(id) });
      if (text) extended.add(id);
      return text;
    },
    end: () => Promise.all([...started].map((id) => started.delete(id) && tell("SessionEnd", id))),
  };
}

/**
 * @typedef {object} Version1
 * @property {string} directory
 * @property {{ session: { get(request: object): Promise<{ data?: Session }>, promptAsync(request: object): Promise<unknown> } }} client
 * @typedef {{ tool: string, sessionID: string, callID: string, args?: unknown }} Version1Call
 * @typedef {{ type: string, properties: { sessionID?: string, error?: unknown } }} Version1Event
 */

/** @param {Version1} context */
async function server({ client, directory }) {
  const chats = watchChats(directory, async (id) => (await client.session.get({ path: { id } })).data);
  /** Chats whose turn was cut short. They go idle too, and must stay so. @type {Set<string>} */
  const interrupted = new Set();
  return {
    /** @type {(input: { sessionID: string }, output: { message: { id: string }, parts: Part[] }) => Promise<void>} */
    async "chat.message"({ sessionID }, { message, parts }) {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      if (typed.length === 0) return;
      interrupted.delete(sessionID);
      const text = await chats.prompt(sessionID, typed.map((part) => part.text).join("\n"));
      // Parts are ordered by id, so ours extends the last one's.
      const id = `${parts.at(-1)?.id}n`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },
    /** @type {(call: Version1Call, output: { args: unknown }) => Promise<void>} */
    "tool.execute.before": (call, { args }) => chats.before({ ...call, id: call.callID, input: args }),
    /** @type {(call: Version1Call, result: { output?: string, content?: Part[] }) => Promise<void>} */
    async "tool.execute.after"(call, result) {
      const text = await chats.after({ ...call, id: call.callID, input: call.args, output: result.output }, true);
      if (text && result.content) result.content.push({ type: "text", text });
      else if (text) result.output = `${result.output ?? ""}\n\n${text}`;
    },
    /** @type {(input: { event: Version1Event }) => Promise<void>} */
    async event({ event }) {
      const id = event.properties.sessionID;
      if (id && event.type === "permission.asked") await chats.tell("PermissionRequest", id);
      if (id && event.type === "session.error") interrupted.add(id);
      if (!id || event.type !== "session.idle") return;
      if (interrupted.has(id)) return void (await chats.tell("Interrupt", id));
      const text = await chats.turnEnd(id);
      const parts = [{ type: "text", text, synthetic: true }];
      if (text) await client.session.promptAsync({ path: { id }, body: { parts } });
    },
    dispose: chats.end,
  };
}

/**
 * @typedef {{ sessionID: string, prompt: { text: string } }} Version2Prompt
 * @typedef {Call & { status: string, result: { content?: string | Part[] } }} Version2Call
 * @typedef {object} Version2
 * @property {{ directory: string }} location
 * @property {{ hook(name: string, handler: (event: Version2Call) => unknown): Promise<unknown> }} tool
 * @property {{
 *   get(request: { sessionID: string }): Promise<Session>,
 *   synthetic(request: { sessionID: string, text: string, resume?: boolean }): Promise<unknown>,
 *   hook(name: string, handler: (event: Version2Prompt) => unknown): Promise<unknown>,
 * }} session
 */

/** @param {Version2} context */
async function setup({ location, session, tool }) {
  const chats = watchChats(location.directory, async (sessionID) => session.get({ sessionID }));
  await session.hook("prompt", async ({ sessionID, prompt }) => {
    const text = await chats.prompt(sessionID, prompt.text);
    if (text) await session.synthetic({ sessionID, text, resume: false });
  });
  await tool.hook("execute.before", chats.before);
  await tool.hook("execute.after", async (call) => {
    const content = call.result?.content ?? [];
    const parts = typeof content === "string" ? [{ type: "text", text: content }] : content;
    const output = parts.map((part) => part.text).join("\n");
    const text = await chats.after({ ...call, output }, call.status === "completed");
    if (text) call.result = { ...call.result, content: [...parts, { type: "text", text }] };
  });
  await session.hook("experimental.idle", async ({ sessionID }) => {
    const text = await chats.turnEnd(sessionID);
    if (text) await session.synthetic({ sessionID, text });
  });
  return chats.end;
}

export default { id: "recall", server, setup };
