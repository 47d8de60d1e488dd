"""The kernel checks what it is given, and stays inside its memory."""

import os
import shutil
import subprocess
import sysconfig

import numpy as np
import pytest
from engine import kernel_inputs
from engine.kernel_inputs import embed_arguments, network_arrays, predict_arguments
from helpers import ROOT, python

from spacy_mdrnn.engine import _kernel

SOURCES = sorted((ROOT / "spacy_mdrnn/engine/kernel").glob("*.c"))
INCLUDE = f"-I{sysconfig.get_path('include')}"


@pytest.fixture(params=["tagger", "proposer"])
def arrays(request):
    return network_arrays(request.param)


def test_weights_that_do_not_fit_are_refused(arrays):
    for name, array in arrays.items():
        # The character filters and these tables may have any number of rows.
        wider = np.zeros((len(array), array.shape[1] + 1), "f")
        for wrong in (wider, array.astype("d"), array.ravel(), array[:0]):
            if (name, wrong.shape) != ("length_bias", wider.shape):
                with pytest.raises(ValueError):
                    _kernel.load(arrays | {name: wrong}, "portable")
    with pytest.raises(ValueError, match="widen.weight is missing"):
        _kernel.load({k: v for k, v in arrays.items() if k != "widen.weight"}, "portable")
    with pytest.raises(ValueError, match="cannot run 'sse9'"):
        _kernel.load(arrays, "sse9")


def test_inputs_that_do_not_fit_are_refused(arrays):
    network = _kernel.load(arrays, "portable")
    calls = {
        _kernel.embed: embed_arguments(["a", "b"]),
        _kernel.predict: predict_arguments(_kernel, network, [3, 2]),
    }
    for function, arguments in calls.items():
        function(network, *arguments)
        for place, array in enumerate(arguments):
            if not isinstance(array, np.ndarray):
                continue
            wrongs = [array[:-1].copy(), array[:, :-1].copy(), array.astype("d"), array.T]
            if array.shape[1] == 4:
                del wrongs[0]  # A word may be in no segment.
            if array.dtype == np.int64:
                wrongs += [array + 2**31, array - 100]
            for wrong in wrongs:
                with pytest.raises(ValueError):
                    function(network, *arguments[:place], wrong, *arguments[place + 1 :])
    with pytest.raises(ValueError, match="must be a string with a character"):
        _kernel.embed(network, *embed_arguments([""]))


@pytest.mark.parametrize("instruction_set", _kernel.instruction_sets())
def test_no_sum_overflows(instruction_set):
    """Equal weights and equal inputs give the largest sums that a product can have."""
    arrays = network_arrays("tagger")
    arrays["outer_norm.weight"][:], arrays["outer_norm.bias"][:] = 0, 1
    arrays["lstm.0.input.weight"][:], arrays["lstm.1.input.weight"][:] = 1, -1
    arguments = embed_arguments(["a"])
    _kernel.embed(_kernel.load(arrays, instruction_set), *arguments)
    gates = arguments[-1].reshape(2, -1) / 512
    expected = np.broadcast_to([[kernel_inputs.WIDTH], [-kernel_inputs.WIDTH]], gates.shape)
    np.testing.assert_allclose(gates, expected, rtol=0.02)


@pytest.mark.skipif(not shutil.which("gcc"), reason="needs gcc")
def test_under_address_sanitizer(tmp_path):
    checks = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    flags = ["-shared", "-fPIC", "-O1", "-fno-strict-aliasing", INCLUDE, *checks]
    subprocess.run(["gcc", *flags, *SOURCES, "-o", tmp_path / "_kernel.so"], check=True)
    runtime = subprocess.check_output(["gcc", "-print-file-name=libasan.so"], text=True)
    environment = os.environ | {
        "LD_PRELOAD": runtime.strip(),
        "ASAN_OPTIONS": "detect_leaks=0",  # Python keeps memory when it ends
        "PYTHONMALLOC": "malloc",
    }
    assert int(python(kernel_inputs.__file__, tmp_path, env=environment)) > 10_000
