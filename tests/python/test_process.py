"""Threads, signals, forks, and other libraries in the same process."""

import importlib.util
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import contactnet
import pytest
from contactnet import Scorer
from samples import Samples, run_python


def test_threads_share_a_scorer_and_evidence(files: Samples, scorer: Scorer) -> None:
    evidence = contactnet.Evidence(files.msa)
    jobs = [
        (msa, files.matrix**power)
        for power in (1, 2)
        for msa in (files.msa, files.rows[:50], evidence, evidence)
    ]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda job: scorer.score(*job)[0].expected_f1, jobs))
    assert together == [scorer.score(*job)[0].expected_f1 for job in jobs]
    assert together[0] == together[2] != together[1]


def test_a_call_that_waits_lets_other_threads_run(files: Samples) -> None:
    code = """
import os, pathlib, sys, threading, contactnet
os.mkfifo("pipe")
text = pathlib.Path(sys.argv[1]).read_text()
def feed():
    with open("pipe", "w") as pipe:  # Opens once the call has begun.
        pipe.write(text)
threading.Thread(target=feed).start()
print(contactnet.read_alignment("pipe").depth)
"""
    assert run_python(code, files.msa) == "300\n"


def test_ctrl_c_cancels() -> None:
    """The whole job would outlast run_python's patience many times over."""
    code = """
import os, signal, sys, threading, time, traceback, contactnet
evidence = contactnet.Evidence(contactnet.EXAMPLE / "ras.a2m")
rough = contactnet.read_map(contactnet.EXAMPLE / "ras.freecontact", evidence).top(20)
scorer = contactnet.Scorer(threads=1)
def press():
    # This thread runs during the call only if that has released the GIL.
    def line():
        return traceback.extract_stack(sys._current_frames()[threading.main_thread().ident])[-1].line
    while "_core.score(" not in line():
        time.sleep(0.05)
    os.kill(os.getpid(), signal.SIGINT)
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=press).start()
try:
    scorer.score(evidence, [rough] * 30_000)
except KeyboardInterrupt:
    print(len(scorer.score(evidence, rough)))
"""
    assert run_python(code) == "1\n"


def test_a_forked_child_computes(files: Samples) -> None:
    code = """
import multiprocessing, sys, contactnet
refiner = contactnet.Refiner(threads=2)
here = refiner.refine(sys.argv[1])
with multiprocessing.get_context("fork").Pool(1) as pool:
    there = pool.apply(refiner.refine, sys.argv[1:])
print((here.probabilities == there.probabilities).all())
"""
    assert (
        run_python("import warnings; warnings.simplefilter('ignore')" + code, files.msa) == "True\n"
    )


OURS = """
import contactnet
print(contactnet.score(sys.argv[1], contactnet.couplings(sys.argv[1], "mfdca"))[0].expected_f1)
try:
    contactnet.Scorer(sys.argv[1])
except ValueError:
    pass
"""

NEIGHBOURS = {
    "scipy h5py": """
import h5py, numpy, scipy.linalg, scipy.spatial
with h5py.File("x.h5", "w") as file:
    file["x"] = scipy.linalg.inv(numpy.eye(300) @ numpy.eye(300))
    assert scipy.spatial.KDTree(file["x"]).n == 300
""",
    "torch": """
import torch
assert torch.nn.functional.conv2d(torch.ones(1, 8, 99, 99), torch.ones(8, 8, 3, 3)).min() == 72
""",
}


@pytest.mark.parametrize("packages", NEIGHBOURS)
@pytest.mark.parametrize("ours_first", [True, False])
def test_imports_beside_others(
    files: Samples, scorer: Scorer, packages: str, ours_first: bool
) -> None:
    if not all(map(importlib.util.find_spec, packages.split())):
        pytest.skip(f"needs {packages}")
    parts = [OURS, NEIGHBOURS[packages]] if ours_first else [NEIGHBOURS[packages], OURS]
    expected = scorer.score(files.msa, contactnet.couplings(files.msa, "mfdca"))[0].expected_f1
    assert run_python("import sys" + "".join(parts * 2), files.msa) == f"{expected}\n" * 2


def test_no_symbol_binds_to_a_neighbour(files: Samples) -> None:
    """With their libraries ahead of ours, as PyTorch puts its own. The loader logs each binding."""
    code = f"""
import os, sys
sys.setdlopenflags(os.RTLD_NOW | os.RTLD_GLOBAL)
{NEIGHBOURS["scipy h5py"]}
{OURS}
"""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LD_DEBUG", "bindings")
        patch.setenv("LD_DEBUG_OUTPUT", "log")
        run_python(code, files.msa)
    package = str(Path(contactnet.__file__).parent)
    log = "".join(file.read_text() for file in Path().glob("log.*"))
    bindings = re.findall(r"binding file (.+) \[0\] to (.+) \[0\]: normal symbol `(.+)'", log)
    outside = {
        (Path(to).name, symbol)
        for file, to, symbol in bindings
        if file.startswith(package) and not to.startswith(package)
    }
    system = re.compile(r"(lib(c|m|dl|rt|pthread|gcc_s)\.so|ld-linux|(lib)?python)")
    assert len(outside) > 100
    assert [one for one in outside if not system.match(one[0])] == []
