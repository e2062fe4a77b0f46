"""Copies the library, the programs and what they need into the package, out of others' way.

Usage: bundle.py BUILD ENVIRONMENT PACKAGE NM STRIP

A process loads one library of each name, and binds a symbol to the first that it finds. NumPy and
PyTorch bring an older libstdc++, and their own OpenMP, BLAS and HDF5, some of them ahead of every
other library. So each library that we bring, and each of its symbols, gets a name of ours.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PROGRAMS = ["contactnet", "contactnet-fetch", "infer"]
# The environment links this name to LLVM's OpenMP, which ends a process that has a second copy of
# it, or of Intel's. GNU's has the same interface, and no such rule.
SUBSTITUTES = {"libgomp.so.1": "libgomp.so.1.0.0"}
# glibc unwinds with the system's copy, so we must too. Ours only adds what an old one lacks.
UNWINDER = "libgcc_s.so.1"
# The linker defines these in any library.
MARKERS = {"_init", "_fini", "_end", "_edata", "__bss_start"}


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def private_name(library: str) -> str:
    return library.replace("lib", "libcontactnet-", 1)


class Bundle:
    def __init__(self, environment: Path, package: Path, nm: Path, strip: Path) -> None:
        self.environment = environment
        self.nm = nm
        self.strip = strip
        self.folder = package / "lib"
        # What each file needs from the environment.
        self.needs: dict[Path, list[str]] = {}
        self.symbols: set[str] = set()

    def add(self, source: Path, target: Path) -> None:
        """Copies a file, and whatever it needs from the environment."""
        target.parent.mkdir(exist_ok=True)
        if source != target:
            shutil.copy(source, target)
        output_of(self.strip, "--strip-unneeded", target)
        needed = output_of("patchelf", "--print-needed", target).split()
        self.needs[target] = [name for name in needed if (self.environment / "lib" / name).exists()]
        for name in self.needs[target]:
            copy = self.folder / private_name(name)
            if copy not in self.needs:
                self.add(self.environment / "lib" / SUBSTITUTES.get(name, name), copy)
                if name != UNWINDER:
                    self.symbols |= self.symbols_of(copy)

    def symbols_of(self, library: Path) -> set[str]:
        table = output_of(self.nm, "--dynamic", "--defined-only", library)
        rows = (line.split() for line in table.splitlines())
        # Kind A names a version.
        return {name.split("@")[0] for _, kind, name in rows if kind != "A"} - MARKERS

    def rename(self, file: Path, symbol_table: Path) -> None:
        search = ["$ORIGIN/" + os.path.relpath(self.folder, file.parent)]
        if file.name == "libcontactnet_cuda.so":
            # NVIDIA's libraries stay where they are.
            folders = map(
                Path, filter(None, output_of("patchelf", "--print-rpath", file).strip().split(":"))
            )
            search += [str(folder) for folder in folders if any(folder.glob("libcu[bds]*.so*"))]
        edits = [
            word
            for name in self.needs[file]
            for word in ("--replace-needed", name, private_name(name))
        ]
        if file.name.startswith(private_name("lib")):
            edits += ["--set-soname", file.name]
        output_of("patchelf", *edits, "--force-rpath", "--set-rpath", ":".join(search), file)
        if UNWINDER in self.needs[file]:
            output_of("patchelf", "--add-needed", UNWINDER, file)
        output_of("patchelf", "--rename-dynamic-symbols", symbol_table, file)

    def rename_all(self) -> None:
        with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(4) as pool:
            table = Path(scratch, "symbols")
            table.write_text("".join(f"{name} contactnet_{name}\n" for name in self.symbols))
            list(pool.map(lambda file: self.rename(file, table), self.needs))


def main(build: Path, environment: Path, package: Path, *tools: Path) -> None:
    bundle = Bundle(environment, package, *tools)
    library = build / "lib/libcontactnet.so"
    bundle.add(library, bundle.folder / output_of("patchelf", "--print-soname", library).strip())
    for module in build.glob("lib/libcontactnet_cuda.so"):
        bundle.add(module, bundle.folder / module.name)
    for program in PROGRAMS:
        bundle.add(build / "bin" / program, package / "bin" / program)
    for module in package.glob("_core.*so"):
        bundle.add(module, module)
    bundle.rename_all()


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
