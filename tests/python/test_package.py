"""What the wheel holds, and its page of documentation."""

import ast
import inspect
import re
import subprocess
import sys
from pathlib import Path

import contactnet
from samples import Commands, Samples, hairpin, run_python

PACKAGE = Path(contactnet.__file__).parent


def test_the_documentation_runs() -> None:
    page = (Path(__file__).parents[2] / "docs/python.md").read_text()
    ras = contactnet.read_alignment(contactnet.EXAMPLE / "ras.a2m").sequence
    for name, turn in (("native", 80), ("model_1", 70), ("model_2", 78)):
        Path(f"{name}.pdb").write_text(hairpin(ras, turn))
    code = "".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    subprocess.run([sys.executable, "-c", code], check=True)
    assert Path("ras.svg").read_text().count("<svg") == 1
    assert contactnet.read_map("ras.rr").sequence == ras


def test_it_is_typed_and_documented() -> None:
    assert (PACKAGE / "py.typed").exists()
    stub = ast.parse((PACKAGE / "_core.pyi").read_text())
    assert "Scorer" in (node.name for node in stub.body if isinstance(node, ast.ClassDef))
    for thing in (getattr(contactnet, name) for name in contactnet.__all__ if not name.isupper()):
        assert thing.__doc__, thing
        for name, member in vars(thing).items():
            if not name.startswith("_"):
                assert inspect.getdoc(member), (thing, name)


def test_it_needs_nothing_outside_itself(files: Samples) -> None:
    code = "import sys, contactnet; contactnet.refine(sys.argv[1]); print(open('/proc/self/maps').read())"
    loaded = set(re.findall(r"/.*libcontactnet.*", run_python(code, files.msa)))
    assert loaded and all(Path(name).is_relative_to(PACKAGE.resolve()) for name in loaded)
    for file in [*PACKAGE.glob("_core*.so"), *PACKAGE.glob("bin/*"), *PACKAGE.glob("lib/*")]:
        found = subprocess.run(["ldd", file], capture_output=True, text=True, check=True).stdout
        assert "/.deps/" not in found
        assert not re.search(r"libcontactnet\S* => not found", found)


def test_it_holds_the_commands(run: Commands, files: Samples) -> None:
    installed = Commands(Path(sys.executable).parent)
    assert installed("contactnet --version").stdout == f"contactnet {contactnet.__version__}\n"
    assert installed("contactnet fetch").stdout == f"{contactnet.fetch()}\n"
    line = "infer score --msa {0} --contacts {1}"
    assert installed(line, files.msa, files.map).stdout == run(line, files.msa, files.map).stdout
    assert (PACKAGE / "lib/libcontactnet_cuda.so").exists() == (
        run.folder / "../lib/libcontactnet_cuda.so"
    ).exists()
