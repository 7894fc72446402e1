"""Checks that time and memory grow no faster than the input. See docs/speed.md.

Usage: python3 benches/growth.py BINARY WORK_FOLDER [--only PART,...] [--rounds N]

It exits 1 if a figure is over its limit. Times are processor time, so the machine may be busy. It needs GNU time.
"""

import argparse
import json
import os
import re
import resource
import shlex
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from seeded import Seeded, write

SMALL, LARGE = 300, 3000
MAX_GROWTH = 12.0
# Coming from another repository may cost this many times a run in the same one. Parsing anew costs five or more.
MAX_SWITCH = 2.0
# The memory that a command takes beyond its usual, as a multiple of the size of a large file that it reads.
MAX_FILE_MULTIPLE = 8.0
# A file that changed within the last tick of the clock is not cached.
TICK_SECONDS = 0.1

PLACES = {"home": "in the home folder", "repository": "in the repository", "both": "with a copy of each in both"}
HOST_FOLDERS = [".claude", ".codex", ".gemini", ".copilot", ".config/opencode"]

# They run in this order, and each works on what those before it left. `serve` gets a session with every core tool.
COMMANDS = """
scan --recommend
scan --recommend --task {task}
scan --save
why {skill}
search {task}
list --all
show {skill}
eval {files}/cases.jsonl
lock
check
init --yes
doctor
hook start
hook prompt
serve
apply --yes
apply --lazy --yes
apply --lazy --dry-run
audit
audit --html {files}/audit.html
dismiss {skill}
dismiss {skill} --undo
undo --yes
undo --all --yes
harness recommend
vet {skills}
add {files}/added --yes
outdated --offline
sync --check
setup --yes --no-install
update --yes
remove added --yes
new written --description Written. --file {files}/text.md --yes
rate {skill} 4
import scores {files}/scores.json
scores
review
reset-scores --yes
proposal new {skill} --file {files}/proposed.md -m Shorter.
proposal list
wiki import {skills}
wiki index
wiki lint
wiki graph
wiki export {files}/exported
wiki review
""".strip().splitlines()

# These read no skill, but for `embed`, which needs a model and has benches/embedding.py.
UNMEASURED = {"completions", "embed", "estimate", "help", "man", "outline"}


@dataclass
class Cost:
    seconds: float
    megabytes: float

    def least(self, other: "Cost") -> "Cost":
        """Other work on the machine only ever adds to a figure."""
        return Cost(min(self.seconds, other.seconds), min(self.megabytes, other.megabytes))


class Machine:
    """A fresh home folder with several hosts, and a repository."""

    def __init__(self, binary: Path, folder: Path, data: Seeded) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        self.binary, self.folder = binary, folder
        self.home, self.repo, self.files = folder / "home", folder / "repo", folder / "files"
        for host in HOST_FOLDERS:
            (self.home / host).mkdir(parents=True)
        self.files.mkdir()
        shutil.copytree(data.repository(), self.repo)
        (self.repo / ".git").mkdir()

    def run(self, line: str, stdin: str = "") -> Cost:
        """A child's peak starts at its parent's size, so it is measured from a small program."""
        peak, errors = self.folder / "peak", self.folder / "errors"
        command = ["/usr/bin/time", "-f", "%M", "-o", str(peak), str(self.binary), *shlex.split(line)]
        env = {"HOME": str(self.home), "PATH": f"{self.binary.parent}{os.pathsep}{os.defpath}"}
        used = processor_seconds()
        with errors.open("w") as stderr:
            code = subprocess.run(
                command,
                cwd=self.repo,
                env=env,
                input=stdin.encode(),
                stdout=subprocess.DEVNULL,
                stderr=stderr,
                check=False,
            ).returncode
        # Exit code 1 means that a check found something.
        if code not in (0, 1):
            print(f"`{line}` exited {code}: {errors.read_text()[-500:]}", file=sys.stderr)
            raise SystemExit(2)
        return Cost(processor_seconds() - used, int(peak.read_text().split()[-1]) / 1024)


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def server_session(skill: str, task: str) -> str:
    client = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
    requests: list[tuple[str, object]] = [("initialize", client), ("tools/list", {}), ("resources/list", {})]
    tools = {"recommend": {}, "list_skills": {}, "load_skills": {"task": task}, "activate_skill": {"name": skill}}
    requests += [("tools/call", {"name": name, "arguments": arguments}) for name, arguments in tools.items()]
    return "".join(
        json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}) + "\n"
        for number, (method, params) in enumerate(requests)
    )


