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

const TOAST_MS = 15000;

/** @param {{ client: Client, directory: string }} opencode */
export const Skilltail = async ({ client, directory }) => {
  const guard = new Guard("opencode");
  /** @type {Map<string, string>} */
  const topSessions = new Map();
  /** @type {Map<string, string>} Words for the model, by the call whose output they will follow. */
  const warnings = new Map();

  /**
   * @param {string} id
   * @returns {Promise<string>}
   */
  async function topSessionOf(id) {
    const known = topSessions.get(id);
    if (known) {
      return known;
    }
    const found = await client.session.get({ path: { id } }).catch(() => undefined);
    if (!found?.data) {
      return id;
    }
    return remember(topSessions, id, found.data.parentID ? await topSessionOf(found.data.parentID) : id);
  }

  /** @param {string} id */
  async function placeOf(id) {
    const session = await topSessionOf(id);
    return { session, thread: session === id ? undefined : id, cwd: directory };
  }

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
};
