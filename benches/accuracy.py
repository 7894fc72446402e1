"""Scores a kitroute binary against the labels in benches/labels. docs/accuracy.md explains the figures.

Usage: python3 benches/accuracy.py BINARY WORK_FOLDER

Whatever WORK_FOLDER lacks is fetched from GitHub at its labelled commit. Keep that folder out of any
that a coding agent loads: the skills are other people's text.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

Json = dict[str, Any]
LABELS = Path(__file__).parent / "labels"


def labels(name: str) -> list[Json]:
    return [json.loads(line) for line in (LABELS / name).read_text().splitlines()]


def check_out(source: Json, target: Path) -> Path:
    if not target.is_dir():
        target.parent.mkdir(parents=True, exist_ok=True)
        staging = Path(tempfile.mkdtemp(dir=target.parent))
        fetch = ["fetch", "--quiet", "--depth=1", f"https://github.com/{source['repo']}", source["commit"]]
        for step in (["init", "--quiet"], fetch, ["checkout", "--quiet", "FETCH_HEAD"]):
            subprocess.run(["git", "-C", staging, *step], check=True)
        staging.rename(target)
    return target


def install(skill: Json, work: Path, home: Path) -> None:
    kept = work / "pool" / skill["id"]
    if not kept.is_dir():
        clone = check_out(skill, work / "sources" / skill["commit"])
        kept.mkdir(parents=True)
        shutil.copy(clone / skill["path"], kept / "SKILL.md")
    shutil.copytree(kept, home / ".claude" / "skills" / skill["id"])


def scan(binary: Path, repo: Json, work: Path, home: Path, *flags: str) -> Json:
    folder = check_out(repo, work / "repos" / repo["repo"].replace("/", "+"))
    command: list[str | Path] = [binary, "scan", "--json", "--repo", folder, *flags]
    result: Json = json.loads(subprocess.run(command, env={"HOME": str(home)}, capture_output=True, check=True).stdout)
    return result


def stack(binary: Path, work: Path, home: Path) -> dict[str, float]:
    scored = set((LABELS / "scored.txt").read_text().split())
    count: Counter[str] = Counter()
    for repo in labels("repositories.jsonl"):
        claimed = scored & {claim["id"] for claim in scan(binary, repo, work, home)["technologies"]}
        for key in ("must", "primary"):
            count[key] += len(repo[key])
            count[f"{key} found"] += len(claimed.intersection(repo[key]))
        count["false"] += len(claimed.difference(repo["must"], repo["may"]))
    return {
        "precision": count["must found"] / (count["must found"] + count["false"]),
        "recall": count["must found"] / count["must"],
        "primary recall": count["primary found"] / count["primary"],
    }


def relation(skill: Json, repo: Json) -> str:
    used = set(repo["must"] + repo["also_uses"])
    perhaps = used.union(repo["may"], repo["implied"])
    if skill.get("unsure"):
        return "unclear"
    if any(not perhaps & set(group) for group in skill["needs"]):
        return "foreign"
    if any(not used & set(group) for group in skill["needs"]):
        return "unclear"
    return "fitting" if skill["needs"] else "neutral"


def manifest(binary: Path, work: Path, home: Path, skills: list[Json]) -> dict[str, float]:
    for skill in skills:
        install(skill, work, home)
    count: Counter[str] = Counter()
    for repo in labels("repositories.jsonl"):
        lists = scan(binary, repo, work, home, "--recommend")
        verdicts = {entry.get("path"): key for key in ("load", "unload") for entry in lists[key]}
        served: dict[str, bool] = {}
        for skill in skills:
            kind, verdict = relation(skill, repo), verdicts.get(str(home / ".claude/skills" / skill["id"] / "SKILL.md"))
            count.update([kind, f"{kind} {verdict}"])
            for primary in repo["primary"]:
                if kind == "fitting" and any(primary in group for group in skill["needs"]):
                    served[primary] = served.get(primary, False) or verdict == "load"
        count.update(servable=len(served), served=sum(served.values()))
    loaded = count["fitting load"] + count["foreign load"] + count["neutral load"]
    return {
        "load precision": count["fitting load"] / loaded,
        "primary coverage": count["served"] / count["servable"],
        "foreign unloaded": count["foreign unload"] / count["foreign"],
        "fitting unloaded": count["fitting unload"],
        "wrong unloads": (count["fitting unload"] + count["neutral unload"]) / (count["fitting"] + count["neutral"]),
    }


def main(binary: Path, work: Path) -> None:
    for name in ("repositories.jsonl", "skills.jsonl", "more-skills.jsonl"):
        with tempfile.TemporaryDirectory() as scratch:
            home = Path(scratch)
            figures = manifest(binary, work, home, labels(name)) if "skills" in name else stack(binary, work, home)
        print(name, *(f"{key} {value:.3g}" for key, value in figures.items()), sep="\n  ")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())
