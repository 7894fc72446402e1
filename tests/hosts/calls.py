"""Has the stand-in model call the server in each client, after nothing but `init`, with no flag that skips permissions.

Usage: calls.py SCRATCH [HOST...], with `kitroute` and the clients on PATH. `run --calls` sets that up.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from clients import Claude, Copilot, Gemini, write
from model import Call, Json
from scenario import Scenario, run_scenarios

TASK = "graft the climbing roses along the fence"
CANDIDATE = "orchard-care"
DESCRIPTION = "Plans the seasonal work in an orchard: prune apple trees, thin fruit and graft."
BODY = "BODYMARKER: the dates are in references/calendar.md."
BUNDLED = "FILEMARKER: prune in February."
OPENING = "kitroute: This repository uses"
SUBAGENT_PROMPT = "SUBAGENTMARKER: look around."


def objects(value: object) -> Iterator[Json]:
    """Every object within `value`, and within the JSON that its strings hold."""
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from objects(item)
    elif isinstance(value, str) and (start := value.find('{"')) >= 0:
        try:
            embedded, _ = json.JSONDecoder().raw_decode(value, start)
        except json.JSONDecodeError:
            return
        yield from objects(embedded)


def find_tool(request: Json, name: str, arguments: Json) -> Call | None:
    """A call of the server's tool `name`, if the request offers it."""
    for tool in objects(request["tools"]):
        full_name = str(tool.get("name"))
        if "kitroute" not in full_name:
            continue
        if full_name.endswith(name):
            return Call(full_name, arguments)
        if any(member["name"] == name for member in tool.get("tools", [])):
            return Call(name, arguments, namespace=full_name)
    return None


def last_value(request: Json, key: str) -> object:
    """The value of `key` in the latest of the server's replies that has it."""
    conversation = {name: part for name, part in request.items() if name != "tools"}
    values = [reply[key] for reply in objects(conversation) if key in reply]
    return values[-1] if values else None


class Agent:
    """Asks for skills, opens the first candidate, reads its first file and reports, each from the reply before."""

    def __init__(self, opening_tool: str, reports: bool) -> None:
        self.tools = ["load_skills", opening_tool, opening_tool] + (["report_outcome"] if reports else [])
        self.step = 0
        self.has_searched = False

    def __call__(self, request: Json) -> Call | None:
        arguments = self.arguments(request)
        if self.step == len(self.tools) or arguments is None:
            return None
        if call := find_tool(request, self.tools[self.step], arguments):
            self.step += 1
            return call
        return self.search(request)

    def arguments(self, request: Json) -> Json | None:
        """None if the replies so far do not give them."""
        if self.step == 0:
            return {"task": TASK}
        candidates, files = last_value(request, "candidates"), last_value(request, "files")
        if not (isinstance(candidates, list) and candidates):
            return None
        if self.step == 1:
            return {"name": candidates[0]["slug"]}
        if self.step == 2:
            return {"name": candidates[0]["slug"], "file": files[0]} if isinstance(files, list) and files else None
        return {"contextId": last_value(request, "contextId"), "signal": "wrong_skill"}

    def search(self, request: Json) -> Call | None:
        """Has Claude Code load the tools that it defers. `load_skills` must be there without this."""
        first = find_tool(request, "load_skills", {})
        if self.has_searched or first is None or not any(tool.get("name") == "ToolSearch" for tool in request["tools"]):
            return None
        self.has_searched = True
        names = [first.name.replace("load_skills", tool) for tool in sorted(set(self.tools[1:]))]
        return Call("ToolSearch", {"query": "select:" + ",".join(names)})


