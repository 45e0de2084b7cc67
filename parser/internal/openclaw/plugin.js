import { Guard, remember } from "../plugin/hook.js";

/**
 * @typedef {object} Context
 * @property {string} [agentId]
 * @property {string} [sessionId]
 * @property {string} [sessionKey]
 * @property {string} [runId]
 * @property {string} [workspaceDir]
 * @property {string} [trigger]
 * @property {{ kind: string }} [inputProvenance]
 *
 * @typedef {object} Events
 * @property {{ prompt: string, currentUserMessage?: string }} before_prompt_build
 * @property {{}} before_agent_run
 * @property {{ toolName: string, toolCallId?: string, toolKind?: string, params: unknown }} before_tool_call
 *
 * @typedef {object} Agents
 * @property {(config: unknown, agentId?: string) => string} resolveAgentWorkspaceDir
 * @property {{ getSessionEntry(where: { sessionKey: string }): { sessionId: string, spawnedBy?: string } | undefined }} session
 *
 * @typedef {object} Api
 * @property {<Name extends keyof Events>(name: Name, handler: (event: Events[Name], context: Context) => unknown) => void} on
 * @property {unknown} config
 * @property {{ agent: Agents }} runtime
 * @property {{ warn(text: string): void }} logger
 *
 * @typedef {import("../plugin/hook.js").Place} Place
 * @typedef {import("../plugin/hook.js").Reply} Reply
 */

/** OpenClaw refuses to ask a longer question. */
const MAX_QUESTION = 512;
const MAX_NESTING = 8;

// OpenClaw may register a plugin more than once in a process.
const guard = new Guard("openclaw");
/** @type {Map<string, Place>} By session. */
const places = new Map();
/** @type {Map<string, Reply>} By run, since a retry builds its prompt again. */
const heard = new Map();

/**
 * Never throws, as OpenClaw would then refuse the call.
 * @param {Api} api
 * @param {Context} context
 * @returns {Place}
 */
function placeOf(api, { sessionId, sessionKey, agentId, workspaceDir }) {
  const own = sessionId ?? sessionKey ?? "";
  const known = places.get(own);
  if (known) {
    return { ...known, cwd: workspaceDir ?? known.cwd };
  }
  /** @type {Place} */
  const place = { session: own, cwd: workspaceDir ?? "" };
  try {
    const agents = api.runtime.agent;
    place.cwd ||= agents.resolveAgentWorkspaceDir(api.config, agentId);
    let parent = sessionKey && agents.session.getSessionEntry({ sessionKey })?.spawnedBy;
    for (let depth = 0; parent && depth < MAX_NESTING; depth++) {
      const entry = agents.session.getSessionEntry({ sessionKey: parent });
      place.thread = own;
      place.session = entry?.sessionId ?? place.session;
      parent = entry?.spawnedBy;
    }
  } catch (error) {
    api.logger.warn(`skilltail: The guard can't tell this session's workspace or parent: ${error}`);
  }
  return remember(places, own, place);
}

/**
 * Heartbeats, scheduled jobs and other sessions send prompts too.
 * @param {Context} context
 */
function isFromPerson({ trigger, inputProvenance }) {
  return trigger === "user" && (inputProvenance?.kind ?? "external_user") === "external_user";
}

/** @param {Api} api */
function register(api) {
  /** @param {Reply} reply */
  function logged(reply) {
    if (reply.user) {
      api.logger.warn(reply.user);
    }
    return reply;
  }

  api.on("before_prompt_build", async (event, context) => {
    let reply = heard.get(context.runId ?? "");
    if (!reply) {
      const place = placeOf(api, context);
      const isTyped = isFromPerson(context) && !place.thread;
      reply = logged(await (isTyped ? guard.hear(place, event.currentUserMessage ?? event.prompt) : guard.greet(place)));
    }
    if (context.runId) {
      remember(heard, context.runId, reply);
    }
    return reply.model ? { appendContext: reply.model } : undefined;
  });

  // Only this later hook can stop a prompt.
  api.on("before_agent_run", (_, context) => {
    const message = heard.get(context.runId ?? "")?.deny;
    return message ? { outcome: "block", reason: "a rival skill was typed", message } : { outcome: "pass" };
  });

  api.on("before_tool_call", async (event, context) => {
    // Such an exec runs JavaScript, whose calls come here one by one.
    if (event.toolKind === "code_mode_exec") {
      return undefined;
    }
    const call = { call: event.toolCallId, tool: event.toolName, input: event.params };
    const reply = logged(await guard.check(placeOf(api, context), call));
    if (reply.deny) {
      return { block: true, blockReason: reply.deny };
    }
    if (reply.ask) {
      const description = reply.ask.slice(0, MAX_QUESTION);
      return { requireApproval: { title: "Use a rival skill?", description, allowedDecisions: ["allow-once", "deny"] } };
    }
    return undefined;
  });
}

export default { id: "skilltail", name: "skilltail", register };
