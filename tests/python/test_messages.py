"""Errors, warnings, and how results look."""

import logging
import os
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import contactnet
import numpy as np
import pytest
from contactnet import ContactMap, Refiner, Scorer
from samples import Commands, Samples


@pytest.mark.parametrize(
    ("line", "call"),
    [
        ("infer refine --msa absent.a3m -o x.rr", lambda msa: contactnet.refine("absent.a3m")),
        ("infer refine --msa ragged.aln -o x.rr", lambda msa: contactnet.refine("ragged.aln")),
        ("infer refine --sequence MK1V -o x.rr", lambda msa: contactnet.refine(sequence="MK1V")),
        ("infer refine --msa {0} -o x.xyz", lambda msa: contactnet.refine(msa).write("x.xyz")),
        ("infer refine --msa {0} -o no/x.rr", lambda msa: contactnet.refine(msa).write("no/x.rr")),
        (
            "infer refine --msa {0} -o x.rr --device tpu",
            lambda msa: contactnet.refine(msa, device="tpu"),
        ),
        (
            "infer refine --msa {0} -o x.rr --language-model a/b",
            lambda msa: contactnet.refine(msa, language_model="a/b"),
        ),
        (
            "infer refine --msa {0} -o x.rr -m ragged.aln",
            lambda msa: contactnet.refine(msa, model="ragged.aln"),
        ),
        ("infer score --msa {0} -r small.npy", lambda msa: contactnet.score(msa, "small.npy")),
        ("infer score --msa {0} -r near.rr", lambda msa: contactnet.score(msa, "near.rr")),
        ("infer score -r small.npy", lambda msa: contactnet.score(contacts="small.npy")),
        (
            "contactnet evaluate --contacts small.npy --native {0}",
            lambda msa: contactnet.evaluate("small.npy", msa),
        ),
        ("contactnet fetch nobody/model", lambda msa: contactnet.fetch("nobody/model")),
    ],
)
def test_bad_input_has_the_commands_message(
    run: Commands, files: Samples, line: str, call: Callable[[Path], object]
) -> None:
    Path("ragged.aln").write_text("MKVLAGHW\nMKV\n")
    Path("near.rr").write_text("1 3 0 8 0.5\n2 4 0 8 0.4\n")
    np.save("small.npy", files.matrix[:20, :20])
    with pytest.raises(ValueError) as caught:
        call(files.msa)
    assert run(line, files.msa, code=2).stderr.endswith(f": error: {caught.value}\n")


ODD_VALUES = [
    3,
    2.5,
    object(),
    {1, 2},
    "",
    "\n",
    b"\xff\0",
    "a\0b",
    [],
    [[]],
    [None],
    [[1, 2], [3]],
    np.zeros(0),
    np.zeros((0, 0)),
    np.ones((1, 1)),
    np.ones(60),
    np.ones((60, 59)),
    np.ones((59, 59)),
    np.ones((60, 60, 2)),
    np.ones((2,) * 7),
    np.full((60, 60), np.nan),
    np.full((60, 60), np.inf),
    np.full((60, 60), 1j),
    np.full((60, 60), "1"),
    np.full((60, 60), None),
    np.full((60, 60), 99).astype("m8[s]"),
    np.zeros(60, "i4,f4"),
]


def test_wrong_shapes_and_types_raise(files: Samples, refiner: Refiner, scorer: Scorer) -> None:
    evidence = contactnet.Evidence(files.msa)
    calls: dict[str, Callable[[Any], object]] = {
        "sequence": lambda value: refiner.refine(sequence=value),
        "rough map": lambda value: refiner.refine(evidence, value),
        "pssm": lambda value: refiner.refine(evidence, pssm=value),
        "map": lambda value: scorer.score(evidence, [value]),
        "map alone": lambda value: scorer.score(contacts=value),
        "native": lambda value: contactnet.evaluate(files.matrix, value, evidence),
        "precision": lambda value: scorer.score(contacts=files.map, precision=value),
        "region": lambda value: scorer.score(evidence, files.map, region=value),
        "pairs": lambda value: ContactMap.from_pairs(value, length=60),
        "profile": lambda value: contactnet.write_profile("x.pssm", "pssm", value, evidence),
        "alignment": contactnet.read_alignment,
    }
    accepted = []
    for name, call in calls.items():
        for value in ODD_VALUES:
            try:
                call(value)
                accepted.append((name, value))
            except (TypeError, ValueError):
                pass
    assert accepted == []


