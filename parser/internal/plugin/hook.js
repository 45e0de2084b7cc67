import { execFile } from "node:child_process";

/**
 * What the hook is told. The event is "session", "prompt" or "tool".
 * @typedef {object} Payload
 * @property {string} event
 * @property {string} session The top-level session, in a subagent too.
 * @property {string} [thread] A subagent's own session.
 * @property {string} cwd
 * @property {string} [prompt] Only what a person sent.
 * @property {string} [call]
 * @property {string} [tool]
 * @property {unknown} [input]
 * @property {string} [skillDir] The folder that a skill tool has read.
 */

/** @typedef {Pick<Payload, "session" | "thread" | "cwd">} Place */

/**
 * What the hook answers. With none of these, the agent goes on.
 * @typedef {object} Reply
 * @property {string} [deny] The reason to refuse.
 * @property {string} [ask] The reason to leave it to the user.
 * @property {string} [user] Words for the user.
 * @property {string} [model] Words for the model.
 */

/** The exit status with which the hook refuses a call that it can't reply to. */
const REFUSED = 2;
/** A server may see any number of sessions. Forgetting one costs only a second greeting. */
const MAX_REMEMBERED = 1000;

/**
 * Sets a key of a map that keeps only its latest entries.
 * @template T
 * @param {Map<string, T>} map
 * @param {string} key
 * @param {T} value
 */
function remember(map, key, value) {
  map.set(key, value);
  if (map.size > MAX_REMEMBERED) {
    map.delete([...map.keys()][0]);
  }
  return value;
}

/** @param {(string | undefined)[]} texts */
function joined(...texts) {
  return texts.filter(Boolean).join("\n") || undefined;
}

/** Puts one agent's events to the hook. No method throws or outlasts the deadline. */
class Guard {
  /** @param {string} agent */
  constructor(agent) {
    this.agent = agent;
    /** @type {Map<string, true>} */
    this.greeted = new Map();
  }

  /**
   * Tells of a session, the first time that this process meets it.
   * @param {Place} place
   * @returns {Promise<Reply>}
   */
  async greet(place) {
    if (place.thread || this.greeted.has(place.session)) {
      return {};
    }
    remember(this.greeted, place.session, true);
    return this.send({ ...place, event: "session" });
  }

  /**
   * Tells of a person's prompt, and first of its session if that is new.
   * @param {Place} place
   * @param {string} prompt
   * @returns {Promise<Reply>}
   */
  async hear(place, prompt) {
    const deadline = Date.now() + launch.timeoutMs;
    const first = await this.greet(place);
    const reply = await this.send({ ...place, event: "prompt", prompt }, Math.max(1, deadline - Date.now()));
    const isRepeat = first.user === reply.user;
    return { ...reply, user: isRepeat ? reply.user : joined(first.user, reply.user), model: joined(first.model, reply.model) };
  }

  /**
   * Asks about a tool call.
   * @param {Place} place
   * @param {Pick<Payload, "call" | "tool" | "input" | "skillDir">} call
   */
  check(place, call) {
    return this.send({ ...place, ...call, event: "tool" });
  }

  /**
   * @param {Payload} payload
   * @returns {Promise<Reply>}
   */
  async send(payload, timeout = launch.timeoutMs) {
    try {
      const output = await runHook(JSON.stringify({ skilltail: this.agent, ...payload }), timeout);
      return output.trim() ? { ...JSON.parse(output) } : {};
    } catch (error) {
      return failure(payload, /** @type {import("node:child_process").Failure} */ (error));
    }
  }
}

/**
 * Runs the hook with no shell, and gives what it printed.
 * @param {string} input
 * @param {number} timeout
 * @returns {Promise<string>}
 */
function runHook(input, timeout) {
  return new Promise((resolve, reject) => {
    const options = { timeout, killSignal: "SIGKILL", windowsHide: true };
    const child = execFile(launch.program, launch.args, options, (error, output) => (error ? reject(error) : resolve(output)));
    // A hook that ends without reading has its say through its exit status.
    child.stdin?.on("error", () => {});
    child.stdin?.end(input);
  });
}

/**
 * Answers for a hook that did not. A prompt is never refused, so that the user can still talk to the agent.
 * @param {Payload} payload
 * @param {import("node:child_process").Failure} error
 * @returns {Reply}
 */
function failure(payload, error) {
  let cause = `its program failed (${error.code ?? error.signal ?? error.name})`;
  if (error.code === "ENOENT") {
    cause = "its program is gone";
  } else if (error.killed) {
    cause = "its program did not answer in time";
  }
  const remedy = 'Run "skilltail hook install" again, or "skilltail hook uninstall".';
  if (payload.event === "tool" && (launch.failClosed || error.code === REFUSED)) {
    const words = `skilltail: The guard is set to fail closed, and ${cause}. ${remedy}`;
    return { deny: words, user: words };
  }
  return { user: `skilltail: The guard let this through, as ${cause}. ${remedy}` };
}

export { Guard, joined, remember };
