"""Checks that Claude Code describes every loaded skill after `apply`, with a library that overflows its listing.

Usage: listing.py SCRATCH [HOST...], with `kitroute` and the clients on PATH. `run` sets that up.
A folder named `skills` in SCRATCH takes the place of the made-up library.
"""

import json
import re
import shutil
import sys
from pathlib import Path

from clients import Claude, write
from model import Call, Json
from scenario import Scenario, run_scenarios

REQUIREMENTS = "fastapi\npsycopg\nsqlalchemy\npytest\n"
PACKAGE = {"dependencies": {"react": "19", "typescript": "5"}}
FITTING = {
    "FastAPI": "routes, dependencies and response models",
    "PostgreSQL": "indexes, constraints and query plans",
    "SQLAlchemy": "sessions, relationships and eager loading",
    "React": "components, hooks and state",
    "TypeScript": "generics, unions and narrowing",
}
CHORES = 295
FILLER = "It works from loose notes, asks about what is unclear, and keeps the result short. " * 4


class Listing(Scenario):
    """A web application, and a user with 300 skills."""

    def steps(self) -> None:
        client = self.client
        self.set_up()
        manifest = json.loads(client.run("kitroute", "scan", "--recommend", "--json"))
        loaded = [Path(entry["path"]).parent.name for entry in manifest["load"]]
        before = self.described(loaded, "before")
        self.check(f"before: the listing overflows ({before} of {len(loaded)} described)", before < len(loaded))

        plan = json.loads(client.run("kitroute", "apply", "--host", client.name, "--yes", "--json"))
        foreseen = plan["costs"][0]["listed_before"]["loaded_described"]
        self.check(f"apply: the plan knows how many were described ({foreseen})", foreseen == before)
        standby = self.name_only_skill(plan)
        self.check_applied("apply", loaded, standby)

        sibling = client.scratch / "shop-fix"
        client.run("git", "worktree", "add", str(sibling))
        client.repo = sibling
        self.check_applied("worktree", loaded, standby)

    def name_only_skill(self, plan: Json) -> Path:
        """The folder of one that grants no tools, for which the client would ask a person in any case."""
        for step in plan["changes"]:
            if step["reason"].startswith("Makes room"):
                path = Path(json.loads(self.client.run("kitroute", "show", step["helpers"][0], "--json"))["path"])
                if "allowed-tools" not in path.read_text():
                    return path.parent
        raise LookupError("no skill was listed by name only")

    def set_up(self) -> None:
        client = self.client
        write(client.repo / "requirements.txt", REQUIREMENTS)
        write(client.repo / "package.json", PACKAGE)
        client.configure([sys.executable, "-c", "pass"])
        library = Path(sys.argv[1]) / "skills"
        if library.exists():
            shutil.copytree(library, client.user / "skills")
        else:
            for number in range(CHORES):
                self.add_skill(f"chore-{number}", f"Does chore {number}. {FILLER}")
            for name, topics in FITTING.items():
                self.add_skill(f"{name.lower()}-patterns", f"{name} {topics}. " * 8)
        client.run("git", "init", "--quiet")
        client.run("git", "add", "--all")
        client.run("git", "-c", "user.name=A", "-c", "user.email=a@example.invalid", "commit", "--message", "Start")

    def add_skill(self, name: str, description: str) -> None:
        text = f"---\nname: {name}\ndescription: {description}\n---\nFollow the steps.\n"
        write(self.client.user / f"skills/{name}/SKILL.md", text)

    def check_applied(self, stage: str, loaded: list[str], standby: Path) -> None:
        count = self.described(loaded, stage)
        self.check(f"{stage}: every loaded skill is described ({count} of {len(loaded)})", count == len(loaded))
        self.check(f"{stage}: a standby skill has no description", not self.described([standby.name], stage))
        calls = [Call("Skill", {"skill": standby.name})]
        request = self.ask(f"{stage}-standby", lambda request: calls.pop() if calls else None)
        self.check(f"{stage}: the model can still start it", f"Base directory for this skill: {standby}" in request)

    def described(self, names: list[str], stage: str) -> int:
        request = self.ask(stage)
        # The name that a skill declares follows in brackets, where that is not its folder's.
        return sum(bool(re.search(rf"\\n- {re.escape(name)}( \([^)]*\))?: ", request)) for name in names)


if __name__ == "__main__":
    sys.exit(run_scenarios(Listing, only=[Claude]))
