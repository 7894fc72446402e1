"""The commands that change files, each with what must have happened before it."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Case:
    """In a line, `{source}` is a folder of helpers outside the project and `{proposal}` the first proposal's id."""

    name: str
    command: str
    before: Sequence[str] = ()
    # It writes one file with no journal, or works in parts, so only the same command puts things right.
    needs_rerun: bool = False


HOSTS = "--host claude --host codex --host gemini"
ADD = f"add {{source}}/notes --yes {HOSTS}"
APPLY = f"apply --yes {HOSTS}"
IMPORT = "wiki import {source} --name team"
INIT = f"init --yes {HOSTS}"
PROPOSE = "proposal new own --file {source}/own.txt"
ADD_REMOTE = f"add acme/source/notes --yes {HOSTS}"
# Not commands: the source of `notes` gets a new version, its copies are deleted, and the project is moved.
PUBLISH = "publish"
DELETE = "delete"
MOVE = "move"

CASES = [
    Case("init", INIT),
    Case("init-user", f"{INIT} --user"),
    Case("apply", APPLY),
    Case("apply-lazy", "apply --yes --lazy --host claude", [INIT, APPLY]),
    Case("undo", "undo --all --yes", [INIT, APPLY]),
    Case("dismiss", "dismiss django-admin"),
    Case("add", ADD),
    Case("add-user", f"{ADD} --user"),
    Case("add-agent", f"add {{source}}/agents/reviewer.md --yes {HOSTS}"),
    Case("add-remote", ADD_REMOTE),
    Case("sync", f"sync --yes {HOSTS}", [ADD_REMOTE, DELETE]),
    Case("setup", f"setup --yes --no-install {HOSTS}", needs_rerun=True),
    Case("new", f"new fresh --file {{source}}/fresh.txt --yes {HOSTS}"),
    Case("update", "update --yes", [ADD, PUBLISH]),
    Case("remove", "remove notes --yes", [ADD]),
    Case("moved", "list", [ADD, INIT, MOVE], needs_rerun=True),
    Case("import", IMPORT),
    Case("refresh", "wiki import --refresh team", [IMPORT, PUBLISH]),
    Case("drop", "wiki import --drop team --yes", [IMPORT]),
    Case("propose", PROPOSE),
    Case("accept", "proposal accept {proposal} --yes", [PROPOSE]),
    Case("reject", "proposal reject {proposal}", [PROPOSE]),
    Case("rate", "rate own 4"),
    Case("reset-scores", "reset-scores --yes", ["rate own 4"], needs_rerun=True),
    Case("teleport", "import teleport --yes", needs_rerun=True),
    Case("lock", "lock", needs_rerun=True),
    Case("save", "scan --save", needs_rerun=True),
    Case("index", "wiki index", ["scan --save"], needs_rerun=True),
    Case("audit", "audit --html audit.html", needs_rerun=True),
]


def skill(name: str, description: str) -> str:
    return f"---\nname: {name}\ndescription: {description}\n---\nSteps for {name}.\n"


# By their paths on the disk.
FILES = {
    "home/.claude/skills/django-admin/SKILL.md": skill("django-admin", "Customise the Django admin."),
    "home/.agents/skills/rails-models/SKILL.md": skill("rails-models", "Write Ruby on Rails models."),
    "home/.codex/config.toml": "# Mine.\nmodel = 'a'\n",
    "project/requirements.txt": "fastapi\n",
    "project/.claude/settings.local.json": '{"env": {"KEY": "made up"}}\n',
    "project/.claude/skills/own/SKILL.md": skill("own", "Write release notes."),
    "project/.context-teleport/skills/kept/SKILL.md": skill("kept", "Keep a journal."),
    "source/notes/SKILL.md": skill("notes", "Take meeting notes."),
    "source/notes/reference.md": "A line.\n" * 2000,
    "source/agents/reviewer.md": skill("reviewer", "Reviews a change."),
    "source/own.txt": skill("own", "Write short release notes."),
    "source/fresh.txt": skill("fresh", "Draft a plan."),
}
