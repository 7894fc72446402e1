"""Counts how often maintainers install each skill of the wiki, and stores that on its page. See docs/accuracy.md.

Usage: python3 benches/adoption.py BINARY REPOSITORIES [--write | --folds N]

REPOSITORIES holds one folder for each repository, with a `skills-lock.json` and without the skills themselves.
`--write` updates the pages in wiki/. `--folds` reports how well the suggestions match repositories that were not counted.
"""

import argparse
import json
import re
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PAGES = Path(__file__).resolve().parent.parent / "wiki/entities/skills"
# Whoever takes this many skills from one source has not chosen them one by one, so together they count as a few.
BULK_INSTALL = 20
BULK_WEIGHT = 5
# They say nothing of a repository, so a suggestion is not expected to match them.
ABOUT_SKILLS = {"find-skills", "skill-creator", "using-superpowers", "writing-skills"}


@dataclass
class Page:
    path: Path
    names: set[str]
    source: str
    # A repository must have one of each group. Kinds of project are written `kind:web`.
    groups: list[set[str]]

    @staticmethod
    def read(path: Path) -> "Page":
        frontmatter = path.read_text().split("---\n")[1]
        keys = dict(re.findall(r"^(\w+): (.*)$", frontmatter, re.MULTILINE))

        def items(key: str) -> set[str]:
            """Without their ranges of versions."""
            return set(re.findall(r"(?:^\[|, )\"?([a-z][\w.-]*)", keys.get(key, "")))

        groups = [items("requires"), items("also_requires"), {f"kind:{kind}" for kind in items("kinds")}]
        source = keys.get("source_url", "").removeprefix("https://github.com/").lower()
        return Page(path, {keys.get("name", path.stem), *items("former_names")}, source, [g for g in groups if g])

    def is_installed_as(self, name: str, source: str) -> bool:
        """A repository keeps its name when it moves to another owner."""
        return name in self.names and source.rpartition("/")[2] == self.source.rpartition("/")[2]


@dataclass
class Repository:
    folder: Path
    stack: set[str]
    # The weight of each install, by its name and source.
    installs: dict[tuple[str, str], float]


def scan(binary: str, home: Path, folder: Path, *flags: str) -> Any:
    command = [binary, "scan", "--json", "--repo", str(folder), *flags]
    return json.loads(subprocess.run(command, env={"HOME": str(home)}, capture_output=True, check=True).stdout)


def read_repository(binary: str, home: Path, folder: Path) -> Repository:
    profile = scan(binary, home, folder)
    stack = {found["id"] for found in profile["technologies"]} | {f"kind:{kind['id']}" for kind in profile["kinds"]}
    skills = json.loads((folder / "skills-lock.json").read_text())["skills"]
    sources = {name: entry["source"].lower() for name, entry in skills.items()}
    sizes = Counter(sources.values())
    weights = {source: BULK_WEIGHT / size if size >= BULK_INSTALL else 1.0 for source, size in sizes.items()}
    return Repository(folder, stack, {(name, source): weights[source] for name, source in sources.items()})


def count(page: Page, repositories: list[Repository]) -> str:
    """The page's two lines of frontmatter."""
    fitting = [repository for repository in repositories if all(group & repository.stack for group in page.groups)]
    adopters = sum(
        max([weight for install, weight in repository.installs.items() if page.is_installed_as(*install)], default=0)
        for repository in fitting
    )
    return f"adopters: {round(adopters, 1):g}\nadoption_sample: {len(fitting)}\n"


def write(pages: list[Page], repositories: list[Repository]) -> None:
    for page in pages:
        _, frontmatter, body = page.path.read_text().split("---\n", 2)
        frontmatter = re.sub(r"^(adopters|adoption_sample): .*\n", "", frontmatter, flags=re.MULTILINE)
        page.path.write_text(f"---\n{frontmatter}{count(page, repositories)}---\n{body}")


def cross_validate(binary: str, home: Path, pages: list[Page], repositories: list[Repository], folds: int) -> None:
    """Each repository is given suggestions by counts from the other folds, which overrule the shipped ones."""
    hits: list[tuple[bool, int, int]] = []
    for fold in range(folds):
        wiki = home / f"fold-{fold}"
        (wiki / "entities/skills").mkdir(parents=True)
        counted = [repository for place, repository in enumerate(repositories) if place % folds != fold]
        for page in pages:
            (wiki / "entities/skills" / page.path.name).write_text(f"---\n{count(page, counted)}---\n")
        for repository in repositories[fold::folds]:
            manifest = scan(binary, home, repository.folder, "--recommend", "--wiki", str(wiki))
            suggested = [entry["name"] for entry in manifest["suggestions"] if entry["type"] == "skill"]
            installed = {name for name, _ in repository.installs} - ABOUT_SKILLS
            hits.append(("react" in repository.stack, len(installed.intersection(suggested)), len(suggested)))
    without_react = [found for has_react, found, _ in hits if not has_react]
    figures = {
        "repositories with a hit": sum(found > 0 for _, found, _ in hits) / len(hits),
        "the same, without React": sum(found > 0 for found in without_react) / len(without_react),
        "hits for each suggestion": sum(found for _, found, _ in hits) / sum(total for _, _, total in hits),
    }
    for name, figure in figures.items():
        print(f"{figure:.3f}  {name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("repositories", type=Path)
    job = parser.add_mutually_exclusive_group(required=True)
    job.add_argument("--write", action="store_true")
    job.add_argument("--folds", type=int)
    args = parser.parse_args()

    pages = [Page.read(path) for path in sorted(PAGES.glob("*.md"))]
    folders = sorted(lock.parent for lock in args.repositories.glob("*/skills-lock.json"))
    with tempfile.TemporaryDirectory() as home:
        repositories = [read_repository(args.binary, Path(home), folder) for folder in folders]
        if args.write:
            write(pages, repositories)
        else:
            cross_validate(args.binary, Path(home), pages, repositories, args.folds)


if __name__ == "__main__":
    main()
