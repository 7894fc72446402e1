"""Made-up libraries, catalogs, logs and transcripts. Each is the same on every machine, and is made only once."""

import itertools
import json
import shutil
from collections.abc import Callable
from pathlib import Path
from random import Random

TECHNOLOGIES = [
    "react",
    "fastapi",
    "django",
    "terraform",
    "kubernetes",
    "postgresql",
    "rust",
    "flutter",
    "vue",
    "redis",
]
SYLLABLES = [first + second for first in "bdfgklmnprtvz" for second in "aeiou"]
LINKS = 30


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


class Seeded:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        random = Random(1)
        self.vocabulary = ["".join(random.choices(SYLLABLES, k=3)) + "x" for _ in range(30_000)]
        # As in real text, a word's frequency falls with its rank.
        self.weights = list(itertools.accumulate(1 / (rank + 20) for rank in range(len(self.vocabulary))))

    def words(self, random: Random, count: int) -> str:
        return " ".join(random.choices(self.vocabulary, cum_weights=self.weights, k=count))

    def name(self, number: int) -> str:
        topic = TECHNOLOGIES[number // 2 % len(TECHNOLOGIES)] if number % 2 else self.vocabulary[number % 997]
        return f"{topic}-{self.vocabulary[number % 29_989]}-{number}"

    def description(self, number: int) -> str:
        return f"Use when {self.words(Random(number), 30)}."

    def task(self, number: int) -> str:
        return " ".join(self.description(number).split()[2:10])

    def made(self, name: str, make: Callable[[Path, Random], None]) -> Path:
        target, staging = self.folder / name, self.folder / "staging"
        if not target.exists():
            shutil.rmtree(staging, ignore_errors=True)
            staging.mkdir(parents=True)
            make(staging, Random(name))
            staging.rename(target)
        return target

    def empty(self) -> Path:
        return self.made("empty", lambda _folder, _random: None)

    def repository(self) -> Path:
        def make(folder: Path, random: Random) -> None:
            shutil.copytree(Path(__file__).parent.parent / "fixtures/demo", folder, dirs_exist_ok=True)
            for number in range(250):
                name = f"api/part{number % 20}/m{number}.py" if number % 2 else f"web/part{number % 20}/m{number}.ts"
                write(folder / name, self.words(random, 300))

        return self.made("repository", make)

    def skills(self, count: int) -> Path:
        def make(folder: Path, random: Random) -> None:
            for number in range(count):
                keys = f"name: {self.name(number)}\ndescription: {self.description(number)}"
                body = "\n".join(self.words(random, 12) for _ in range(80))
                write(folder / self.name(number) / "SKILL.md", f"---\n{keys}\n---\n{body}\n")

        return self.made(f"skills-{count}", make)

    def wiki(self, count: int) -> Path:
        """Each page has 30 links, so 100,000 of them have three million edges."""

        def make(folder: Path, random: Random) -> None:
            for number in range(1_000_000, 1_000_000 + count):
                needs = (
                    f"requires: [{TECHNOLOGIES[number // 2 % len(TECHNOLOGIES)]}]\nscope: stack\n" if number % 2 else ""
                )
                source = f"source_url: https://host.invalid/r{number}\npath: skills/x"
                links = "".join(
                    f"- [[skills/{self.name(1_000_000 + random.randrange(count))}]]\n" for _ in range(LINKS)
                )
                page = f"---\ndescription: {self.description(number)}\n{needs}{source}\n---\n{links}"
                write(folder / "entities/skills" / f"{self.name(number)}.md", page)

        return self.made(f"wiki-{count}", make)

    def events(self, count: int) -> Path:
        def make(folder: Path, random: Random) -> None:
            kinds = ['"served"', '"activated"', '"outcome","signal":"praised","tool":"edit"', '"rating","rating":3']
            stacks = [json.dumps(random.sample(TECHNOLOGIES, 4)) for _ in range(12)]
            with (folder / "events.ndjson").open("w") as log:
                for number in range(count):
                    when = f"2026-{1 + number * 12 // count:02}-01T00:00:00Z"
                    log.write(f'{{"schema":1,"id":"{number:016x}","time":"{when}","agent":"bench",')
                    log.write(f'"stack":{random.choice(stacks)},"skills":["skill/{self.name(random.randrange(300))}"],')
                    log.write(f'"event":{random.choice(kinds)}}}\n')

        return self.made(f"events-{count}", make) / "events.ndjson"

    def transcripts(self, size: int) -> Path:
        """Sessions of Claude Code in which each prompt leads to an answer and five tool calls with their results."""

        def make(folder: Path, random: Random) -> None:
            ids, written = itertools.count(), 0
            texts = [self.words(random, random.choice([20, 100, 1500])) for _ in range(200)]

            def record(role: str, content: object) -> str:
                line = {"type": role, "message": {"role": role, "content": content}, "uuid": str(next(ids))}
                return json.dumps(line | {"timestamp": "2026-12-01T10:00:00Z"}, separators=(",", ":")) + "\n"

            def turn() -> str:
                lines = [record("user", self.words(random, 25))]
                for _ in range(5):
                    call = {"skill": self.name(random.randrange(9)), "args": random.choice(texts)[:800]}
                    name = random.choice(["Bash", "Edit", "Read", "Skill"])
                    lines.append(record("assistant", [{"type": "tool_use", "name": name, "input": call}]))
                    lines.append(record("user", [{"type": "tool_result", "content": random.choice(texts)}]))
                return "".join(lines) + record("assistant", [{"type": "text", "text": random.choice(texts)}])

            while written < size:
                session = "".join(turn() for _ in range(100))
                write(folder / "project" / f"{written}.jsonl", session)
                written += len(session)

        return self.made(f"transcripts-{size}", make)
