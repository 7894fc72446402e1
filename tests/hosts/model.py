"""A stand-in model on loopback. It records each request, and answers "ok" or calls a tool in the caller's protocol."""

import json
import threading
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]


@dataclass
class Call:
    """A call of a tool, under the full name that the client gave it."""

    name: str
    arguments: Json
    namespace: str | None = None
    """Only the Responses API groups tools."""
    id: str = field(default_factory=lambda: f"call_{uuid.uuid4().hex}")


def named_events(*events: Json) -> str:
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def anthropic(call: Call | None) -> str:
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": uuid.uuid4().hex, "type": "message", "role": "assistant", "model": "m", "content": []}
    block: Json = {"type": "text", "text": ""}
    delta = {"type": "text_delta", "text": "ok"}
    if call:
        block = {"type": "tool_use", "id": call.id, "name": call.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
    return named_events(
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    )


def responses(call: Call | None) -> str:
    item: Json = {"type": "message", "id": "m", "role": "assistant", "content": [{"type": "output_text", "text": "ok"}]}
    if call:
        item = {"type": "function_call", "call_id": call.id, "name": call.name, "namespace": call.namespace}
        item["arguments"] = json.dumps(call.arguments)
    return named_events(
        {"type": "response.created", "response": {"id": "r"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "r"}},
    )


def chat(stream: bool, call: Call | None) -> str:
    message: Json = {"role": "assistant", "content": "ok"}
    if call:
        function = {"name": call.name, "arguments": json.dumps(call.arguments)}
        calls = [{"index": 0, "id": call.id, "type": "function", "function": function}]
        message = {"role": "assistant", "content": None, "tool_calls": calls}
    choice = {"index": 0, "delta" if stream else "message": message, "finish_reason": "tool_calls" if call else "stop"}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    reply = {"id": "c", "created": 0, "model": "m", "choices": [choice], "usage": usage}
    return f"data: {json.dumps(reply)}\n\ndata: [DONE]\n\n" if stream else json.dumps(reply)


def gemini(stream: bool, call: Call | None) -> str:
    part = {"functionCall": {"name": call.name, "args": call.arguments}} if call else {"text": "ok"}
    reply = {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
    return f"data: {json.dumps(reply)}\n\n" if stream else json.dumps(reply)


def answer(path: str, request: Json, call: Call | None) -> str | None:
    if path.endswith("/messages"):
        return anthropic(call)
    if path.endswith("/responses"):
        return responses(call)
    if path.endswith("/chat/completions"):
        return chat(bool(request.get("stream")), call)
    if path.lower().endswith("generatecontent"):
        return gemini(":stream" in path, call)
    return None


class Model(ThreadingHTTPServer):
    """`turns` holds the requests that offer tools and get no call. One with no tools asks for a title or the like."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.turns: list[str] = []
        self.script: Callable[[Json], Call | None] = lambda request: None
        """Chooses the call with which to answer a turn."""
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, request: object, client_address: object) -> None:
        """Clients are stopped as soon as they have asked, so broken connections are expected."""


class Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        body = self.read_body().decode()
        request = json.loads(body)
        path = self.path.partition("?")[0]
        if answer(path, request, None) is None:
            self.send_error(404)
            return
        call = None
        if request.get("tools") or '"additional_tools"' in body:
            call = self.server.script(request)
            if call is None:
                self.server.turns.append(body)
        reply = answer(path, request, call) or ""
        self.send_response(200)
        self.send_header("Content-Type", "application/json" if reply.startswith("{") else "text/event-stream")
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply.encode())

    def read_body(self) -> bytes:
        if length := self.headers.get("Content-Length"):
            return self.rfile.read(int(length))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size)
            self.rfile.readline()
        self.rfile.readline()
        return body

    def log_message(self, format: str, *args: object) -> None:
        pass
