"""The programs and the example that come with the package."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

from ._messages import InputError, warn

PROGRAMS = Path(__file__).parent / "bin"

#: The folder of the example: the alignment ras.a2m and the map ras.freecontact.
EXAMPLE = Path(__file__).parent / "share/contactnet/example"


def fetch(name: str = "esm2", *, quiet: bool = False) -> Path:
    """Downloads a language model as `contactnet fetch` does, and returns its folder.

    `name` is "esm2" (2.6 GB) or a name on the Hugging Face hub. Progress goes to sys.stderr unless
    `quiet`. Nothing else in the package uses the network.
    """
    command = [str(PROGRAMS / "contactnet-fetch"), *(["--quiet"] if quiet else []), "--", name]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe) as process:
        assert process.stdout is not None and process.stderr is not None
        cause = "contactnet-fetch failed"
        try:
            for line in (raw.decode(errors="replace").rstrip() for raw in process.stderr):
                if failure := re.match(r"contactnet: error: (.*)", line):
                    cause = failure[1]
                elif line.startswith("warning: "):
                    warn(line.removeprefix("warning: "))
                else:
                    print(line, file=sys.stderr)
        except BaseException:
            process.terminate()
            raise
        folder = os.fsdecode(process.stdout.read().rstrip(b"\n"))
    if process.returncode != 0:
        raise InputError(cause) if process.returncode == 2 else RuntimeError(cause)
    return Path(folder)


def become(program: str) -> NoReturn:
    # Python ignores these, and a program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(PROGRAMS / program, [program, *sys.argv[1:]])


def contactnet() -> NoReturn:
    become("contactnet")


def infer() -> NoReturn:
    become("infer")
