"""Runs `apply`, `undo` and `init` for each client and checks what the model then receives.

Usage: checks.py SCRATCH [HOST...], with `kitroute` and the clients on PATH. `run` sets that up.
"""

import subprocess
import sys
from collections import Counter
from pathlib import Path

from clients import Claude, Client, Codex, Failure, Gemini, write
from scenario import Scenario, run_scenarios

SKILLS = {
    "flask-patterns": "Write Flask patterns for routes with blueprints.",
    "django-patterns": "Writes Django views.",
}
AGENTS = {"flask-reviewer": "Reviews Flask code.", "django-reviewer": "Reviews Django code."}
CHORES = [
    f"{subject}-{task}"
    for subject in ("garden", "travel", "recipe", "wedding", "concert", "museum")
    for task in ("budget", "diary", "checklist", "invitation", "summary")
]
SKILL_BODY = "Follow the steps of this stand-in skill."
MATCHING_PROMPT = "write flask patterns for routes with blueprints"
# Clients differ in which of the two they pass on: the server's instructions, or its tools' descriptions.
SERVER_TEXTS = ("the user has skills that are not in your prompt", "sure matches to follow")


def marker(name: str) -> str:
    """A word that only this helper's description holds."""
    return "MARKER" + name.encode().hex().upper()


def add_skill(folder: Path, name: str, description: str) -> None:
    text = f"---\nname: {name}\ndescription: {description} {marker(name)}\n---\n{SKILL_BODY}\n"
    write(folder / f"skills/{name}/SKILL.md", text)


