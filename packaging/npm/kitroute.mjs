#!/usr/bin/env node
// Starts the binary of this platform's package, which npm picks from the optional dependencies.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { constants } from "node:os";

const require = createRequire(import.meta.url);
/** @type {{ version: string, optionalDependencies: Record<string, string> }} */
const launcher = JSON.parse(readFileSync(new URL("package.json", import.meta.url), "utf8"));
const platform = `${process.platform}-${process.arch}`;
const binaryPackage = `kitroute-${platform}`;

/** @type {NodeJS.Signals[]} */
const PASSED_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];
const BUILD_HINT = "build it from a clone, with `cargo install --locked --path .`";

/** @type {(cause: string, hint: string) => never} */
function fail(cause, hint) {
  console.error(`error: ${cause}\nhint: ${hint}`);
  // Hosts take exit code 2 from a hook as an order to block the prompt.
  process.exit(process.argv[2] === "hook" ? 1 : 2);
}

/** The report takes a while to make, so this is asked only after a failure. */
function lacksGlibc() {
  const report = /** @type {{ header: { glibcVersionRuntime?: string } }} */ (process.report.getReport());
  return process.platform === "linux" && !report.header.glibcVersionRuntime;
}

/** @type {(cause: string, hint: string) => never} */
function failToStart(cause, hint) {
  if (lacksGlibc()) fail("kitroute's binary for Linux needs glibc, which this system does not have", BUILD_HINT);
  fail(cause, hint);
}

function findBinary() {
  const packages = Object.keys(launcher.optionalDependencies);
  if (!packages.includes(binaryPackage)) {
    const supported = packages.map((name) => name.replace("kitroute-", "")).join(", ");
    fail(`kitroute has no binary for ${platform}, only for ${supported}`, BUILD_HINT);
  }
  try {
    return require.resolve(`${binaryPackage}/${process.platform === "win32" ? "kitroute.exe" : "kitroute"}`);
  } catch {
    failToStart(
      `${binaryPackage}, the package with kitroute's binary, is not installed`,
      `install kitroute again without --omit=optional; from files, give npm ${binaryPackage}-${launcher.version}.tgz too`,
    );
  }
}

const binary = findBinary();
const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
for (const signal of PASSED_SIGNALS) {
  // Windows can send no SIGHUP, and ends the process whatever the signal.
  process.on(signal, () => child.kill(process.platform === "win32" ? "SIGTERM" : signal));
}
child.on("error", (error) => failToStart(`${binary} did not start: ${error.message}`, "install kitroute again"));
child.on("exit", (code, signal) => {
  if (signal === null) process.exit(code ?? 1);
  // The launcher dies of the same signal. If Node ignores that one, it exits as a shell would.
  process.exitCode = 128 + constants.signals[signal];
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
});
