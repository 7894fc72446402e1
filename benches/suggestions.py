"""Cross-validates the suggestions against what maintainers installed, and says what each signal of the graph gains.

Usage: python3 benches/suggestions.py BINARY REPOSITORIES [SETTINGS...]

REPOSITORIES is as for benches/adoption.py. Each of SETTINGS is a line for `[weights]`, such as `links=0`, and gets a
row of its own. A repository is scored twice: with nothing installed, and with every other of its skills installed.
"""

import argparse
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from adoption import Page, Repository, count, read_all, scan

FOLDS = 5
# They say nothing of a repository, so a suggestion is not expected to match them.
ABOUT_SKILLS = {"find-skills", "skill-creator", "using-superpowers", "writing-skills"}


def write_wiki(folder: Path, pages: list[Page], counted: list[Repository]) -> None:
    """Its counts overrule the shipped ones, which have seen every repository."""
    (folder / "entities/skills").mkdir(parents=True)
    for path, lines in count(pages, counted).items():
        if "installed_with" not in lines:
            lines += "installed_with: {}\n"
        (folder / "entities/skills" / path.name).write_text(f"---\n{lines}---\n")


def install(home: Path, pages: list[Page], installs: list[tuple[str, str]]) -> None:
    """Each stand-in has the name and the source by which kitroute knows the real skill."""
    shutil.rmtree(home / ".claude", ignore_errors=True)
    for name, source in installs:
        for page in pages:
            if page.is_installed_as(name, source):
                folder = home / ".claude/skills" / page.path.stem
                folder.mkdir(parents=True, exist_ok=True)
                keys = f"name: {page.name}\ndescription: A skill.\nmetadata:\n  github-repo: {page.source}"
                (folder / "SKILL.md").write_text(f"---\n{keys}\n---\n")


def score(binary: str, home: Path, pages: list[Page], repositories: list[Repository], has_half: bool) -> str:
    renamed = {former: page.name for page in pages for former in page.former_names}
    totals: Counter[str] = Counter()
    for place, repository in enumerate(repositories):
        installs = sorted(install for install in repository.installs if install[0] not in ABOUT_SKILLS)
        if has_half and len(installs) < 2:
            continue
        install(home, pages, installs[::2] if has_half else [])
        wanted = {renamed.get(name, name) for name, _ in (installs[1::2] if has_half else installs)}
        wiki = str(home / f"fold-{place % FOLDS}")
        manifest = scan(binary, home, repository.folder, "--recommend", "--wiki", wiki)
        suggested = [entry["name"] for entry in manifest["suggestions"] if entry["type"] == "skill"]
        hits = len(wanted.intersection(suggested))
        totals.update(repositories=1, with_hit=hits > 0, hits=hits, suggested=len(suggested))
        if "react" not in repository.stack:
            totals.update(others=1, others_with_hit=hits > 0)
    return (
        f"a hit in {totals['with_hit']}/{totals['repositories']}, "
        f"without React {totals['others_with_hit']}/{totals['others']}, "
        f"hits {totals['hits']}/{totals['suggested']}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("repositories", type=Path)
    parser.add_argument("settings", nargs="*")
    args = parser.parse_args()

    pages, repositories = read_all(args.binary, args.repositories)
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        for fold in range(FOLDS):
            counted = [repository for place, repository in enumerate(repositories) if place % FOLDS != fold]
            write_wiki(home / f"fold-{fold}", pages, counted)
        config = home / ".config/kitroute/config.toml"
        config.parent.mkdir(parents=True)
        for setting in ["", *args.settings]:
            config.write_text(f"weights = {{ {setting} }}\n")
            print(setting or "as shipped")
            print("  nothing installed:", score(args.binary, home, pages, repositories, has_half=False))
            print("  half installed:   ", score(args.binary, home, pages, repositories, has_half=True))


if __name__ == "__main__":
    main()