class Checks(Scenario):
    """A Flask repository, and a user who also has helpers for Django, Laravel and unrelated chores."""

    def __init__(self, client: Client, tally: Counter[str]) -> None:
        super().__init__(client, tally)
        self.started = client.scratch / "laravel-started"
        self.request = ""

    def steps(self) -> None:
        self.set_up()
        self.check_untouched("before")
        self.check_apply()
        self.kitroute("undo")
        self.check_untouched("undo")
        self.check_lazy(self.check_init())
        self.check_undo_of_everything()
        if isinstance(self.client, Claude):
            self.check_claude_off()
            self.check_own_plugin()

    def set_up(self) -> None:
        client = self.client
        write(client.repo / "requirements.txt", "flask==3.0.3\n")
        write(client.repo / "app.py", "from flask import Flask\n\napp = Flask(__name__)\n")
        client.configure([sys.executable, str(Path(__file__).with_name("laravel_server.py")), str(self.started)])
        write(client.home / ".config/kitroute/wiki/entities/mcp-servers/laravel.md", "---\nstack_only: true\n---\n")
        for name, description in SKILLS.items():
            add_skill(client.user, name, description)
        for name in CHORES:
            subject, task = name.split("-")
            add_skill(client.user, name, f"Drafts the {task} of a {subject} from loose notes, and keeps it short.")
        for name, description in AGENTS.items():
            client.add_agent(name, f"{description} {marker(name)}")
        if client.plugin_verb:
            self.add_plugin()

        neighbour = client.home / client.neighbour
        add_skill(neighbour, "python-idioms", "Keeps Python code idiomatic.")
        # Left unconverted, these fields make Gemini reject the agent and OpenCode its whole configuration.
        fields = "tools: Read, Grep\ncolor: red" if client.neighbour == ".claude" else "tools: [read_file]"
        description = f"Reviews Python code. {marker('python-reviewer')}"
        agent = f"---\nname: python-reviewer\ndescription: {description}\n{fields}\n---\nReview.\n"
        write(neighbour / "agents/python-reviewer.md", agent)
        subprocess.run(["git", "init", "--quiet"], cwd=client.repo, env=client.env, check=True)

    def add_plugin(self) -> None:
        market = self.client.scratch / "market"
        plugins = [{"name": "django-kit", "source": "./kit"}]
        write(market / ".claude-plugin/marketplace.json", {"name": "acme", "owner": {"name": "A"}, "plugins": plugins})
        write(market / "kit/.claude-plugin/plugin.json", {"name": "django-kit", "version": "1.0.0"})
        add_skill(market / "kit", "django-admin", "Customises the Django admin.")
        self.client.install_plugin(market, "django-kit@acme")

    def check_untouched(self, stage: str) -> None:
        self.send(stage)
        self.check(f"{stage}: the user's skills are listed", all(map(self.has_skill, [*SKILLS, *CHORES])))
        self.check(f"{stage}: the user's subagents are listed", all(map(self.has_agent, AGENTS)))
        self.check(f"{stage}: the user's server is started", self.started.exists())
        if self.client.plugin_verb:
            self.check(f"{stage}: the plugin's skill is listed", self.has_skill("django-admin"))
        foreign = self.has_skill("python-idioms") or self.has_agent("python-reviewer")
        self.check(f"{stage}: another host's helpers are absent", not foreign)

    def check_apply(self) -> None:
        self.kitroute("apply", "--host", self.client.name)
        self.client.approve_agents()
        self.send("apply")
        self.check("apply: the unloaded skill is gone", not self.has_skill("django-patterns"))
        if self.client.switches_agents:
            self.check("apply: the unloaded subagent is gone", not self.has_agent("django-reviewer"))
        else:
            self.report("skipped", "apply: the unloaded subagent is gone (this client has no such switch)")
        self.check("apply: the unloaded server is not started", not self.started.exists())
        if self.client.plugin_verb:
            self.check("apply: the unloaded plugin's skill is gone", "django-admin" not in self.request)
        if isinstance(self.client, Claude):
            self.check("apply: the unloaded skill keeps its name", "django-patterns" in self.request)
        self.check("apply: the loaded skill is listed", self.has_skill("flask-patterns"))
        self.check("apply: the loaded subagent is listed", self.has_agent("flask-reviewer"))
        self.check("apply: the unrelated skills are listed", all(map(self.has_skill, CHORES)))
        self.check("apply: the linked skill is listed", self.has_skill("python-idioms"))
        self.check("apply: the converted subagent is listed", self.has_agent("python-reviewer"))

    def check_init(self) -> int:
        """Returns the size of a request with the server and the start hook in it."""
        self.kitroute("init", "--host", self.client.name)
        self.client.approve_hooks()
        self.send("init")
        plain = self.request
        self.check("init: the server reaches the model", self.has_server())
        self.check("init: the start hook's context reaches the model", self.has_start_context())
        # The listing and the start hook name the skill too, so only one more mention shows the prompt hook.
        self.send("prompt", MATCHING_PROMPT)
        mentioned = self.request.count("flask-patterns") > plain.count("flask-patterns")
        self.check("init: the prompt hook's context reaches the model", mentioned)
        return len(plain.encode())

    def check_lazy(self, before: int) -> None:
        if isinstance(self.client, Gemini):
            self.check_lazy_is_refused()
            return
        self.kitroute("apply", "--host", self.client.name, "--lazy")
        self.send("lazy")
        after = len(self.request.encode())
        self.check(f"lazy: the request shrinks ({before:,} to {after:,} bytes)", after < before)
        self.check("lazy: the unrelated skills are gone", not any(name in self.request for name in CHORES))
        if isinstance(self.client, Codex):
            self.report("skipped", "lazy: the loaded skill is listed (a project can list only all skills or none)")
            self.check("lazy: the start hook names the loaded skill", "flask-patterns" in self.request)
        else:
            self.check("lazy: the loaded skill is listed", self.has_skill("flask-patterns"))
        self.check("lazy: the server reaches the model", self.has_server())
        if isinstance(self.client, Claude):
            self.send("typed", f"/{CHORES[0]}")
            self.check("lazy: the user can still type a hidden skill", SKILL_BODY in self.request)

    def check_lazy_is_refused(self) -> None:
        """Gemini CLI tells its model to ignore what a server's reply directs, so no skill may depend on one."""
        try:
            self.kitroute("apply", "--host", self.client.name, "--lazy")
        except Failure as refusal:
            self.check("lazy: it is refused", "exited 2" in str(refusal))
        else:
            self.check("lazy: it is refused", False)
        self.send("lazy")
        self.check("lazy: the unrelated skills stay listed", all(map(self.has_skill, CHORES)))

    def check_undo_of_everything(self) -> None:
        self.kitroute("undo")
        self.kitroute("undo")
        self.send("undo-init")
        self.check("undo of lazy: the user's skills are listed", all(map(self.has_skill, [*SKILLS, *CHORES])))
        self.check(
            "undo of init: the server and the hook are gone", not (self.has_server() or self.has_start_context())
        )

    def check_claude_off(self) -> None:
        write(self.client.home / ".config/kitroute/config.toml", "[apply]\nclaude_off = true\n")
        self.kitroute("apply", "--host", self.client.name)
        self.send("off")
        self.check("claude_off: the unloaded skill's name is gone", "django-patterns" not in self.request)
        self.kitroute("undo")

    def check_own_plugin(self) -> None:
        self.client.install_plugin(Path(__file__).parents[2], "kitroute@kitroute")
        self.send("plugin")
        self.check("our plugin: the server reaches the model", self.has_server())
        self.check("our plugin: the start hook's context reaches the model", self.has_start_context())
        self.check("our plugin: its skill is listed", "kitroute:kitroute" in self.request)

    def send(self, label: str, prompt: str = "hello") -> None:
        self.started.unlink(missing_ok=True)
        self.request = self.client.ask(prompt, label)

    def has_skill(self, name: str) -> bool:
        # Codex lists names and paths, without descriptions.
        return (f"{name}/SKILL.md" if isinstance(self.client, Codex) else marker(name)) in self.request

    def has_agent(self, name: str) -> bool:
        return marker(name) in self.request

    def has_server(self) -> bool:
        return any(text in self.request for text in SERVER_TEXTS)

    def has_start_context(self) -> bool:
        return "kitroute: " in self.request


if __name__ == "__main__":
    sys.exit(run_scenarios(Checks))
