"""The kernel for other processors and systems. docs/development.md lists the tools."""

import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
from helpers import ROOT

from spacy_mdrnn.engine import _kernel

pytestmark = pytest.mark.slow

KERNEL = ROOT / "spacy_mdrnn/engine/kernel"
CHECK = Path(__file__).with_name("same_arithmetic.c")
# A fused multiplication would now and then round an input to the next integer.
FLAGS = [
    "-ffp-contract=off",
    "-O3",
    "-fopenmp-simd",
    "-fno-strict-aliasing",
    "-Wall",
    "-Werror",
]
# What Python's headers need to know of Windows, in place of this system's pyconfig.h.
WINDOWS = """
#include <stdlib.h>
#define MS_WINDOWS
#define NT_THREADS
#define HAVE_DECLSPEC_DLL
#define HAVE_PY_SSIZE_T
typedef long long Py_ssize_t;
#define SIZEOF_INT 4
#define SIZEOF_LONG 4
#define SIZEOF_LONG_LONG 8
#define SIZEOF_SIZE_T 8
#define SIZEOF_VOID_P 8
#define SIZEOF_WCHAR_T 2
"""


def run(program, *arguments):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    return subprocess.check_output([program, *arguments], text=True).split()


def build_check(compiler, folder, kernel=KERNEL):
    sources = [c for c in kernel.glob("*.c") if c.stem not in ("module", "loading")]
    output = folder / "check.exe"
    run(*compiler, *FLAGS, "-static", f"-I{kernel}", CHECK, *sources, "-lm", "-o", output)
    return output


@pytest.mark.parametrize(
    "compiler", [["aarch64-linux-gnu-gcc"], ["clang", "--target=aarch64-linux-gnu"]]
)
def test_arm_gives_the_portable_results(compiler, tmp_path):
    if not shutil.which("aarch64-linux-gnu-ld"):
        pytest.skip("needs gcc for ARM")
    check = build_check(compiler, tmp_path)
    assert run("qemu-aarch64", "-cpu", "neoverse-n1", check) == ["arm-dotprod", "portable"]
    assert run("qemu-aarch64", "-cpu", "cortex-a53", check) == ["portable"]


@pytest.mark.skipif("avx2" not in _kernel.instruction_sets(), reason="needs x86")
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_x86_gives_the_portable_results(compiler, tmp_path):
    check = build_check([compiler], tmp_path)
    assert run(check) == _kernel.instruction_sets()
    assert run("qemu-x86_64", "-cpu", "Haswell", check) == ["avx2", "portable"]
    assert run("qemu-x86_64", "-cpu", "Nehalem", check) == ["portable"]


@pytest.mark.skipif("avx512-vnni" not in _kernel.instruction_sets(), reason="needs AVX-512")
def test_avx_vnni_in_the_encoding_of_avx512(tmp_path):
    """QEMU has no AVX-VNNI. AVX-512 has the same instructions, under other codes."""
    kernel = Path(shutil.copytree(KERNEL, tmp_path / "kernel"))
    changes = {
        "arithmetic_avx_vnni.c": {"_avx_epi32": "_epi32", "avxvnni": "avx512vl,avx512vnni"},
        "processor.c": {"ask(7, 0, EAX) >= 1 && has_bits(ask(7, 1, EAX), 1u << 4)": "1"},
    }
    for name, replacements in changes.items():
        for old, new in replacements.items():
            (kernel / name).write_text((kernel / name).read_text().replace(old, new))
    assert "avx-vnni" in run(build_check(["gcc"], tmp_path, kernel))


def test_it_compiles_for_windows(tmp_path):
    headers = Path(shutil.copytree(sysconfig.get_path("include"), tmp_path / "include"))
    (headers / "pyconfig.h").write_text(WINDOWS)
    compiler = "x86_64-w64-mingw32-gcc"
    for name in ("module.c", "loading.c"):
        run(
            compiler, *FLAGS, f"-I{headers}", "-c", KERNEL / name, "-o", tmp_path / "part.o"
        )
    assert build_check([compiler], tmp_path).read_bytes().startswith(b"MZ")


def test_no_macro_redefines_a_word_of_microsofts_headers():
    """They use `__declspec(restrict)`, and only Microsoft's own compiler has them."""
    macros = run("gcc", "-D_MSC_VER=1940", "-E", "-dM", KERNEL / "arithmetic.h")
    assert "INLINE" in macros and "restrict" not in macros


def test_the_workflows_are_valid():
    assert run("actionlint", *ROOT.glob(".github/workflows/*.yml")) == []