class Bench:
    def __init__(self, binary: Path, work: Path, rounds: int) -> None:
        self.binary, self.work, self.rounds = binary, work, rounds
        self.data = Seeded(work / "data")
        self.failures: list[str] = []

    def machine(self) -> Machine:
        return Machine(self.binary, self.work / "machine", self.data)

    def report(self, work: str, figures: str, is_over: bool) -> None:
        print(f"{work:<58} {figures}{'   OVER' if is_over else ''}", flush=True)
        if is_over:
            self.failures.append(work)

    def every_command(self, count: int, place: str) -> list[Cost]:
        """The costs of `COMMANDS` with `count` skills, and a tenth as many subagents and servers."""
        machine, data = self.machine(), self.data
        base = machine.home if place == "home" else machine.repo
        shutil.copytree(data.skills(count), base / ".claude/skills")
        if place == "both":
            shutil.copytree(data.skills(count), machine.home / ".agents/skills")
        names = [data.name(number) for number in range(count)]
        for number, name in enumerate(names[::10]):
            keys = f"name: {name}-agent\ndescription: {data.description(number)}"
            write(base / ".claude/agents" / f"{name}-agent.md", f"---\n{keys}\n---\nHelp.\n")
        servers = {f"{name}-server": {"command": f"{name}-server"} for name in names[1::10]}
        write(base / (".claude.json" if place == "home" else ".mcp.json"), json.dumps({"mcpServers": servers}))

        skill, task = names[0], data.task(0)
        write(machine.files / "added/SKILL.md", "---\nname: added\ndescription: Added.\n---\nSteps.\n")
        write(machine.files / "text.md", "Other steps.\n")
        write(machine.files / "proposed.md", f"---\nname: {skill}\ndescription: Shorter.\n---\nSteps.\n")
        write(machine.files / "cases.jsonl", json.dumps({"task": task, "expected": [skill]}) + "\n")
        write(machine.files / "scores.json", json.dumps([{"slug": name, "score": 0.5} for name in names]))
        inputs = {
            "hook start": json.dumps({"cwd": str(machine.repo)}),
            "hook prompt": json.dumps({"cwd": str(machine.repo), "prompt": task}),
            "serve": server_session(skill, task),
        }
        values = {"skill": skill, "task": task, "files": str(machine.files), "skills": str(base / ".claude/skills")}
        quoted = {key: shlex.quote(value) for key, value in values.items()}
        time.sleep(TICK_SECONDS)
        return [machine.run(line.format_map(quoted), inputs.get(line, "")) for line in COMMANDS]

    def least_costs(self, count: int, place: str) -> list[Cost]:
        costs = self.every_command(count, place)
        for _ in range(self.rounds - 1):
            costs = list(map(Cost.least, costs, self.every_command(count, place)))
        return costs

    def compare_sizes(self, place: str) -> None:
        print(f"\n{LARGE} skills against {SMALL}, {PLACES[place]}")
        smalls, larges = self.least_costs(SMALL, place), self.least_costs(LARGE, place)
        for line, small, large in zip(COMMANDS, smalls, larges, strict=True):
            slower, larger = large.seconds / small.seconds, large.megabytes / small.megabytes
            figures = f"time {slower:5.1f}x {large.seconds * 1e3:7.0f} ms   memory {larger:4.1f}x"
            self.report(line, f"{figures} {large.megabytes:4.0f} MB", max(slower, larger) > MAX_GROWTH)


def coverage(bench: Bench) -> None:
    """Fails on a command that is in the help and not in this file."""
    text = subprocess.run([bench.binary, "--help"], env={}, capture_output=True, text=True, check=True).stdout
    listed = set(re.findall(r"^  ([a-z][a-z-]+) ", text, re.MULTILINE))
    for command in sorted(listed - UNMEASURED - {line.split()[0] for line in COMMANDS}):
        bench.report(command, "not measured", True)


def home(bench: Bench) -> None:
    bench.compare_sizes("home")


def repository(bench: Bench) -> None:
    bench.compare_sizes("repository")


def both(bench: Bench) -> None:
    bench.compare_sizes("both")


def switching(bench: Bench) -> None:
    print(f"\n`list` with {LARGE} skills, after a run in another repository against one in the same")
    machine = bench.machine()
    shutil.copytree(bench.data.skills(LARGE), machine.home / ".claude/skills")
    other = f"list --repo {shlex.quote(str(bench.data.empty()))}"

    def compare(work: str) -> None:
        pairs = []
        for _ in range(bench.rounds + 2):
            machine.run(other)
            pairs.append((machine.run("list").seconds, machine.run("list").seconds))
        ratio = min(pair[0] for pair in pairs) / min(pair[1] for pair in pairs)
        bench.report(work, f"time {ratio:5.1f}x", ratio > MAX_SWITCH)

    machine.run("init --yes --host claude")
    compare("with the config that `init` writes")
    write(machine.repo / ".kitroute/config.toml", '[technologies.acme]\npackages.pypi = ["acme"]\n')
    compare("with a detection rule of its own")


def files(bench: Bench) -> None:
    print("\nMemory beyond that with a small file, as a multiple of a large file's size")
    machine = bench.machine()

    def compare(line: str, file: Path, small: str, large: str) -> None:
        costs = []
        for text in (small, large):
            shutil.rmtree(machine.home / ".local", ignore_errors=True)
            write(file, text)
            costs.append(machine.run(line))
        megabytes = len(large) / 2**20
        multiple = (costs[1].megabytes - costs[0].megabytes) / megabytes
        figures = f"memory {multiple:4.1f}x {costs[1].megabytes:4.0f} MB {costs[1].seconds * 1e3:7.0f} ms"
        bench.report(f"{line}, {megabytes:.0f} MB {file.name}", figures, multiple > MAX_FILE_MULTIPLE)

    function = "def add(a, b):\n    total = a + b\n    return total\n"
    compare("outline big.py", machine.repo / "big.py", function, function * 200_000)

    project = {"history": [{"display": "fix the test", "pastedContents": {}}] * 100, "mcpServers": {}}
    state = json.dumps({"projects": {f"/projects/{number}": project for number in range(11_700)}})
    for line in ["list", "audit", "apply --yes --host claude", "init --user --yes --host claude"]:
        compare(line, machine.home / ".claude.json", "{}", state)


def main() -> None:
    parts = (coverage, home, repository, both, switching, files)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", default="", help=", ".join(part.__name__ for part in parts))
    parser.add_argument("--rounds", type=int, default=3, help="how many runs each figure is the least of")
    args = parser.parse_args()
    bench = Bench(args.binary.resolve(), args.work.resolve(), args.rounds)
    for part in parts:
        if not args.only or part.__name__ in args.only.split(","):
            part(bench)
    if bench.failures:
        raise SystemExit(f"\nOver the limit: {'; '.join(bench.failures)}")


if __name__ == "__main__":
    main()
