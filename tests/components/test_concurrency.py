"""A result depends on its text alone."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
from helpers import FACTORIES, ROOT, assert_same, examples, fit, python

RECORDS = (ROOT / "assets/sample/dev.jsonl").read_text("utf-8").splitlines()
TEXTS = [part for line in RECORDS for part in json.loads(line)["text"].split("\n\n")]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """Both components at full size and with dropout, so that torch uses its threads."""
    nlp = spacy.blank("en")
    for factory in FACTORIES:
        nlp.add_pipe(factory)
    fit(nlp, examples(nlp), 40).to_disk(folder := tmp_path_factory.mktemp("both"))
    return folder


@pytest.mark.parametrize("key", ["mentions", "mg"])
def test_batch_size_and_threads_change_nothing(model, key):
    nlp = spacy.load(model)
    alone = [nlp(text) for text in TEXTS]
    assert sum(len(doc.spans[key]) for doc in alone) > 50
    assert_same(nlp.pipe(TEXTS, batch_size=7), alone, key)
    with ThreadPoolExecutor(4) as pool:
        assert_same(pool.map(nlp, TEXTS * 3), alone * 3, key)
    for _, pipe in nlp.pipeline:
        pipe.batch_tokens = 50
    assert_same(nlp.pipe(TEXTS), alone, key)


SCRIPT = """
import json, multiprocessing, os, signal, sys
import spacy, torch
from helpers import assert_same

def check(docs):
    for key in ("mentions", "mg"):
        assert_same(docs, expected, key)

if __name__ == "__main__":
    model, method, texts = sys.argv[1], sys.argv[2], json.load(sys.stdin)
    torch.set_num_threads(2)
    nlp = spacy.load(model)
    expected = list(nlp.pipe(texts))
    if method != "os.fork":
        multiprocessing.set_start_method(method)
        check(list(nlp.pipe(texts, n_process=2, batch_size=8)))
    elif child := os.fork():
        assert os.waitpid(child, 0)[1] == 0
    else:
        signal.alarm(100)
        check([nlp(text) for text in texts])
        check(list(nlp.pipe(texts)))
        os._exit(0)
    print(torch.get_num_threads())
"""


@pytest.mark.parametrize("method", ["fork", "spawn", "os.fork"])
def test_processes_change_nothing(model, method, tmp_path):
    if "fork" in method and not hasattr(os, "fork"):
        pytest.skip("this system cannot fork")
    (tmp_path / "script.py").write_text(SCRIPT)
    env = {**os.environ, "OMP_NUM_THREADS": "2", "PYTHONPATH": str(ROOT / "tests")}
    printed = python(
        tmp_path / "script.py", model, method, input=json.dumps(TEXTS), env=env
    )
    assert printed.strip() == "2"


AUDIT = """
import os, sys, types
import spacy

# spaCy imports every plugin that is installed, and Presidio's makes a folder.
plugin = types.SimpleNamespace(create_huggingface_token_pipe=None)
sys.modules["presidio_analyzer.nlp_engine.huggingface_token_pipe"] = plugin

events = []
def audit(event, arguments):
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if writes or event.startswith(("socket.", "os.mkdir", "subprocess.", "pickle.")):
        events.append((event, arguments))

sys.addaudithook(audit)
doc = spacy.load(sys.argv[1])("The mayor of Ghent met her.")
print(events, doc.spans["mg"][0]._.mention_score > 0)
"""


def test_loading_and_predicting_write_no_file_and_fetch_nothing(model, tmp_path):
    env = {**os.environ, "HOME": str(tmp_path), "TMPDIR": str(tmp_path)}
    assert python("-B", "-c", AUDIT, model, cwd=tmp_path, env=env).strip() == "[] True"
    assert not list(tmp_path.iterdir())


FORK_BESIDE_A_THREAD = """
import os, signal, sys, threading, spacy
nlp, stop = spacy.load(sys.argv[1]), threading.Event()

def serve():
    while not stop.is_set():
        nlp(" ".join(os.urandom(4).hex() for _ in range(300)))

threading.Thread(target=serve, daemon=True).start()
for _ in range(10):
    if not (child := os.fork()):
        signal.alarm(20)
        os._exit(len(nlp("The mayor of Ghent met her.").spans["mg"]))
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
os._exit(0)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_a_fork_while_another_thread_predicts(models):
    assert python("-c", FORK_BESIDE_A_THREAD, models["span_proposer"]).split() == ["3"] * 10
