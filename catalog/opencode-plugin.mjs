// Written by `kitroute init`. Runs kitroute's hooks, and adds what they say to the message.
import { spawnSync } from "node:child_process";

/** @typedef {{ type: string, text?: string }} Part */

/** @param {{ directory: string }} project */
export const Kitroute = async ({ directory }) => {
  /** @type {Set<string>} */
  const started = new Set();
  /** @type {(moment: string, prompt: string) => string} */
  const ask = (moment, prompt) => {
    const input = JSON.stringify({ cwd: directory, prompt });
    const { stdout } = spawnSync("kitroute", ["hook", moment, "--host", "opencode"], { input, encoding: "utf8" });
    return stdout ? `\n\n${JSON.parse(stdout).additionalContext}` : "";
  };
  return {
    /** @type {(input: { sessionID: string }, output: { parts: Part[] }) => Promise<void>} */
    "chat.message": async ({ sessionID }, { parts }) => {
      const part = parts.find(({ type }) => type === "text");
      if (part?.text === undefined) return;
      const opening = started.has(sessionID) ? "" : ask("start", "");
      started.add(sessionID);
      part.text += opening + ask("prompt", part.text);
    },
  };
};
