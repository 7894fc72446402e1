// A signal to the `kitroute` on PATH ends the server behind it, and the caller sees that signal.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";

/** @type {NodeJS.Signals[]} */
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

for (const signal of SIGNALS) {
  // A server on standard input would also end because its input closes.
  const server = spawn("kitroute", ["serve", "--http", "0"]);
  await once(server.stderr, "data");
  server.kill(signal);
  // This comes only when the binary, which shares the pipes, has ended too.
  const ended = await once(server, "close", { signal: AbortSignal.timeout(30_000) });
  assert.deepEqual(ended, [null, signal]);
}
