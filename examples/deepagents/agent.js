// A Deep Agent with skills and the recorder. Its model follows a script, so it
// needs no key and no network. Start it in a repository: `run` makes one.

import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessage } from "@langchain/core/messages";
import { createDeepAgent, LocalShellBackend } from "deepagents";
import { skilltailRecorder } from "./skilltail.js";

const cwd = realpathSync(".");
const personal = `${homedir()}/.agents/skills`;
const project = `${cwd}/.agents/skills`;

/**
 * @param {string} name
 * @param {object} args
 */
const call = (name, args) => ({ content: "", tool_calls: [{ id: crypto.randomUUID(), name, args }] });

/**
 * The model's answers in order, each made from the system prompt.
 * @type {((system: string) => object)[]}
 */
const script = [
  // It opens the copy that Deep Agents offers, whichever that is.
  (system) => call("read_file", { file_path: /`([^`]*\/refund\/SKILL\.md)`/.exec(system)?.[1] }),
  () => call("read_file", { file_path: `${project}/refund/missing.md` }),
  () => call("execute", { command: "sh .agents/skills/refund/scripts/pay.sh 7" }),
  () => call("task", { subagent_type: "general-purpose", description: "Write down what was paid." }),
  () => call("execute", { command: `cat ${personal}/notes/SKILL.md` }),
  () => ({ content: "It is written down." }),
  () => ({ content: "Order 7 is refunded." }),
];

class ScriptedModel extends BaseChatModel {
  constructor() {
    super({});
  }

  _llmType() {
    return "scripted";
  }

  bindTools() {
    return this;
  }

  /** @param {{text: string}[]} messages */
  async _generate(messages) {
    const message = new AIMessage(script.shift()?.(messages[0].text));
    return { generations: [{ text: message.text, message }] };
  }
}

const agent = createDeepAgent({
  model: new ScriptedModel(),
  backend: new LocalShellBackend({ rootDir: cwd, inheritEnv: true }),
  // Here the last folder wins, so config.yaml lists them the other way round.
  skills: [personal, project],
});
const recorder = skilltailRecorder({
  agent: "acme-bot",
  folder: `${homedir()}/.acme-bot/sessions`,
  session: crypto.randomUUID(),
  cwd,
  model: "scripted",
});
const input = { messages: [{ role: "user", content: "Refund order 7" }], pinnedSkills: ["tone"] };
const { messages } = await agent.invoke(input, { callbacks: [recorder] });
console.log(messages.at(-1).text);
