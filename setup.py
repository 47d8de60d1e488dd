"""Builds the engine's kernel. All else about the package is in setup.cfg."""

import sys
from glob import glob

from setuptools import Extension, setup

KERNEL = "spacy_mdrnn/engine/kernel"
# These let gcc and clang vectorise plain loops. None of them names a processor: the kernel
# chooses its instructions at run time.
FLAGS = [
    *("-O3", "-fopenmp-simd", "-fno-math-errno", "-fno-trapping-math"),
    *("-fno-strict-aliasing", "-fvisibility=hidden"),
]

setup(
    ext_modules=[
        Extension(
            "spacy_mdrnn.engine._kernel",
            sources=sorted(glob(f"{KERNEL}/*.c")),
            depends=sorted(glob(f"{KERNEL}/*.h")),
            extra_compile_args=[] if sys.platform == "win32" else FLAGS,
            optional=True,  # without a compiler, the package installs and torch predicts
        )
    ]
)
