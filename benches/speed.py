"""Measures a release binary's speed and memory on seeded data, as ratios from paired runs. See docs/speed.md.

Usage: python3 benches/speed.py BINARY WORK_FOLDER [--only NAME,...] [--usual REPO] [--large REPO ...]

It needs ripgrep. If `ctx-scan-repo` or `stack-analyser` is on PATH, the scan is run beside it too.
"""

import argparse
import json
import os
import shutil
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median, quantiles

from seeded import Seeded

Command = Sequence[str | Path]
RUNS = 11


class Bench:
    def __init__(self, binary: Path, work: Path, usual: Path | None, large: list[Path]) -> None:
        self.binary, self.work, self.large = binary, work, large
        self.data = Seeded(work / "data")
        self.usual = usual or self.data.repository()
        self.scan: Command = [binary, "scan", "--recommend", "--json", "--repo", self.usual]
        self.search: Command = [binary, "search", "--json", self.data.task(0), "--repo", self.usual]

    def home(self, name: str, skills: int) -> Path:
        home = self.work / "homes" / name
        shutil.rmtree(home, ignore_errors=True)
        (home / ".claude").mkdir(parents=True)
        (home / ".claude/skills").symlink_to(self.data.skills(skills))
        return home

    def start(self, home: Path, command: Command, output: int = subprocess.DEVNULL) -> subprocess.Popen[bytes]:
        env = {"HOME": str(home), "PATH": os.environ["PATH"]}
        return subprocess.Popen(
            command, cwd=self.usual, env=env, stdin=subprocess.PIPE, stdout=output, stderr=subprocess.DEVNULL
        )

    def seconds(self, home: Path, command: Command, stdin: str = "") -> float:
        started = time.perf_counter()
        process = self.start(home, command)
        process.communicate(stdin.encode())
        if process.returncode:
            raise SystemExit(f"{command} exited {process.returncode}")
        return time.perf_counter() - started

    def megabytes(self, home: Path, command: Command) -> float:
        """A child's peak starts at its parent's size, so it is measured from a small program."""
        report = self.work / "memory"
        self.seconds(home, ["/usr/bin/time", "-f", "%M", "-o", report, *command])
        return int(report.read_text()) / 1024

    def catalog(self, size: int) -> Path:
        home = self.home(f"catalog-{size}", 300)
        self.seconds(home, [self.binary, "wiki", "import", self.data.wiki(size)])
        return home

    def load_skills(self, home: Path) -> float:
        """The 95th percentile on one running server."""
        server = self.start(home, [self.binary, "serve"], subprocess.PIPE)
        assert server.stdin and server.stdout
        client = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
        calls = [{"name": "load_skills", "arguments": {"task": self.data.task(number)}} for number in range(103)]
        times = []
        for number, params in enumerate([client, *calls]):
            started = time.perf_counter()
            request = {"jsonrpc": "2.0", "id": number, "method": "tools/call" if number else "initialize"}
            server.stdin.write(json.dumps(request | {"params": params}).encode() + b"\n")
            server.stdin.flush()
            assert not json.loads(server.stdout.readline())["result"].get("isError")
            times.append(time.perf_counter() - started)
        server.communicate()
        return quantiles(times[4:], n=20)[-1]


def report(work: str, ours: float, floor: float) -> None:
    print(f"{work:<52} {ours / floor:7.2f}x   {ours * 1e3:9.1f} ms against {floor * 1e3:.1f} ms", flush=True)


def compare(work: str, ours: Callable[[], float], floor: Callable[[], float]) -> None:
    """The first two pairs only warm the caches."""
    pairs = [(ours(), floor()) for _ in range(RUNS + 2)][2:]
    report(work, median(pair[0] for pair in pairs), median(pair[1] for pair in pairs))


def scan(bench: Bench) -> None:
    home = bench.home("scan", 300)

    def against_ripgrep(repo: Path) -> None:
        ours, floor = [*bench.scan[:-1], repo], ["rg", "--files", "--hidden", str(repo)]
        compare(f"scan {repo.name} / rg --files", lambda: bench.seconds(home, ours), lambda: bench.seconds(home, floor))

    def against_peer(peer: Command) -> None:
        compare(f"{peer[0]} / scan", lambda: bench.seconds(home, peer), lambda: bench.seconds(home, bench.scan))

    def cold() -> float:
        shutil.rmtree(home / ".cache", ignore_errors=True)
        return bench.seconds(home, bench.scan)

    for repo in [bench.usual, *bench.large]:
        against_ripgrep(repo)
    compare("first run / warm", cold, lambda: bench.seconds(home, bench.scan))
    if shutil.which("ctx-scan-repo"):
        against_peer(["ctx-scan-repo", "--repo", bench.usual, "--output", bench.work / "ctx.json"])
    if shutil.which("stack-analyser"):
        against_peer(["stack-analyser", ".", f"--output={os.path.relpath(bench.work / 'stack.json', bench.usual)}"])


