// Lays out two npm packages in FOLDER: the launcher, and the one with the binary for a Rust target.
// Usage: node pack.mjs TARGET BINARY VERSION FOLDER. src/hosts/program.rs knows this layout too.
import { chmodSync, copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";

/** @type {Record<string, { os: string, cpu: string, libc?: string[] }>} */
const PLATFORMS = {
  "x86_64-unknown-linux-gnu": { os: "linux", cpu: "x64", libc: ["glibc"] },
  "aarch64-unknown-linux-gnu": { os: "linux", cpu: "arm64", libc: ["glibc"] },
  "x86_64-apple-darwin": { os: "darwin", cpu: "x64" },
  "aarch64-apple-darwin": { os: "darwin", cpu: "arm64" },
  "x86_64-pc-windows-msvc": { os: "win32", cpu: "x64" },
};

const [target, binary, version, folder] = process.argv.slice(2);
const project = join(import.meta.dirname, "../..");

/** @param {{ os: string, cpu: string }} platform */
const packageName = ({ os, cpu }) => `kitroute-${os}-${cpu}`;

/** @type {(name: string, keys: object, files: string[]) => void} */
function writePackage(name, keys, files) {
  mkdirSync(join(folder, name), { recursive: true });
  const manifest = { name, version, license: "MIT", ...keys };
  writeFileSync(join(folder, name, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
  for (const file of [...files, join(project, "LICENSE")]) {
    copyFileSync(file, join(folder, name, basename(file)));
  }
}

const platform = PLATFORMS[target];
if (!platform) {
  console.error(`error: npm has no package for ${target}, only for ${Object.keys(PLATFORMS).join(", ")}`);
  process.exit(2);
}

const name = packageName(platform);
writePackage(
  name,
  {
    description: `kitroute's binary for ${target}`,
    os: [platform.os],
    cpu: [platform.cpu],
    libc: platform.libc,
    // Yarn would otherwise keep the binary in a zip file, where it cannot run.
    preferUnplugged: true,
  },
  [],
);
const copy = join(folder, name, platform.os === "win32" ? "kitroute.exe" : "kitroute");
copyFileSync(binary, copy);
chmodSync(copy, 0o755);

writePackage(
  "kitroute",
  {
    description: "Picks the skills, subagents and MCP servers that fit a repository",
    bin: { kitroute: "kitroute.mjs" },
    engines: { node: ">=18" },
    optionalDependencies: Object.fromEntries(Object.values(PLATFORMS).map((each) => [packageName(each), version])),
  },
  [join(import.meta.dirname, "kitroute.mjs"), join(project, "README.md")],
);
