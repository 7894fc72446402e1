// Drives the server with the TypeScript SDK. The argument is a command or a URL.
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const target = process.argv[2];
const client = new Client({ name: "interop", version: "1" });
await client.connect(
  target.startsWith("http")
    ? new StreamableHTTPClientTransport(new URL(target))
    : new StdioClientTransport({ command: target }),
);
assert.match(client.getInstructions() ?? "", /load_skills/);
assert((await client.listTools()).tools.some((tool) => tool.name === "load_skills"));
const loaded = await client.callTool({ name: "load_skills", arguments: { task: "write a commit message" } });
assert.match(JSON.stringify(loaded.content), /commit-messages/);
assert((await client.callTool({ name: "activate_skill", arguments: { name: "nothing" } })).isError);
const notes = await client.readResource({ uri: "skill://pytest-fixtures/notes.md" });
assert.match(JSON.stringify(notes.contents), /A bundled file/);
await client.close();
console.log("passed");
