import { Guard, remember } from "../plugin/hook.js";

/**
 * @typedef {object} Context
 * @property {string} cwd
 * @property {boolean} hasUI
 * @property {{ getSessionId(): string }} sessionManager
 * @property {{ notify(text: string, kind: string): void, confirm(title: string, text: string): Promise<boolean> }} ui
 *
 * @typedef {object} Events
 * @property {{}} session_start
 * @property {{ text: string, source: string, streamingBehavior?: string }} input
 * @property {{ toolName: string, toolCallId: string, input: unknown }} tool_call
 * @property {{ toolCallId: string, content: object[] }} tool_result
 *
 * @typedef {object} Pi
 * @property {<Name extends keyof Events>(name: Name, handler: (event: Events[Name], context: Context) => unknown) => void} on
 * @property {(message: object, options: { deliverAs: string }) => void} sendMessage
 */

/** @param {Context} context */
function placeOf(context) {
  return { session: context.sessionManager.getSessionId(), cwd: context.cwd };
}

/**
 * @param {Context} context
 * @param {string | undefined} words
 */
function tellUser(context, words) {
  if (words && context.hasUI) {
    context.ui.notify(words, "warning");
  } else if (words) {
    console.error(words);
  }
}

/** @param {Pi} pi */
export default function skilltail(pi) {
  const guard = new Guard("pi");
  /** @type {Map<string, string>} Words for the model, by the call whose result they will follow. */
  const warnings = new Map();

  /** @param {string | undefined} content */
  function tellModel(content, deliverAs = "nextTurn") {
    if (content) {
      pi.sendMessage({ customType: "skilltail", content, display: false }, { deliverAs });
    }
  }

  pi.on("session_start", async (_, context) => {
    const reply = await guard.greet(placeOf(context));
    tellUser(context, reply.user);
    tellModel(reply.model);
  });

  pi.on("input", async (event, context) => {
    // What another extension sends is no person's word.
    if (event.source === "extension") {
      return { action: "continue" };
    }
    const reply = await guard.hear(placeOf(context), event.text);
    tellUser(context, reply.user);
    tellModel(reply.model, event.streamingBehavior);
    return { action: reply.deny ? "handled" : "continue" };
  });

  pi.on("tool_call", async (event, context) => {
    const reply = await guard.check(placeOf(context), { call: event.toolCallId, tool: event.toolName, input: event.input });
    // pi shows the reason for a refusal by itself.
    tellUser(context, reply.user === reply.deny ? undefined : reply.user);
    const isDeclined = reply.ask && !(context.hasUI && (await context.ui.confirm("Use a rival skill?", reply.ask)));
    if (reply.deny || isDeclined) {
      return { block: true, reason: reply.deny ?? reply.ask };
    }
    if (reply.model) {
      remember(warnings, event.toolCallId, reply.model);
    }
    return undefined;
  });

  pi.on("tool_result", (event) => {
    const text = warnings.get(event.toolCallId);
    return warnings.delete(event.toolCallId) ? { content: [...event.content, { type: "text", text }] } : undefined;
  });
}
