import os
from collections.abc import Iterator
from pathlib import Path

import contactnet
import pytest
from samples import Commands, Samples, write_tiny_esm
from tiny_hub import serving


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--programs",
        type=Path,
        default=Path(__file__).parents[2] / "build/bin",
        help="the commands to compare with",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("filterwarnings", "ignore::contactnet.ContactnetWarning")


@pytest.fixture(scope="session", autouse=True)
def tiny_esm(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Path]:
    """A tiny language model, which a hub of our own serves, and which is fetched as esm2."""
    folder = tmp_path_factory.mktemp("language")
    write_tiny_esm(folder / "model")
    with serving(folder / "model") as address, pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.lower().endswith("_proxy") or name.endswith("HUB_CACHE"):
                patch.delenv(name)
        patch.setenv("HF_ENDPOINT", address)
        patch.setenv("HF_HOME", str(folder / "home"))
        patch.setenv("CONTACTNET_CACHE", str(folder / "packed"))
        yield contactnet.fetch(quiet=True)


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def run(pytestconfig: pytest.Config) -> Commands:
    return Commands(pytestconfig.invocation_params.dir / pytestconfig.getoption("--programs"))


@pytest.fixture(scope="session")
def files(tmp_path_factory: pytest.TempPathFactory) -> Samples:
    return Samples(tmp_path_factory.mktemp("samples"))


@pytest.fixture(scope="session")
def scorer() -> contactnet.Scorer:
    return contactnet.Scorer()


@pytest.fixture(scope="session")
def refiner() -> contactnet.Refiner:
    return contactnet.Refiner()
