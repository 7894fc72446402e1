"""A stand-in model on loopback. It records each request and answers "ok" in the caller's own protocol."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]


def named_events(*events: Json) -> str:
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def anthropic() -> str:
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": "m", "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage}
    return named_events(
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "ok"}},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    )


def responses() -> str:
    item = {"type": "message", "id": "m", "role": "assistant", "content": [{"type": "output_text", "text": "ok"}]}
    return named_events(
        {"type": "response.created", "response": {"id": "r"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "r"}},
    )


def chat(stream: bool) -> str:
    choice = {"index": 0, "delta" if stream else "message": {"role": "assistant", "content": "ok"}}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    reply = {"id": "c", "created": 0, "model": "m", "choices": [choice | {"finish_reason": "stop"}], "usage": usage}
    return f"data: {json.dumps(reply)}\n\ndata: [DONE]\n\n" if stream else json.dumps(reply)


def gemini(stream: bool) -> str:
    reply = {"candidates": [{"content": {"role": "model", "parts": [{"text": "ok"}]}, "finishReason": "STOP"}]}
    return f"data: {json.dumps(reply)}\n\n" if stream else json.dumps(reply)


def answer(path: str, request: Json) -> str | None:
    if path.endswith("/messages"):
        return anthropic()
    if path.endswith("/responses"):
        return responses()
    if path.endswith("/chat/completions"):
        return chat(bool(request.get("stream")))
    if path.lower().endswith("generatecontent"):
        return gemini(":stream" in path)
    return None


class Model(ThreadingHTTPServer):
    """`turns` holds the requests that offer tools. The others only ask for a title or the like."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.turns: list[str] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, request: object, client_address: object) -> None:
        """Clients are stopped as soon as they have asked, so broken connections are expected."""


class Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        body = self.read_body().decode()
        request = json.loads(body)
        reply = answer(self.path.partition("?")[0], request)
        if reply is None:
            self.send_error(404)
            return
        if request.get("tools") or '"additional_tools"' in body:
            self.server.turns.append(body)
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
