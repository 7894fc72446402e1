"""Drives the server with the Python SDK. The argument is a command or a URL."""

import asyncio
import json
import sys

from mcp import Client, StdioServerParameters
from mcp.types import TextContent, TextResourceContents


async def main(target: str) -> None:
    server = target if target.startswith("http") else StdioServerParameters(command=target)
    async with Client(server) as client:
        assert "load_skills" in [tool.name for tool in (await client.list_tools()).tools]
        block = (await client.call_tool("load_skills", {"task": "write a commit message"})).content[0]
        assert isinstance(block, TextContent)
        assert json.loads(block.text)["skills"][0]["slug"] == "commit-messages"
        assert (await client.call_tool("activate_skill", {"name": "nothing"})).is_error
        notes = (await client.read_resource("skill://pytest-fixtures/notes.md")).contents[0]
        assert isinstance(notes, TextResourceContents)
        assert notes.text == "A bundled file.\n"
        print("passed on", client.protocol_version)


asyncio.run(main(sys.argv[1]))
