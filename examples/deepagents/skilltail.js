// Records a session of LangChain's Deep Agents in skilltail's format for own
// agents. Copy this file, and pass its result in `callbacks`: unlike middleware,
// a callback also sees what subagents do.

import { appendFileSync, mkdirSync } from "node:fs";

/**
 * @typedef {object} Session
 * @property {string} agent The name in skilltail's config file.
 * @property {string} folder Its `transcripts` folder.
 * @property {string} session A random id. It names the file, and is sent to the centre.
 * @property {string} cwd The backend's root folder. Its paths must be real ones, so leave `virtualMode` off.
 * @property {string} [model]
 */

/**
 * The parts of a LangChain message, and of a graph's state, that are needed here.
 * @typedef {object} Message
 * @property {string} [type]
 * @property {string} [role]
 * @property {string | {text?: string}[]} content
 * @property {string} [status]
 * @property {{skill?: {name: string, path: string}}} [additional_kwargs]
 *
 * @typedef {object} State
 * @property {Message[]} [messages]
 * @property {{name: string}[]} [skillsMetadata]
 */

/**
 * Returns a callback handler for one session. Give it to each `invoke` of that session.
 * @param {Session} options
 */
export function skilltailRecorder({ agent, folder, session, cwd, model }) {
  /** The subagent that each run in progress belongs to, by the run's id. @type {Map<string, string | undefined>} */
  const subagents = new Map();
  /** What the runs that matter are doing. @type {Map<string, "turn" | "skills" | "read" | "shell">} */
  const kinds = new Map();

  /**
   * @param {string} run
   * @param {string} event
   * @param {object} keys
   */
  function write(run, event, keys) {
    const time = new Date().toISOString();
    const line = { skilltail: 1, agent, session, time, cwd, subagent: subagents.get(run), event, ...keys };
    appendFileSync(`${folder}/${session}.jsonl`, JSON.stringify(line) + "\n", { mode: 0o600 });
  }

  /** @param {string} run */
  function forget(run) {
    subagents.delete(run);
    kinds.delete(run);
  }

  /**
   * Writes what the skills middleware did: it lists the skills, and loads the pinned ones.
   * @param {string} run
   * @param {State} update
   */
  function writeSkills(run, update) {
    if (update.skillsMetadata) {
      write(run, "offer", { skills: update.skillsMetadata.map((skill) => skill.name) });
    }
    for (const message of update.messages ?? []) {
      const pinned = message.additional_kwargs?.skill;
      if (pinned) {
        const id = `${run} ${pinned.name}`;
        write(run, "load", { id, name: pinned.name, dir: pinned.path.replace(/[/\\]SKILL\.md$/, ""), via: "preload" });
        write(run, "result", { id, status: "ok", output: "" });
      }
    }
  }

  mkdirSync(folder, { recursive: true, mode: 0o700 });
  write("", "session", { model });
  return {
    name: "skilltail",
    // Otherwise LangChain calls back late, and the lines' times are wrong.
    awaitHandlers: true,

    /**
     * @param {unknown} _chain
     * @param {State} input
     * @param {string} run
     * @param {string} [parent]
     * @param {unknown} [_tags]
     * @param {unknown} [_metadata]
     * @param {unknown} [_type]
     * @param {string} [name]
     */
    handleChainStart(_chain, input, run, parent, _tags, _metadata, _type, name) {
      if (name === "SkillsMiddleware.before_model") {
        kinds.set(run, "skills");
      }
      if (parent && subagents.has(parent)) {
        subagents.set(run, subagents.get(parent));
        return;
      }
      subagents.set(run, undefined);
      kinds.set(run, "turn");
      const last = input?.messages?.at(-1);
      if (last?.type === "human" || last?.role === "user") {
        write(run, "prompt", { text: textOf(last) });
      }
    },

    /**
     * @param {State} output
     * @param {string} run
     */
    handleChainEnd(output, run) {
      const last = output?.messages?.at?.(-1);
      if (kinds.get(run) === "turn" && last?.type === "ai") {
        write(run, "reply", { text: textOf(last) });
      }
      if (kinds.get(run) === "skills") {
        writeSkills(run, output ?? {});
      }
      forget(run);
    },

    /**
     * @param {unknown} _error
     * @param {string} run
     */
    handleChainError(_error, run) {
      forget(run);
    },

    /**
     * @param {unknown} _tool
     * @param {string} input
     * @param {string} run
     * @param {string} [parent]
     * @param {unknown} [_tags]
     * @param {unknown} [_metadata]
     * @param {string} [name]
     */
    handleToolStart(_tool, input, run, parent, _tags, _metadata, name) {
      subagents.set(run, name === "task" ? run : subagents.get(parent ?? ""));
      if (name === "read_file") {
        const { file_path, path } = JSON.parse(input);
        kinds.set(run, "read");
        write(run, "read", { id: run, path: file_path ?? path });
      } else if (name === "execute") {
        kinds.set(run, "shell");
        write(run, "shell", { id: run, command: JSON.parse(input).command });
      }
    },

    /**
     * @param {Message} message
     * @param {string} run
     */
    handleToolEnd(message, run) {
      if (kinds.get(run) === "read") {
        write(run, "result", { id: run, status: message.status === "error" ? "error" : "ok", output: "" });
      } else if (kinds.get(run) === "shell") {
        write(run, "result", { id: run, ...endOfCommand(textOf(message)) });
      }
      forget(run);
    },

    /**
     * @param {unknown} _error
     * @param {string} run
     */
    handleToolError(_error, run) {
      if (kinds.has(run)) {
        write(run, "result", { id: run, status: "error", output: "" });
      }
      forget(run);
    },
  };
}

/** @param {Message} message */
function textOf({ content }) {
  return typeof content === "string" ? content : content.map((block) => block.text ?? "").join("");
}

/**
 * Takes Deep Agents' own words off a command's output.
 * @param {string} text
 */
function endOfCommand(text) {
  if (text.startsWith("Error: Execution not available")) {
    return { status: "denied", output: "" };
  }
  const ending = /\n\[Command (succeeded|failed) with exit code -?\d+\](\n\[Output was truncated.*)?$/.exec(text);
  const output = text.slice(0, ending?.index).replace(/^\[stderr\] |^<no output>|^Exit code: \d+$/gm, "");
  return { status: ending?.[1] === "succeeded" ? "ok" : "error", output };
}