def library(bench: Bench) -> None:
    home = bench.home("library", 10_000)
    floor: Command = ["rg", "-li", bench.data.task(0).split()[0], bench.data.skills(10_000)]
    search = [*bench.search[:-1], bench.data.empty()]
    compare("search, 10,000 skills / rg -li", lambda: bench.seconds(home, search), lambda: bench.seconds(home, floor))
    bench.seconds(home, bench.scan)
    prompts = (json.dumps({"prompt": bench.data.task(number), "cwd": str(bench.usual)}) for number in range(99))
    compare(
        "hook prompt, 10,000 skills / rg --version",
        lambda: bench.seconds(home, [bench.binary, "hook", "prompt"], next(prompts)),
        lambda: bench.seconds(home, ["rg", "--version"]),
    )


def catalog(bench: Bench) -> None:
    shipped, large = bench.home("shipped", 300), bench.catalog(100_000)
    page = large / ".config/kitroute/wiki/entities/skills" / f"{bench.data.name(7)}.md"
    page.parent.mkdir(parents=True)

    def measure(name: str, command: Command) -> None:
        def edited() -> float:
            page.write_text(f"---\ntags: [edit{time.time_ns()}]\n---\n")
            return bench.seconds(large, command)

        def warm() -> float:
            return bench.seconds(large, command)

        compare(f"{name}, 100,000 entities / shipped", warm, lambda: bench.seconds(shipped, command))
        print(f"  {bench.megabytes(large, command):.0f} MB resident")
        compare(f"{name} after one edit / warm", edited, warm)

    measure("scan", bench.scan)
    measure("search", bench.search)
    report("load_skills p95, 100,000 / 1,000", bench.load_skills(large), bench.load_skills(bench.catalog(1000)))


def imports(bench: Bench) -> None:
    commands = [[str(bench.binary), "wiki", "import", str(bench.data.wiki(size))] for size in (100_000, 10_000)]
    large, small = (median(bench.seconds(bench.home("import", 300), command) for _ in range(3)) for command in commands)
    report("import 100,000 / 10,000", large, small)
    print(f"  {bench.megabytes(bench.home('import', 300), commands[0]):.0f} MB resident")


def events(bench: Bench) -> None:
    none, many = bench.home("no-events", 300), bench.home("events", 300)
    log = many / ".local/share/kitroute/events.ndjson"
    log.parent.mkdir(parents=True)
    shutil.copy(bench.data.events(1_000_000), log)
    compare(
        "scan, a million events / none",
        lambda: bench.seconds(many, bench.scan),
        lambda: bench.seconds(none, bench.scan),
    )


def transcripts(bench: Bench) -> None:
    home, folder = bench.home("transcripts", 300), bench.data.transcripts(1 << 30)
    (home / ".claude/projects").symlink_to(folder)
    audit: Command = [bench.binary, "audit", "--json"]
    floor: Command = ["rg", "-c", "tool_use", folder]
    compare(
        "audit, 1 GB of transcripts / rg -c", lambda: bench.seconds(home, audit), lambda: bench.seconds(home, floor)
    )
    print(f"  {bench.megabytes(home, audit):.0f} MB resident")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", default="", help="scan, library, catalog, imports, events or transcripts")
    parser.add_argument("--usual", type=Path, help="a repository to use in the place of the seeded one")
    parser.add_argument("--large", type=Path, nargs="*", default=[], help="more repositories to scan")
    args = parser.parse_args()
    usual, large = args.usual and args.usual.resolve(), [repo.resolve() for repo in args.large]
    bench = Bench(args.binary.resolve(), args.work.resolve(), usual, large)
    for part in (scan, library, catalog, imports, events, transcripts):
        if not args.only or part.__name__ in args.only.split(","):
            part(bench)


if __name__ == "__main__":
    main()
