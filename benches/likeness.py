"""Stores on each page of the wiki the helpers whose descriptions mean nearly the same. See docs/contributing.md.

Usage: python3 benches/likeness.py MODEL_FOLDER ONNX_FILE

The model is all-MiniLM-L6-v2. It needs the packages onnxruntime and tokenizers 1.x.
"""

import argparse
import math
import operator
import re
from pathlib import Path

from adoption import PAGES, replace_keys
from embedding import Onnx

MIN_COSINE = 0.7
MAX_NEIGHBOURS = 3


def vector_of(page: Path, model: Onnx) -> list[float]:
    """Of length 1."""
    description = re.findall(r"^description: (.*)$", page.read_text(), re.MULTILINE)[0]
    vector = model.embed(f"{page.stem.replace('-', ' ')}: {description}")
    length = math.hypot(*vector)
    return [value / length for value in vector]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("onnx_file", type=Path)
    args = parser.parse_args()

    model = Onnx(args.model, args.onnx_file)
    # A server and a skill for one product read alike, and still do different jobs.
    for folder in ("skills", "agents", "mcp-servers"):
        vectors = {page: vector_of(page, model) for page in sorted((PAGES.parent / folder).glob("*.md"))}
        for page, vector in vectors.items():
            cosines = [
                (sum(map(operator.mul, vector, vectors[other])), other.stem) for other in vectors if other != page
            ]
            nearest = sorted(cosines, reverse=True)[:MAX_NEIGHBOURS]
            entries = [f"{folder}/{slug}: {cosine:.2f}" for cosine, slug in nearest if cosine >= MIN_COSINE]
            replace_keys(page, "similar_to", f"similar_to: {{{', '.join(entries)}}}\n" if entries else "")


if __name__ == "__main__":
    main()
