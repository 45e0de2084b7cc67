import { argv } from "node:process";
import { Guard, remember } from "../plugin/hook.js";

/**
 * @typedef {{ id: string, sessionID: string, messageID: string, type: string, text?: string, synthetic?: boolean }} Part
 * @typedef {{ tool: string, sessionID: string, callID: string, args?: unknown }} ToolCall
 * @typedef {object} Client
 * @property {{ get(request: { path: { id: string } }): Promise<{ data?: { parentID?: string } }> }} session
 * @property {{ showToast(request: { body: object }): Promise<unknown> }} tui
 * @property {{ log(request: { body: object }): Promise<unknown> }} app
 */

/**
 * What OpenCode 2 gives a plugin.
 * @typedef {{ tool: string, sessionID: string, id: string, input: any }} ToolEvent
 * @typedef {{ content?: string | object[] }} ToolResult
 * @typedef {{ sessionID: string, prompt: { text: string } }} PromptEvent
 * @typedef {object} Context
 * @property {{ directory: string }} location
 * @property {{ list(): Promise<{ data: { id: string, path: string }[] }> }} skill
 * @property {{ hook(name: string, handler: (event: ToolEvent & { result?: ToolResult }) => unknown): Promise<unknown> }} [tool]
 * @property {Sessions} session
 *
 * @typedef {object} Sessions
 * @property {(request: { sessionID: string }) => Promise<{ parentID?: string }>} get
 * @property {(request: { sessionID: string, text: string, resume: boolean }) => Promise<unknown>} synthetic
 * @property {(name: "prompt", handler: (event: PromptEvent) => unknown) => Promise<unknown>} hook
 */

const TOAST_MS = 15000;

/**
 * Returns a function that tells where a session is.
 * @param {string} cwd
 * @param {(id: string) => Promise<{ parentID?: string } | undefined>} lookUp
 */
function placeFinder(cwd, lookUp) {
  /** @type {Map<string, string>} */
  const topSessions = new Map();

  /**
   * @param {string} id
   * @returns {Promise<string>}
   */
  async function topSessionOf(id) {
    const known = topSessions.get(id);
    if (known) {
      return known;
    }
    const found = await lookUp(id).catch(() => undefined);
    if (!found) {
      return id;
    }
    return remember(topSessions, id, found.parentID ? await topSessionOf(found.parentID) : id);
  }

  return async (/** @type {string} */ id) => {
    const session = await topSessionOf(id);
    return { session, thread: session === id ? undefined : id, cwd };
  };
}

/**
 * OpenCode 1 starts here.
 * @param {{ client: Client, directory: string }} opencode
 */
async function server({ client, directory }) {
  const guard = new Guard("opencode");
  const placeOf = placeFinder(directory, async (id) => (await client.session.get({ path: { id } })).data);
  /** @type {Map<string, string>} Words for the model, by the call whose output they will follow. */
  const warnings = new Map();

  /**
   * Tells the user, and throws a refusal.
   * @param {import("../plugin/hook.js").Reply} reply
   */
  function obey({ user: message, deny }) {
    if (message) {
      client.tui.showToast({ body: { message, variant: "warning", duration: TOAST_MS } }).catch(() => {});
      client.app.log({ body: { service: "skilltail", level: "warn", message } }).catch(() => {});
      // "opencode run" shows no toast, and printing would spoil the full-screen interface.
      if (argv.includes("run")) {
        console.error(message);
      }
    }
    if (deny) {
      throw new Error(deny);
    }
  }

  /**
   * @param {ToolCall} call
   * @param {string} [skillDir]
   */
  async function check({ tool, sessionID, callID, args }, skillDir) {
    const reply = await guard.check(await placeOf(sessionID), { call: callID, tool, input: args, skillDir });
    obey(reply);
    if (reply.model) {
      remember(warnings, callID, reply.model);
    }
  }

  return {
    /**
     * A typed skill arrives here as its text, with a line that names its folder.
     * @param {{ sessionID: string }} input
     * @param {{ parts: Part[] }} output
     */
    "chat.message": async ({ sessionID }, { parts }) => {
      const place = await placeOf(sessionID);
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      if (place.thread || typed.length === 0) {
        return;
      }
      const reply = await guard.hear(place, typed.map((part) => part.text).join("\n"));
      obey(reply);
      if (reply.model) {
        // Parts are kept in the order of their ids.
        const { id, messageID } = parts[parts.length - 1];
        parts.push({ id: `${id}0`, sessionID, messageID, type: "text", text: reply.model, synthetic: true });
      }
    },

    /**
     * @param {ToolCall} call
     * @param {{ args: unknown }} output
     */
    "tool.execute.before": async (call, { args }) => {
      if (call.tool !== "skill") {
        await check({ ...call, args });
      }
    },

    /**
     * Which copy of a name loads is a race, so the skill tool is judged once it has
     * read one. That changes nothing, and a refusal keeps the text from the model.
     * @param {ToolCall} call
     * @param {{ output?: unknown, metadata?: { name?: string, dir?: string } } | undefined} result
     */
    "tool.execute.after": async (call, result) => {
      if (call.tool === "skill") {
        await check({ ...call, args: call.args ?? { name: result?.metadata?.name } }, result?.metadata?.dir);
      }
      const warning = warnings.get(call.callID);
      if (warnings.delete(call.callID) && typeof result?.output === "string") {
        result.output += `\n\n${warning}`;
      }
    },
  };
}

/**
 * OpenCode 2 starts here. Its plugins run in a server, and can't show the user anything.
 * @param {Context} context
 */
async function setup({ location, session, skill, tool }) {
  // A release without these hooks is guarded through server().
  if (!tool?.hook) {
    return;
  }
  const guard = new Guard("opencode");
  const placeOf = placeFinder(location.directory, (sessionID) => session.get({ sessionID }));
  /** @type {Map<string, string>} Words for the model, by the call whose result they will follow. */
  const warnings = new Map();

  /** @param {unknown} words */
  function log(words) {
    if (words) {
      console.error(words);
    }
  }

  /**
   * Only a call that has yet to run can be refused, so this asks which copy it would load.
   * @param {string} id
   */
  async function folderOf(id) {
    const skills = await skill.list().catch(log);
    return skills?.data.find((found) => found.id === id)?.path?.replace(/[\\/][^\\/]*$/, "");
  }

  await session.hook("prompt", async ({ sessionID, prompt }) => {
    const place = await placeOf(sessionID);
    if (place.thread) {
      return;
    }
    const reply = await guard.hear(place, prompt.text);
    log(reply.user);
    if (reply.model) {
      await session.synthetic({ sessionID, text: reply.model, resume: false }).catch(log);
    }
  });

  await tool.hook("execute.before", async (event) => {
    const skillDir = event.tool === "skill" ? await folderOf(event.input?.id) : undefined;
    const reply = await guard.check(await placeOf(event.sessionID), { call: event.id, tool: event.tool, input: event.input, skillDir });
    log(reply.user);
    if (reply.deny) {
      throw new Error(reply.deny);
    }
    if (reply.model) {
      remember(warnings, event.id, reply.model);
    }
  });

  await tool.hook("execute.after", (event) => {
    const text = warnings.get(event.id);
    if (warnings.delete(event.id) && event.result?.content) {
      const { content } = event.result;
      const parts = typeof content === "string" ? [{ type: "text", text: content }] : content;
      event.result = { ...event.result, content: [...parts, { type: "text", text }] };
    }
  });
}

export default { id: "skilltail", server, setup };
