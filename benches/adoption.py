"""Counts how often maintainers install each skill of the wiki, and stores that on its page. See docs/accuracy.md.

Usage: python3 benches/adoption.py BINARY REPOSITORIES

REPOSITORIES holds one folder for each repository, with a `skills-lock.json` and without the skills themselves.
The pages in wiki/ are updated: how many install each skill, and which others they install with it.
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
# Two skills are installed together if this many maintainers have both. A page keeps only the commonest few.
MIN_PAIRS = 3
MAX_PARTNERS = 5
# Imagined users who have the one skill and not the other. They keep three of three from looking certain.
DOUBTERS = 2


@dataclass
class Page:
    path: Path
    name: str
    former_names: set[str]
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
        return Page(path, keys.get("name", path.stem), items("former_names"), source, [g for g in groups if g])

    def is_installed_as(self, name: str, source: str) -> bool:
        """A repository keeps its name when it moves to another owner."""
        is_named = name == self.name or name in self.former_names
        return is_named and source.rpartition("/")[2] == self.source.rpartition("/")[2]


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


def weight_of(page: Page, repository: Repository) -> float:
    return max([weight for install, weight in repository.installs.items() if page.is_installed_as(*install)], default=0)


def fits(page: Page, repository: Repository) -> bool:
    return all(group & repository.stack for group in page.groups)


def count(pages: list[Page], repositories: list[Repository]) -> dict[Path, str]:
    """Each page's lines of frontmatter."""
    weights = {page.path: [weight_of(page, repository) for repository in repositories] for page in pages}
    adopted = [page for page in pages if sum(weights[page.path]) >= MIN_PAIRS]
    lines = {}
    for page in pages:
        fitting = [fits(page, repository) for repository in repositories]
        adopters = sum(weight for weight, does_fit in zip(weights[page.path], fitting) if does_fit)
        lines[page.path] = f"adopters: {round(adopters, 1):g}\nadoption_sample: {sum(fitting)}\n"
    for page in adopted:
        shares = []
        for other in adopted:
            rows = zip(weights[page.path], weights[other.path], repositories)
            pairs = [(own, theirs) for own, theirs, repository in rows if fits(other, repository)]
            both = sum(map(min, pairs))
            if other is not page and both >= MIN_PAIRS:
                shares.append((both / (sum(own for own, _ in pairs) + DOUBTERS), other.path.stem))
        partners = [f"skills/{slug}: {share:.2f}" for share, slug in sorted(shares, reverse=True)[:MAX_PARTNERS]]
        if partners:
            lines[page.path] += f"installed_with: {{{', '.join(partners)}}}\n"
    return lines


def replace_keys(path: Path, keys: str, lines: str) -> None:
    """Puts `lines` in the place of the frontmatter's keys that match the pattern `keys`, or else at its end."""
    _, frontmatter, body = path.read_text().split("---\n", 2)
    before, *after = re.split(rf"^(?:{keys}): .*\n", frontmatter, flags=re.MULTILINE)
    path.write_text(f"---\n{before}{lines}{''.join(after)}---\n{body}")


def read_all(binary: str, folder: Path) -> tuple[list[Page], list[Repository]]:
    pages = [Page.read(path) for path in sorted(PAGES.glob("*.md"))]
    folders = sorted(lock.parent for lock in folder.glob("*/skills-lock.json"))
    with tempfile.TemporaryDirectory() as home:
        return pages, [read_repository(binary, Path(home), folder) for folder in folders]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("repositories", type=Path)
    args = parser.parse_args()
    for path, lines in count(*read_all(args.binary, args.repositories)).items():
        replace_keys(path, "adopters|adoption_sample|installed_with", lines)


if __name__ == "__main__":
    main()