class Calls(Scenario):
    """A Flask repository, and a user with one skill that is a doubtful match for the task."""

    def steps(self) -> None:
        self.set_up()
        self.init()
        self.check_calls("init")
        if isinstance(self.client, Claude):
            self.check_subagent()
            self.check_tool_search()
        self.init("--user")
        self.check_set_up_twice()
        self.kitroute("undo")
        self.check_calls("init --user")
        self.kitroute("undo", "--user")
        if isinstance(self.client, Gemini):
            # With more than the core set, the server is not trusted, and single tools are allowed instead.
            self.init("--tools", "all")
            request = self.check_calls("init --tools all")
            self.check("init --tools all: no tool that deletes is offered", "remove_skill" not in request)
        if isinstance(self.client, Claude):
            self.check_worktree()
            self.client.install_plugin(Path(__file__).parents[2], "kitroute@kitroute")
            self.check_calls("our plugin")

    def set_up(self) -> None:
        client = self.client
        write(client.repo / "requirements.txt", "flask==3.0.3\n")
        started = client.scratch / "laravel-started"
        client.configure([sys.executable, str(Path(__file__).with_name("laravel_server.py")), str(started)])
        # The server finds this folder only if the client passes the variable on.
        library = client.home / "library"
        client.env["KITROUTE_SKILLS_DIRS"] = str(library)
        write(library / CANDIDATE / "SKILL.md", f"---\nname: {CANDIDATE}\ndescription: {DESCRIPTION}\n---\n{BODY}\n")
        write(library / CANDIDATE / "references/calendar.md", BUNDLED)
        # With the model at another address, Claude Code may otherwise not defer tools as it usually does.
        client.env["ENABLE_TOOL_SEARCH"] = "true"
        client.run("git", "init", "--quiet")

    def init(self, *flags: str) -> None:
        self.kitroute("init", "--host", self.client.name, *flags)
        self.client.approve_hooks()

    def check_calls(self, stage: str) -> str:
        """Returns the last request of the session, which holds every reply."""
        client = self.client
        # The outcome that an earlier session reported would keep the skill from being offered.
        self.kitroute("reset-scores")
        # Copilot CLI has nowhere to allow a tool for every project, so it would wait for an answer.
        reports = not (isinstance(client, Copilot) and stage == "init --user")
        request = self.ask(stage, Agent("open_skill" if isinstance(client, Gemini) else "activate_skill", reports))
        self.check(f"{stage}: load_skills gives a candidate", bool(last_value(json.loads(request), "candidates")))
        self.check(f"{stage}: the candidate is opened", BODY in request)
        self.check(f"{stage}: its bundled file is read", BUNDLED in request)
        if reports:
            self.check(f"{stage}: the outcome is recorded", last_value(json.loads(request), "recorded") is True)
        else:
            self.report("skipped", f"{stage}: the outcome is recorded (this client asks in each project)")
        self.check(f"{stage}: the start hook speaks once", request.count(OPENING) == 1)
        return request

    def check_set_up_twice(self) -> None:
        request = self.ask("both")
        names = [str(tool.get("name")) for tool in objects(json.loads(request)["tools"])]
        self.check("both: there is one server", sum(name.endswith("load_skills") for name in names) == 1)
        self.check("both: the start hook speaks once", request.count(OPENING) == 1)

    def check_subagent(self) -> None:
        task = {"description": "Look", "prompt": SUBAGENT_PROMPT, "subagent_type": "general-purpose"}
        calls = [Call("Agent", task | {"run_in_background": False})]
        request = self.ask("subagent", lambda request: calls.pop() if calls else None)
        # Only the subagent has its prompt in the first message.
        is_subagents = SUBAGENT_PROMPT in str(json.loads(request)["messages"][0])
        self.check("init: a subagent is told the stack and the tool", is_subagents and OPENING in request)

    def check_tool_search(self) -> None:
        tools = json.loads(self.ask("search"))["tools"]
        loaded = [tool["name"] for tool in tools if "kitroute" in tool["name"] and not tool.get("defer_loading")]
        self.check("init: load_skills alone is loaded up front", loaded == ["mcp__kitroute__load_skills"])

    def check_worktree(self) -> None:
        client = self.client
        main, sibling = client.repo, client.scratch / "shop-fix"
        client.run("git", "add", "requirements.txt")
        client.run("git", "-c", "user.name=A", "-c", "user.email=a@example.invalid", "commit", "--message", "Start")
        client.run("git", "worktree", "add", str(sibling))
        self.init()
        client.repo = sibling
        self.check_calls("worktree")
        client.repo = main
        self.kitroute("undo")
        client.repo = sibling
        self.init()
        self.check_calls("init in a worktree")
        self.kitroute("undo")
        client.repo = main


if __name__ == "__main__":
    sys.exit(run_scenarios(Calls))
