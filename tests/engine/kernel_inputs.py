"""Random networks and inputs for the kernel. As a script, it runs a build of the kernel:

python kernel_inputs.py [FOLDER_WITH_THE_KERNEL]

The default is the installed package's.
"""

import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np

WIDTH, HIDDEN, VECTOR, CHARS, TABLE, EDGE, LABELS = 13, 7, 5, 3, 2, 11, 3


def network_arrays(head, seed=0):
    """`head` is "tagger" or "proposer". No size is a multiple of a vector's."""
    states, gates = 2 * HIDDEN, 4 * HIDDEN
    shapes = {
        **dict.fromkeys(["words", "shapes", "suffixes"], (4, TABLE)),
        "char_filters": (3 * 16, CHARS),
        "project.weight": (WIDTH, 2 * VECTOR + 3 + 3 * TABLE + CHARS),
        "widen.weight": (9, WIDTH),
        "narrow.weight": (WIDTH, 9),
        **{
            f"{n}_norm.{p}": (1, WIDTH)
            for n in ("inner", "outer")
            for p in ("weight", "bias")
        },
        "gap_vectors": (6, WIDTH),
        "gap_gates": (12, gates),
        **{f"lstm.{n}.input.weight": (gates, WIDTH if n < 2 else states) for n in range(4)},
        **{f"lstm.{n}.recurrent.weight": (gates, HIDDEN) for n in range(4)},
        **dict.fromkeys(["kind_first.weight", "kind_last.weight"], (5, states)),
        "kind_alone": (1, 5),
        "kind_output.weight": (3, 5),
        "head_output": (1, 5),
        "head_edges": (2, 5),
        "head_roles.weight": (15, states),
    }
    if head == "tagger":
        shapes["tags.weight"] = (1 + 4 * LABELS, states)
    else:
        shapes |= {
            "first_alone": (1, EDGE),
            "edges.weight": (2 * EDGE, states),
            "pair.weight": (EDGE, EDGE),
            "length_bias": (1, 4),
            "attention": (1, states),
            "hidden.weight": (6, 3 * states + WIDTH),
            "output.weight": (LABELS, 6),
            "name_tags.weight": (9, states),
        }
    random = np.random.default_rng(seed)
    return {name: random.normal(size=shape).astype("f") for name, shape in shapes.items()}


def embed_arguments(spellings):
    random, count = np.random.default_rng(0), len(spellings)
    return [
        spellings,
        random.integers(0, 4, (3, count), np.int64),
        random.normal(size=(3 * count, VECTOR)).astype("f"),
        random.random((count, 3)) < 0.8,
        np.empty((count, WIDTH), np.float32),
        np.empty((count, 8 * HIDDEN), np.int16),
    ]


def predict_arguments(kernel, network, lengths):
    embedded = embed_arguments(["a", "Ghent", "x" * 16, "東" * 17, "😀" * 5000])
    kernel.embed(network, *embedded)
    random, count = np.random.default_rng(0), sum(lengths)
    words = random.integers(0, [[5], [6], [2]], (3, count), np.int64)
    words = np.vstack([words, np.arange(count)])
    rows = [
        (first, n, 0, 2 * n)
        for first, n in zip(np.cumsum([0, *lengths]), lengths, strict=False)
    ]
    segments = np.array(rows, np.int64).reshape(-1, 4)
    states = np.zeros((count, 2 * HIDDEN), np.int8)
    return [*embedded[-2:], words, segments, 0.05, 0.0, 2.0, True, True, states]


def run_all(kernel):
    """Gives the number of spans that were found."""
    size = 0
    for instruction_set in kernel.instruction_sets():
        for head in ("tagger", "proposer"):
            arrays = network_arrays(head)
            broken = {name: np.full_like(array, np.nan) for name, array in arrays.items()}
            for weights in (arrays, broken):
                network = kernel.load(weights, instruction_set)
                kernel.embed(network, *embed_arguments([]))
                long = 50_000 if head == "tagger" else 600
                for lengths in ([], [1], [long], [*range(1, 40)], [1] * 5000):
                    arguments = predict_arguments(kernel, network, lengths)
                    size += sum(map(len, kernel.predict(network, *arguments)))
    return size // 24


if __name__ == "__main__":
    sys.path[:0] = sys.argv[1:] or [
        str(Path(find_spec("spacy_mdrnn").origin).parent / "engine")
    ]
    print(run_all(__import__("_kernel")))
