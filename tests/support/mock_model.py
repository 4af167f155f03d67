"""A scripted model on loopback that speaks Anthropic Messages, OpenAI Responses and Chat, and Gemini.

Each request that offers tools takes the script's next step, `{"tool": END_OF_ITS_NAME, "args": {...}}`. With no step
left, or no tools offered, the answer is the text `DONE`. A step `{"say": TEXT}` ends a turn with other words.
At `{"stop": "kill"}` no answer comes, and from `{"stop": "limit"}` on every one is a 429. Both set `stopped`.
"""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DONE = "MOCK_DONE"
_LIMIT = {"type": "usage_limit_reached", "code": "insufficient_quota", "message": "You have hit your usage limit."}


def offered_tools(body):
    """The namespace and name of every tool in a request of any dialect."""
    tools = list(body.get("tools") or [])
    for item in body.get("input") or []:
        if isinstance(item, dict):
            tools += item.get("tools") or []
    for tool in tools:
        if tool.get("type") == "namespace":
            yield from ((tool["name"], inner["name"]) for inner in tool["tools"])
        elif "functionDeclarations" in tool:
            yield from ((None, inner["name"]) for inner in tool["functionDeclarations"])
        else:
            yield None, tool.get("function", tool).get("name") or tool.get("type") or ""


def _messages(call, number):
    if call:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": call["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call["args"])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": DONE}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "mock", "content": []}
    return [
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses(call, number):
    if call:
        item = {"type": "function_call", "call_id": f"call_{number}", "name": call["name"]}
        item["arguments"] = json.dumps(call["args"])
        if call["namespace"]:
            item["namespace"] = call["namespace"]
    else:
        content = [{"type": "output_text", "text": DONE}]
        item = {"type": "message", "role": "assistant", "id": f"msg_{number}", "content": content}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    return [
        {"type": "response.created", "response": {"id": f"resp_{number}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{number}", "usage": usage}},
    ]


def _chat(call, number):
    delta = {"role": "assistant", "content": DONE}
    if call:
        function = {"name": call["name"], "arguments": json.dumps(call["args"])}
        tool_call = {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
        delta = {"role": "assistant", "tool_calls": [tool_call]}
    chunk = {"id": f"chat_{number}", "object": "chat.completion.chunk", "created": 1, "model": "mock"}
    last = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}
    return [
        chunk | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]},
        chunk | {"choices": [last], "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}},
        "[DONE]",
    ]


def _gemini(call, number):
    part = {"functionCall": {"name": call["name"], "args": call["args"]}} if call else {"text": DONE}
    usage = {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": usage}]


_DIALECTS = {
    "/messages": _messages,
    "/responses": _responses,
    "/chat/completions": _chat,
    ":streamGenerateContent": _gemini,
}


class MockModel(ThreadingHTTPServer):
    def __init__(self, script, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.script = list(script)
        # The body of each request that offered tools.
        self.requests = []
        self.stopped = threading.Event()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def next_call(self, body):
        if not (tools := list(offered_tools(body))):
            return None
        self.requests.append(body)
        if not self.script:
            return None
        step = self.script[0] if "stop" in self.script[0] else self.script.pop(0)
        if "tool" not in step:
            return step
        matches = [tool for tool in tools if tool[1].endswith(step["tool"])] or [(None, step["tool"])]
        namespace, name = min(matches, key=lambda tool: len(tool[1]))
        return {"namespace": namespace, "name": name, "args": step["args"]}


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self._reply(404, "application/json", "{}")

    def do_POST(self):
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.partition("?")[0]
        dialect = next((answer for ending, answer in _DIALECTS.items() if path.endswith(ending)), None)
        if dialect is None:
            self._reply(404, "application/json", "{}")
            return
        stream = ""
        step = self.server.next_call(json.loads(data or "{}")) or {"say": DONE}
        if "stop" in step:
            self.server.stopped.set()
            if step["stop"] == "kill":
                threading.Event().wait()
            self._reply(429, "application/json", json.dumps({"type": "error", "error": _LIMIT}))
            return
        for event in dialect(None if "say" in step else step, len(self.server.requests)):
            if isinstance(event, dict) and "type" in event:
                stream += f"event: {event['type']}\n"
            stream += f"data: {event if isinstance(event, str) else json.dumps(event)}\n\n"
        self._reply(200, "text/event-stream", stream.replace(DONE, json.dumps(step.get("say", DONE))[1:-1]))

    def _reply(self, status, kind, text):
        data = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(data)))
        self.send_header("x-should-retry", "false")
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        self.wfile.write(data)
