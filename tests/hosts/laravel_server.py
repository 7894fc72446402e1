"""A stdio MCP server with one tool. It creates the file named by its argument, to show that it was started."""

import json
import sys
from pathlib import Path


def main() -> None:
    Path(sys.argv[1]).touch()
    tool = {"name": "artisan", "description": "Runs an Artisan command.", "inputSchema": {"type": "object"}}
    results = {
        "initialize": {
            "protocolVersion": "2025-06-18",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "laravel", "version": "1"},
        },
        "tools/list": {"tools": [tool]},
        "ping": {},
    }
    for line in sys.stdin:
        request = json.loads(line)
        if "id" not in request:
            continue
        reply = {"jsonrpc": "2.0", "id": request["id"]}
        if request.get("method") in results:
            reply["result"] = results[request["method"]]
        else:
            reply["error"] = {"code": -32601, "message": "Method not found"}
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
