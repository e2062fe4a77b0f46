"""Small inputs, and ways to run the commands and other Pythons."""

import json
import math
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

import contactnet
import numpy as np

NAMES = "UNKALACYSASPGLUPHEGLYHISILELYSLEUMETASNPROGLNARGSERTHRVALTRPTYR"


def hairpin(sequence: str, turn: int, first_number: int = 1) -> str:
    """PDB text of two strands, 5 angstroms apart. A colon starts chain B."""
    lines: list[str] = []
    position = 0
    for chain, letters in zip("AB", sequence.split(":"), strict=False):
        for number, letter in enumerate(letters, first_number):
            name = NAMES[3 * contactnet.STATE_LETTERS.index(letter) :][:3]
            x, y = 3.8 * min(position, 2 * turn - 1 - position), 5.0 * (position >= turn)
            for atom in ("CA", "CB"):
                lines.append(
                    f"ATOM  {len(lines) + 1:5}  {atom:<3} {name} {chain}{number:4}    "
                    f"{x:8.3f}{y:8.3f}{0:8.3f}  1.00 80.00           C\n"
                )
            position += 1
    return "".join(lines)


class Samples:
    """The first 60 columns of 300 rows of the example, and things along them."""

    def __init__(self, folder: Path) -> None:
        def write(name: str, text: str) -> Path:
            (folder / name).write_text(text)
            return folder / name

        lines = (contactnet.EXAMPLE / "ras.a2m").read_text().split()
        self.rows = [line[:60].upper() for line in lines if line[0] != ">"][:300]
        self.sequence = self.rows[0]
        self.pair = f"{self.sequence[:35]}:{self.sequence[35:]}"
        fasta = "".join(f">s{k}\n{row}\n" for k, row in enumerate(self.rows))
        self.msa = write("x.a3m", fasta)
        self.paired_msa = write("pair.a3m", "#35,25\t1,1\n" + fasta)
        self.native = write("native.pdb", hairpin(self.sequence, 30))
        self.model = write("model.pdb", hairpin(self.sequence, 24, first_number=101))
        self.paired_native = write("pair.pdb", hairpin(self.pair, 35))
        noise = np.random.default_rng(1).random((60, 60), dtype=np.float32)
        self.matrix = (noise + noise.T) / 2
        self.map = folder / "noise.npy"
        np.save(self.map, self.matrix)


class Commands:
    """Runs a command line, in which {0} and the like stand for further arguments."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def __call__(
        self, line: str, *values: object, code: int = 0
    ) -> subprocess.CompletedProcess[str]:
        program, *words = (word.format(*values) for word in shlex.split(line))
        done = subprocess.run(
            [self.folder / program, *words], capture_output=True, text=True, check=False
        )
        assert done.returncode == code, done.stderr
        return done

    def json(self, line: str, *values: object) -> Any:
        return json.loads(self(line + " --json", *values).stdout)


def run_python(code: str, *arguments: object) -> str:
    """In a process of its own, which must neither fail, hang nor complain. Returns its output."""
    command = [sys.executable, "-c", code, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def write_tiny_esm(folder: Path) -> None:
    """An ESM-2 with random weights, as the hub holds one."""
    layers, heads, width, hidden = 2, 3, 18, 37
    tokens = ["<cls>", "<pad>", "<eos>", "<unk>", *"LAGVSERTIDPKQNFYMHWCXBUZO"]
    shapes: dict[str, tuple[int, ...]] = {
        "encoder.emb_layer_norm_after": (width,),
        "contact_head.regression": (1, layers * heads),
    }
    for prefix in (f"encoder.layer.{layer}." for layer in range(layers)):
        for part in ("self.query", "self.key", "self.value", "output.dense"):
            shapes[f"{prefix}attention.{part}"] = (width, width)
        shapes[prefix + "intermediate.dense"] = (hidden, width)
        shapes[prefix + "output.dense"] = (width, hidden)
        shapes[prefix + "attention.LayerNorm"] = shapes[prefix + "LayerNorm"] = (width,)
    tensors: dict[str, tuple[int, ...]] = {
        "esm.embeddings.word_embeddings.weight": (len(tokens), width)
    }
    for name, shape in shapes.items():
        tensors |= {f"esm.{name}.weight": shape, f"esm.{name}.bias": shape[:1]}

    random = np.random.default_rng(1)
    header, body = {}, b""
    for name, shape in tensors.items():
        values = (random.normal(size=shape) / math.sqrt(shape[-1]) * 2).astype("<f4").tobytes()
        header[name] = {
            "dtype": "F32",
            "shape": shape,
            "data_offsets": [len(body), len(body + values)],
        }
        body += values
    head = json.dumps(header).encode()
    head += b" " * (-len(head) % 8)
    config = {
        "model_type": "esm",
        "position_embedding_type": "rotary",
        "num_hidden_layers": layers,
        "num_attention_heads": heads,
        "hidden_size": width,
        "intermediate_size": hidden,
        "vocab_size": len(tokens),
        "layer_norm_eps": 1e-5,
        "token_dropout": True,
    }
    folder.mkdir()
    (folder / "model.safetensors").write_bytes(len(head).to_bytes(8, "little") + head + body)
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "vocab.txt").write_text("\n".join(tokens))
