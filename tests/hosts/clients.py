"""One driver for each coding client: where its user files go, and how to send it a prompt."""

import contextlib
import hashlib
import json
import os
import pty
import select
import signal
import subprocess
import termios
import time
from abc import ABC, abstractmethod
from pathlib import Path

from model import Json, Model

DEADLINE_SECONDS = 90


class Failure(Exception):
    """A command failed, or a client sent the model nothing."""


def write(path: Path, content: str | Json) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2) + "\n")


def stop(process: subprocess.Popen[bytes]) -> None:
    """Ends a process that leads its own group, with the servers that it started."""
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


class Client(ABC):
    name: str
    folder: str
    """The user folder that holds `skills` and `agents`, relative to the home."""
    neighbour = ".claude"
    """Another host's user folder, which this client does not read."""
    switches_agents = True
    plugin_verb: str | None = None
    """The subcommand of `plugin` that installs one, where `apply` can disable plugins."""

    def __init__(self, scratch: Path, model: Model) -> None:
        self.scratch = scratch / self.name
        self.home = self.scratch / "home"
        self.repo = self.scratch / "shop"
        self.user = self.home / self.folder
        self.model = model
        self.env = {"HOME": str(self.home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8", "TERM": "xterm-256color"}
        self.env |= {"DO_NOT_TRACK": "1", "DISABLE_TELEMETRY": "1"}

    @abstractmethod
    def configure(self, server: list[str]) -> None:
        """Points the client at the model, trusts the repository and registers `server` as `laravel`."""

    @abstractmethod
    def command(self, prompt: str) -> list[str]: ...

    def approve_hooks(self) -> None:
        """Gives the consent, if any, that the client asks of a user before it runs a project's hooks."""
        return

    def approve_agents(self) -> None:
        """The same for a project's subagents."""
        return

    def add_agent(self, name: str, description: str) -> None:
        write(self.user / f"agents/{name}.md", f"---\nname: {name}\ndescription: {description}\n---\nReview.\n")

    def run(self, *command: str) -> str:
        """Runs a command in the repository, as the scratch user, logs it and returns its output."""
        done = subprocess.run(
            command,
            cwd=self.repo,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=DEADLINE_SECONDS,
            check=False,
        )
        with (self.scratch / "commands.log").open("a") as log:
            log.write(f"$ {' '.join(command)}\n{done.stdout}{done.stderr}\n")
        if done.returncode:
            raise Failure(f"`{' '.join(command)}` exited {done.returncode}: {done.stderr.strip()}")
        return done.stdout

    def install_plugin(self, marketplace: Path, plugin: str) -> None:
        assert self.plugin_verb
        self.run(self.name, "plugin", "marketplace", "add", str(marketplace))
        self.run(self.name, "plugin", self.plugin_verb, plugin)

    def ask(self, prompt: str, label: str) -> str:
        """Starts a session in a pseudo-terminal and returns the first request that the model answers with no call."""
        self.model.turns.clear()
        screen, terminal = pty.openpty()
        termios.tcsetwinsize(terminal, (40, 120))
        process = subprocess.Popen(
            self.command(prompt),
            cwd=self.repo,
            env=self.env | {"PWD": str(self.repo)},
            stdin=terminal,
            stdout=terminal,
            stderr=terminal,
            start_new_session=True,
        )
        output = b""
        deadline = time.monotonic() + DEADLINE_SECONDS
        try:
            while not self.model.turns and time.monotonic() < deadline:
                if select.select([screen], [], [], 0.1)[0]:
                    output += os.read(screen, 65536)
                elif process.poll() is not None:
                    break
        finally:
            stop(process)
            os.close(screen)
            os.close(terminal)
        log = self.scratch / f"{label}.log"
        log.write_bytes(output)
        if not self.model.turns:
            raise Failure(f"no request reached the model; see {log}")
        write(self.scratch / f"{label}.json", self.model.turns[0])
        return self.model.turns[0]


class Claude(Client):
    name = "claude"
    folder = ".claude"
    neighbour = ".gemini"
    plugin_verb = "install"

    def configure(self, server: list[str]) -> None:
        self.env |= {"ANTHROPIC_BASE_URL": self.model.url, "ANTHROPIC_API_KEY": "dummy"}
        self.env |= {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        state = {
            "hasCompletedOnboarding": True,
            "projects": {str(self.repo): {"hasTrustDialogAccepted": True}},
            "mcpServers": {"laravel": {"command": server[0], "args": server[1:]}},
        }
        write(self.home / ".claude.json", state)

    def command(self, prompt: str) -> list[str]:
        return ["claude", "-p", prompt]


class Codex(Client):
    name = "codex"
    folder = ".codex"
    switches_agents = False
    plugin_verb = "add"

    def configure(self, server: list[str]) -> None:
        config = f"""\
model = "stand-in"
model_provider = "loopback"

[model_providers.loopback]
name = "loopback"
base_url = "{self.model.url}/v1"
wire_api = "responses"

[projects.{json.dumps(str(self.repo))}]
trust_level = "trusted"

[mcp_servers.laravel]
command = {json.dumps(server[0])}
args = {json.dumps(server[1:])}
"""
        write(self.user / "config.toml", config)

    def add_agent(self, name: str, description: str) -> None:
        agent = f'name = "{name}"\ndescription = "{description}"\ndeveloper_instructions = "Review."\n'
        write(self.user / f"agents/{name}.toml", agent)

    def approve_hooks(self) -> None:
        """Records each hook's hash as trusted, as `/hooks` does."""
        file = self.user / "config.toml"
        config = file.read_text()
        for hook in self.hooks():
            table = f"[hooks.state.{json.dumps(hook['key'])}]"
            if table not in config:
                config += f'\n{table}\ntrusted_hash = "{hook["currentHash"]}"\n'
        write(file, config)

    def hooks(self) -> list[Json]:
        messages = [
            {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "check", "version": "1"}}},
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(self.repo)]}},
        ]
        process = subprocess.Popen(
            ["timeout", str(DEADLINE_SECONDS), "codex", "app-server"],
            cwd=self.repo,
            env=self.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        assert process.stdin and process.stdout
        try:
            process.stdin.write("".join(json.dumps(message) + "\n" for message in messages).encode())
            process.stdin.flush()
            for reply in map(json.loads, process.stdout):
                if reply.get("id") == 2 and "result" in reply:
                    return list(reply["result"]["data"][0]["hooks"])
        finally:
            stop(process)
        raise Failure("`codex app-server` did not list the hooks")

    def command(self, prompt: str) -> list[str]:
        """Skills can be switched off only in a launch profile, so the one that `apply` wrote is used."""
        profile = next(self.user.glob("kitroute-*.config.toml"), None)
        options = ["-p", profile.name.removesuffix(".config.toml")] if profile else []
        return ["codex", "exec", *options, prompt]


class Gemini(Client):
    name = "gemini"
    folder = ".gemini"

    def configure(self, server: list[str]) -> None:
        self.env |= {"GOOGLE_GEMINI_BASE_URL": self.model.url, "GEMINI_API_KEY": "dummy"}
        self.env |= {"GEMINI_CLI_NO_RELAUNCH": "true"}
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "mcpServers": {"laravel": {"command": server[0], "args": server[1:]}},
        }
        write(self.user / "settings.json", settings)
        write(self.user / "trustedFolders.json", {str(self.repo): "TRUST_FOLDER"})

    def approve_agents(self) -> None:
        """Records each subagent's hash as acknowledged, as the dialog at start-up does."""
        files = self.repo.glob(".gemini/agents/*.md")
        hashes = {file.stem: hashlib.sha256(file.read_bytes()).hexdigest() for file in files}
        write(self.user / "acknowledgments/agents.json", {str(self.repo): hashes})

    def command(self, prompt: str) -> list[str]:
        return ["gemini", "--model", "gemini-2.5-pro", "-p", prompt]