@pytest.mark.parametrize(
    ("keywords", "error", "message"),
    [
        ({"top": 0}, ValueError, "a list's size"),
        ({"top": "most"}, ValueError, "a list's size"),
        ({"min_separation": 0}, ValueError, "min_separation must be from 1"),
        ({"region": "50-70"}, ValueError, "50-70"),
        ({"threads": -1}, ValueError, "threads must be from 1"),
        ({"values": "big"}, ValueError, "distances, ranks, scores"),
        ({"first_number": 2**40}, ValueError, "first_number"),
        ({"sequence": "MKV"}, ValueError, "not both"),
        ({"toop": 5}, TypeError, "toop"),
    ],
)
def test_bad_options(
    files: Samples, keywords: dict[str, Any], error: type[Exception], message: str
) -> None:
    with pytest.raises(error, match=message):
        contactnet.score(files.msa, files.map, **keywords)


@pytest.mark.parametrize(
    "pairs", [[[0, 60]], [[-1, 9]], [[4, 4]], [[0, 9], [9, 0]], [[0, 2**32 + 9]], [[0.5, 9]]]
)
def test_bad_pairs(pairs: Any) -> None:
    with pytest.raises(ValueError, match="pair"):
        ContactMap.from_pairs(pairs, length=60)


def test_things_of_another_length(files: Samples) -> None:
    native = contactnet.read_native(files.native, files.msa)
    short = contactnet.read_map(files.matrix[:30, :30])
    with pytest.raises(ValueError, match="30 positions"):
        contactnet.evaluate(short, native)
    with pytest.raises(ValueError, match="another sequence"):
        short.plot(rough=files.matrix)
    with pytest.raises(ValueError, match="too large"):
        contactnet.read_map(np.broadcast_to(0.5, (10**6, 10**6)))


def test_a_name_need_not_be_utf8(files: Samples, scorer: Scorer) -> None:
    name = os.fsdecode(b"\xff.npy")
    with pytest.raises(ValueError, match=r"\.npy"):
        contactnet.read_map(name)
    Path(name).write_bytes(files.map.read_bytes())
    assert ".npy" in scorer.score(files.msa, name)._repr_html_()


def test_warnings_are_pythons(
    run: Commands, files: Samples, refiner: Refiner, capfd: pytest.CaptureFixture[str]
) -> None:
    Path("thin.aln").write_text("\n".join(files.rows[:3]))
    with pytest.warns(contactnet.ContactnetWarning) as caught:
        caution = refiner.refine("thin.aln").run.caution
    [warning] = caught
    assert warning.filename == __file__ and caution and caution in str(warning.message)
    printed = run("infer refine --msa thin.aln -o x.rr --quiet").stderr
    assert printed == f"warning: {warning.message}\n"
    assert capfd.readouterr() == ("", "")
    with warnings.catch_warnings(action="error"), pytest.raises(contactnet.ContactnetWarning):
        refiner.refine("thin.aln")


def test_notes_are_logged(
    files: Samples, refiner: Refiner, caplog: pytest.LogCaptureFixture
) -> None:
    with caplog.at_level(logging.INFO, "contactnet"):
        refiner.refine(files.sequence)
    assert "were not trained with" in caplog.text


def test_results_print_and_draw(files: Samples, refiner: Refiner, scorer: Scorer) -> None:
    refined = refiner.refine(files.msa)
    scores = scorer.score(files.msa, {"<b>": refined})
    for result, words in (
        (refined, "x.a3m: 60 residues, depth 300"),
        (refined.top(10), "60 residues, 10 pairs"),
        (scores, "rank    F1  precision"),
        (scores[0], "rank 1, expected F1"),
        (contactnet.evaluate(refined, files.native), "true contacts"),
    ):
        assert words in repr(result)
        assert ElementTree.fromstring(result._repr_svg_()).tag.endswith("svg")
        assert "<img" in result._repr_html_() and "<b>" not in result._repr_html_()
