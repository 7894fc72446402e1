"""Times `kitroute embed` beside int8 ONNX Runtime on the same texts, and compares their vectors. See docs/speed.md.

Usage: python3 benches/embedding.py BINARY MODEL_FOLDER ONNX_FILE SKILLS_FOLDER [--skills N]

It needs the packages onnxruntime and tokenizers 1.x. Each side has one thread, and is measured in processor time.
"""

import argparse
import importlib
import json
import math
import resource
import shutil
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import mean, median

RUNS = 3
# What kitroute reads of a helper's text.
MAX_TOKENS = 128
MAX_BYTES = 8 * MAX_TOKENS


class Kitroute:
    def __init__(self, binary: Path, model: Path, home: Path) -> None:
        self.binary = binary
        self.home = home
        self.env = {"HOME": str(home), "KITROUTE_EMBEDDINGS_MODEL": str(model), "RAYON_NUM_THREADS": "1"}

    def run(self, *arguments: str) -> bytes:
        return subprocess.check_output([self.binary, *arguments], cwd=self.home, env=self.env)

    def time_embed(self) -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        self.run("embed")
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    def texts(self) -> list[str]:
        """The text of each installed skill, as `Helper::gist` makes it, in the order of their vectors."""
        skills = json.loads(self.run("list", "--json"))["results"]
        return list(dict.fromkeys(f"{skill['name'].replace('-', ' ')}: {skill['description']}" for skill in skills))


class Onnx:
    def __init__(self, model: Path, onnx_file: Path) -> None:
        # Imported by name, so that checking this file's types needs neither package.
        runtime = importlib.import_module("onnxruntime")
        tokenizers = importlib.import_module("tokenizers")
        tokenizer = tokenizers.Tokenizer.from_file(str(model / "tokenizer.json"))
        tokenizer.padding = None
        tokenizer.truncation = tokenizers.Truncation(MAX_TOKENS)
        self.tokenizer = tokenizer.compile()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1
        options.inter_op_num_threads = 1
        self.session = runtime.InferenceSession(str(onnx_file), options)

    def embed(self, text: str) -> list[float]:
        ids = self.tokenizer.encode(text.encode()[:MAX_BYTES].decode(errors="ignore")).ids
        inputs = {"input_ids": [ids], "attention_mask": [[1] * len(ids)], "token_type_ids": [[0] * len(ids)]}
        return list(self.session.run(None, inputs)[0][0].mean(axis=0).tolist())


def read_vectors(file: Path) -> list[list[int]]:
    """The cache's vectors, oldest first. It is a list of pairs of a key and a list of bytes, in postcard's format."""
    data = iter(file.read_bytes())

    def number() -> int:
        byte = next(data)
        return byte if byte < 128 else byte - 128 + 128 * number()

    vectors = []
    for _ in range(number()):
        number()  # The key.
        vectors.append([(next(data) ^ 128) - 128 for _ in range(number())])
    return vectors


def cosine(a: Sequence[float], b: Sequence[float]) -> float:
    return sum(x * y for x, y in zip(a, b, strict=True)) / (math.hypot(*a) * math.hypot(*b))


def compare(kitroute: Kitroute, onnx: Onnx, skills: list[Path]) -> None:
    # The shipped catalog is embedded first, so that a timed run has only the skills to do.
    kitroute.run("embed")
    [cache] = kitroute.home.rglob("vectors-*")
    catalog_only = cache.read_bytes()
    for skill in skills:
        shutil.copytree(skill, kitroute.home / ".claude/skills" / skill.name)
    texts = kitroute.texts()

    ours, theirs = [], []
    for _ in range(RUNS):
        cache.write_bytes(catalog_only)
        ours.append(kitroute.time_embed())
        start = time.process_time()
        expected = [onnx.embed(text) for text in texts]
        theirs.append(time.process_time() - start)

    cosines = [cosine(a, b) for a, b in zip(read_vectors(cache)[-len(texts) :], expected, strict=True)]
    print(f"{len(texts)} skills")
    print(f"kitroute embed, whole process: {1000 * median(ours) / len(texts):.1f} ms a skill")
    print(f"ONNX Runtime, once loaded: {1000 * median(theirs) / len(texts):.1f} ms a skill")
    print(f"Ratio: {median(ours) / median(theirs):.2f}")
    print(f"Cosine between their vectors: mean {mean(cosines):.4f}, least {min(cosines):.4f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("binary", "model_folder", "onnx_file", "skills_folder"):
        parser.add_argument(name, type=lambda path: Path(path).resolve())
    parser.add_argument("--skills", type=int, default=300, help="how many to take, evenly spread")
    args = parser.parse_args()

    skills = sorted(file.parent for file in args.skills_folder.glob("*/SKILL.md"))
    chosen = skills[:: max(1, len(skills) // args.skills)][: args.skills]
    with tempfile.TemporaryDirectory() as home:
        compare(Kitroute(args.binary, args.model_folder, Path(home)), Onnx(args.model_folder, args.onnx_file), chosen)


if __name__ == "__main__":
    main()