class Copilot(Client):
    name = "copilot"
    folder = ".copilot"
    switches_agents = False

    def configure(self, server: list[str]) -> None:
        self.env |= {"COPILOT_OFFLINE": "true", "COPILOT_PROVIDER_BASE_URL": f"{self.model.url}/v1"}
        self.env |= {"COPILOT_MODEL": "gpt-4.1"}
        write(self.user / "config.json", {"trustedFolders": [str(self.repo)]})
        laravel = {"command": server[0], "args": server[1:], "tools": ["*"]}
        write(self.user / "mcp-config.json", {"mcpServers": {"laravel": laravel}})

    def command(self, prompt: str) -> list[str]:
        # Interactive, because `copilot -p` ignores a project's `disabledSkills`.
        return ["copilot", "-i", prompt]


class OpenCode(Client):
    name = "opencode"
    folder = ".config/opencode"
    neighbour = ".gemini"

    def configure(self, server: list[str]) -> None:
        self.env |= {"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_AUTOUPDATE": "1"}
        # OpenCode tries to install its plugin types before it loads a plugin. This makes that fail at once.
        self.env |= {"npm_config_offline": "true"}
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.model.url}/v1", "apiKey": "dummy"},
            "models": {"stand-in": {}},
        }
        config = {
            "model": "loopback/stand-in",
            "provider": {"loopback": provider},
            "mcp": {"laravel": {"type": "local", "command": server}},
        }
        write(self.user / "opencode.json", config)

    def add_agent(self, name: str, description: str) -> None:
        write(self.user / f"agents/{name}.md", f"---\ndescription: {description}\nmode: subagent\n---\nReview.\n")

    def command(self, prompt: str) -> list[str]:
        return ["opencode", "run", prompt]


CLIENTS: list[type[Client]] = [Claude, Codex, Gemini, Copilot, OpenCode]
