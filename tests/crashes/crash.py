"""Interrupts each case in every way, on a small disk of its own. Started by `run`."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from cases import CASES, DELETE, FILES, MOVE, PUBLISH, Case, skill

CHANGING_CALLS = (
    "openat,write,fsync,ftruncate,fchmod,copy_file_range,mkdir,mkdirat,rmdir,unlink,unlinkat,"
    "rename,renameat,renameat2,symlink,symlinkat"
)
# A log of changes gets its line after the change, and the index of projects is made again from the records.
NOT_STATE = ("log.md", "projects.json")
# Times, and the random parts of ids.
VARYING = re.compile(rb'\d{4}-\d\d-\d\dT[\d:.]+Z|(?<=-)[0-9a-f]{6}(?=[/.])|(?<=[/"])[0-9a-f]{12,32}(?=[."])')
PAGE = 4096

State = dict[bytes, bytes]


class Disk:
    """A home folder, a project and a source of helpers, which can be put back as they were."""

    def __init__(self, binary: str, root: Path, elsewhere: Path) -> None:
        self.binary = binary
        self.root = root
        self.project = root / "project"
        self.saved = elsewhere / "saved"
        self.trace = elsewhere / "trace"
        self.cache = elsewhere / "cache"

    def run(self, line: str, prefix: Sequence[str] = ()) -> subprocess.CompletedProcess[str]:
        if "{proposal}" in line:
            listed = json.loads(self.run("proposal list --json").stdout)
            line = line.replace("{proposal}", listed["results"][0]["id"])
        words = line.replace("{source}", str(self.root / "source")).split()
        env = {"HOME": str(self.root / "home"), "XDG_CACHE_HOME": str(self.cache), "PATH": os.environ["PATH"]}
        env["TMPDIR"] = str(self.saved.parent)
        command = [*prefix, self.binary, *words]
        return subprocess.run(
            command, cwd=self.project, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
        )

    def git(self, folder: Path, line: str) -> None:
        command = ["git", "-c", "user.name=A", "-c", "user.email=a@example.invalid", *line.split()]
        subprocess.run(command, cwd=folder, env={"PATH": os.environ["PATH"]}, capture_output=True, check=True)

    def prepare(self, case: Case) -> None:
        for entry in self.root.iterdir():
            shutil.rmtree(entry)
        self.project = self.root / "project"
        for name, text in FILES.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text)
        self.git(self.project, "init --template=")
        for line in ["init --template=", "add --all", "commit --message Publish"]:
            self.git(self.root / "source", line)
        (self.root / "home/.gitconfig").write_text(
            f'[url "file://{self.root}/"]\ninsteadOf = https://github.com/acme/\n'
        )
        for line in case.before:
            if line == PUBLISH:
                (self.root / "source/notes/SKILL.md").write_text(skill("notes", "Take better meeting notes."))
            elif line == DELETE:
                shutil.rmtree(self.project / ".claude/skills/notes")
                shutil.rmtree(self.project / ".agents")
            elif line == MOVE:
                self.project = self.project.rename(self.root / "moved")
            else:
                self.run(line).check_returncode()
        shutil.rmtree(self.saved, ignore_errors=True)
        shutil.copytree(self.root, self.saved, symlinks=True)

    def restore(self) -> None:
        """The top folders stay, since a project is known by its folder's identity."""
        for folder in self.root.iterdir():
            for entry in folder.iterdir():
                if entry.is_dir():
                    shutil.rmtree(entry)
                else:
                    entry.unlink()
        shutil.copytree(self.saved, self.root, symlinks=True, dirs_exist_ok=True)

    def state(self) -> State:
        """An empty file or folder counts only in the project: elsewhere it is a lock, or is about to hold one."""
        state = {}
        for path in self.root.rglob("*"):
            if path.is_symlink():
                contents = os.fsencode(path.readlink())
            elif path.is_dir():
                contents = b""
            else:
                contents = path.read_bytes()
            is_temporary = path.name.startswith(".kitroute-") or path.name == "journal"
            if path.name not in NOT_STATE and (contents or is_temporary or path.is_relative_to(self.project)):
                state[VARYING.sub(b"*", os.fsencode(path.relative_to(self.root)))] = VARYING.sub(b"*", contents)
        return state

    def changing_calls(self, line: str) -> Iterator[tuple[str, int]]:
        """Runs the command, and gives each call that changes this disk, with its number among calls of that name."""
        self.run(
            line, ["strace", "-qq", "-y", "-o", str(self.trace), "-e", f"trace={CHANGING_CALLS}"]
        ).check_returncode()
        counts: Counter[str] = Counter()
        for call in self.trace.read_text(errors="replace").splitlines():
            name = call.partition("(")[0]
            counts[name] += 1
            is_read = name == "openat" and "O_CREAT" not in call
            if f"{self.root}/" in call and str(self.cache) not in call and "<pipe:" not in call and not is_read:
                yield name, counts[name]

    def fill(self, free_pages: int) -> Path:
        filler = self.root / "filler"
        space = os.statvfs(self.root)
        filler.write_bytes(bytes(space.f_bavail * space.f_frsize - free_pages * PAGE))
        return filler


def difference(state: State, wanted: State) -> str:
    return ", ".join(
        os.fsdecode(path) for path in sorted(state.keys() | wanted.keys()) if state.get(path) != wanted.get(path)
    )


def check(disk: Disk, case: Case) -> tuple[int, int, list[str]]:
    """Gives how many runs were killed, how many met a full disk, and the faults."""
    disk.prepare(case)
    old = disk.state()
    # The first run fills the cache, so that later ones make the same calls.
    disk.run(case.command).check_returncode()
    new = disk.state()
    if new == old:
        return 0, 0, ["it changes nothing"]
    disk.restore()
    calls = list(disk.changing_calls(case.command))
    next_run = case.command if case.needs_rerun else "list"

    faults = []
    kills = 0
    for name, number in calls:
        disk.restore()
        inject = f"inject={name}:signal=KILL:when={number}"
        killed = disk.run(case.command, ["strace", "-qq", "-o", "/dev/null", "-e", f"trace={name}", "-e", inject])
        kills += killed.returncode != 0
        disk.run(next_run).check_returncode()
        state = disk.state()
        if state not in (old, new):
            faults.append(
                f"killed at {name} {number}: from old: {difference(state, old)}; from new: {difference(state, new)}"
            )

    for free_pages in range(1000):
        disk.restore()
        filler = disk.fill(free_pages)
        done = disk.run(case.command)
        filler.unlink()
        if case.needs_rerun:
            disk.run(next_run).check_returncode()
        wanted = new if done.returncode == 0 or case.needs_rerun else old
        if disk.state() != wanted:
            faults.append(f"{free_pages} pages free: exit {done.returncode}: {difference(disk.state(), wanted)}")
        if done.returncode == 0:
            return kills, free_pages, faults
    return kills, free_pages, [*faults, "it never succeeds"]


def main() -> int:
    binary, root, *names = sys.argv[1:]
    status = 0
    with tempfile.TemporaryDirectory() as elsewhere:
        disk = Disk(binary, Path(root), Path(elsewhere))
        for case in CASES:
            if names and case.name not in names:
                continue
            kills, full_disks, faults = check(disk, case)
            if kills == 0:
                faults.append("it was never killed")
            print(f"{'FAIL' if faults else 'ok':5} {case.name}: {kills} kills, {full_disks} full disks", flush=True)
            for fault in faults:
                print(f"      {fault}")
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
