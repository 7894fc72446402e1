"""Fits the weights in src/resolve/relevance/tuning.rs to labelled prompts, and prints them.

Usage: fit_ranker.py KITROUTE LABELS.jsonl [MODEL_FOLDER]

Each line of LABELS is one library:

    {"skills": "a folder of skills", "repo": "a repository", "weight": 1,
     "prompts": [{"query": "...", "relevant": ["a skill's folder"], "acceptable": []}]}

A prompt with no relevant skill needs none. An acceptable skill is neither right nor wrong.
"""

import json
import math
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# The chance of being right from which a match is served. The weights are moved so that it scores 0.5.
WORTH_SERVING = 1 / 3
STEPS = 500
STEP_SIZE = 2
MOMENTUM = 0.9
# Keeps the weight of a rare clue from growing without end.
SHRINKAGE = 0.0003
# These clues can only count against a match, and the others only for one. Few examples could say otherwise by chance.
AGAINST = {"background", "disclaimed", "question", "library"}


@dataclass
class Example:
    """The first result for one prompt."""

    clues: dict[str, float]
    is_right: bool
    weight: float


def run(binary: str, home: str, library: dict[str, Any], *arguments: str) -> str:
    place = ["--repo", library["repo"], "--skills-dir", library["skills"]]
    done = subprocess.run([binary, *place, *arguments], env={"HOME": home}, capture_output=True, text=True, check=True)
    return done.stdout


def examples_of(binary: str, library: dict[str, Any], model: str | None) -> list[Example]:
    examples = []
    with tempfile.TemporaryDirectory() as home:
        if model:
            config = Path(home, ".config/kitroute/config.toml")
            config.parent.mkdir(parents=True)
            config.write_text(f"[embeddings]\nmodel = {json.dumps(model)}\n")
            run(binary, home, library, "embed")
        for prompt in library["prompts"]:
            found = run(binary, home, library, "search", "--json", "--installed", "--limit=1", "--", prompt["query"])
            for result in json.loads(found)["results"]:
                skill = Path(result["path"]).parent.name
                is_right = skill in prompt["relevant"]
                if is_right or skill not in prompt["acceptable"]:
                    examples.append(Example(result["clues"], is_right, library.get("weight", 1)))
    return examples


def fit(examples: list[Example]) -> dict[str, float]:
    """A logistic regression, by gradient descent on clues that are centred on their means."""
    names = list(examples[0].clues)
    total = sum(example.weight for example in examples)
    means = [sum(example.weight * example.clues[name] for example in examples) / total for name in names]
    rows = [[1.0] + [example.clues[name] - mean for name, mean in zip(names, means)] for example in examples]
    weights = [0.0] * len(rows[0])
    speeds = [0.0] * len(weights)
    for _ in range(STEPS):
        slopes = [SHRINKAGE * weight for weight in weights]
        for example, row in zip(examples, rows):
            chance = 1 / (1 + math.exp(-sum(weight * value for weight, value in zip(weights, row))))
            error = (chance - example.is_right) * example.weight / total
            slopes = [slope + error * value for slope, value in zip(slopes, row)]
        speeds = [MOMENTUM * speed - STEP_SIZE * slope for speed, slope in zip(speeds, slopes)]
        weights = [weight + speed for weight, speed in zip(weights, speeds)]
        for place, name in enumerate(names, start=1):
            weights[place] = min(weights[place], 0) if name in AGAINST else max(weights[place], 0)

    base = weights[0] - sum(weight * mean for weight, mean in zip(weights[1:], means))
    base -= math.log(WORTH_SERVING / (1 - WORTH_SERVING))
    return {"base": base, **dict(zip(names, weights[1:]))}


def main() -> None:
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    model = sys.argv[3] if len(sys.argv) == 4 else None
    examples = []
    for line in Path(sys.argv[2]).read_text(encoding="utf-8").splitlines():
        examples += examples_of(sys.argv[1], json.loads(line), model)
    if not examples:
        sys.exit(f"no prompt in {sys.argv[2]} matched any skill; check each line's `skills` folder")
    for name, weight in fit(examples).items():
        print(f"{name}: {weight:.2f},")


if __name__ == "__main__":
    main()
