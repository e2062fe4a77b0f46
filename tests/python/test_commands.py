"""Python's results are the commands'."""

from pathlib import Path
from typing import Any

import contactnet
import numpy as np
import pytest
from contactnet import Refiner, Scorer
from numpy.testing import assert_array_equal
from samples import Commands, Samples


def untimed(report: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in report.items() if key != "seconds"}


def assert_same_files(ours: str, theirs: str) -> None:
    assert Path(ours).read_bytes() == Path(theirs).read_bytes()


def test_the_example(run: Commands) -> None:
    msa, rough = contactnet.EXAMPLE / "ras.a2m", contactnet.EXAMPLE / "ras.freecontact"
    run("infer refine --msa {0} -o x.npy", msa)
    probabilities = contactnet.refine(msa).probabilities
    assert_array_equal(probabilities, np.load("x.npy"), strict=True)
    expected = run.json("infer score --msa {0} --contacts x.npy {1}", msa, rough)["maps"]
    scores = contactnet.score(str(msa), [probabilities, str(rough)])
    assert [one.expected_precision for one in scores] == [
        one["expected_precision"] for one in expected
    ]


def test_refining(run: Commands, files: Samples, refiner: Refiner) -> None:
    report = run.json(
        "infer refine --msa {0} --contacts {1} --native {2} --top L/2 --format casp --target T1 --author A1 "
        "-o x.rr --distances x.npz --plot x.svg",
        files.msa,
        files.map,
        files.native,
    )
    refined = refiner.refine(files.msa, files.map, distances=True)
    refined.write("y.rr", top="L/2", format="casp", target="T1", author="A1")
    refined.write_distances("y.npz")
    refined.plot(files.native, top="L/2").write("y.svg")
    for ending in ("rr", "npz", "svg"):
        assert_same_files(f"y.{ending}", f"x.{ending}")
    assert_array_equal(refined.distances, np.load("x.npz")["dist"])
    assert (refined.run.depth, refined.run.neff) == (report["depth"], report["neff"])


def test_refining_with_own_profiles(run: Commands, files: Samples, refiner: Refiner) -> None:
    contactnet.write_profile("x.ss3", "ss", np.tile([1, 0, 0], (60, 1)), files.msa)
    run("infer refine --msa {0} --ss x.ss3 -o x.npy", files.msa)
    for profile in ("x.ss3", contactnet.read_profile("x.ss3", "ss")):
        assert_array_equal(refiner.refine(files.msa, ss=profile).probabilities, np.load("x.npy"))
    assert not np.array_equal(refiner.refine(files.msa).probabilities, np.load("x.npy"))


@pytest.mark.parametrize(
    ("flags", "keywords"),
    [
        ("", {}),
        (
            "--top 20 --min-separation 12 --region 5-58",
            {"top": 20, "min_separation": 12, "region": "5-58"},
        ),
    ],
)
def test_scoring(
    run: Commands, files: Samples, scorer: Scorer, flags: str, keywords: dict[str, Any]
) -> None:
    line = "infer score --msa {0} --contacts {1} {2} --native {3} " + flags
    paths = (files.msa, files.map, files.model, files.native)
    scores = scorer.score(files.msa, [files.map, files.model], native=files.native, **keywords)
    report = run.json(line + " -o x.tsv --plot x.svg", *paths)
    assert untimed(scores.to_dict()) == untimed(report)
    assert f"{scores}\n" == run(line, *paths).stdout
    scores.write_pairs("y.tsv")
    scores.plot().write("y.svg")
    assert_same_files("y.tsv", "x.tsv")
    assert_same_files("y.svg", "x.svg")

    for one, expected in zip(scores, report["maps"], strict=True):
        for key in (
            "rank",
            "score",
            "expected_precision",
            "expected_recall",
            "expected_f1",
            "true_precision",
            "true_recall",
            "true_f1",
        ):
            assert getattr(one, key) == expected[key]
        for key, pairs, values in (
            ("contacts", one.pairs, one.confidence),
            ("missed", one.missed, one.missed_confidence),
        ):
            assert (pairs + 1).tolist() == [row[:2] for row in expected[key]]
            assert_array_equal(values, np.array([row[2] for row in expected[key]], np.float32))
        for key, figures in (("residues", one.residue_f1), ("true_residues", one.true_residue_f1)):
            assert figures is not None
            known = {i + 1: f1 for i, f1 in enumerate(figures) if not np.isnan(f1)}
            assert known == pytest.approx(dict(expected[key]), abs=1e-6)
    assert scores.best.rank == 1

    run("infer score --msa {0} --contacts {1} --plot x.svg " + flags, *paths)
    assert scorer.score(files.msa, files.map, **keywords).plot().svg == Path("x.svg").read_text()
    assert [one.name for one in scores.too_close_to_call] == report["too_close_to_call"]


def test_scoring_models_alone(run: Commands, files: Samples, scorer: Scorer) -> None:
    report = run.json(
        "infer score --contacts {0} {1} -o x.cif --plot x.svg", files.model, files.native
    )
    scores = scorer.score(contacts=[files.model, files.native])
    assert untimed(scores.to_dict()) == untimed(report)
    scores.best.write_model("y.cif")
    scores.plot().write("y.svg")
    assert_same_files("y.cif", "x.cif")
    assert_same_files("y.svg", "x.svg")
    # The model's file numbers its residues from 101.
    segments = [
        {"first": str(first + 101), "last": str(last + 101), "expected_f1": f1}
        for first, last, f1 in scores[0].suspect_segments
    ]
    assert segments == report["maps"][0]["suspect_segments"] != []
    in_memory = scorer.score(contacts=[files.model.read_text(), files.native.read_bytes()])
    assert [one.expected_f1 for one in in_memory] == [one.expected_f1 for one in scores]


def test_the_query_in_a_map(files: Samples, scorer: Scorer) -> None:
    expected = scorer.score(contacts=files.paired_native)
    assert expected.chains == (35, 25)
    with files.paired_native.open() as file:
        for first in (file, files.paired_native, expected[0].candidates):
            scores = scorer.score(contacts=[first, files.matrix])
            assert (scores.chains, scores.sequence) == (expected.chains, expected.sequence)


def test_scoring_from_a_precision_matrix(run: Commands, files: Samples) -> None:
    model = Path(__file__).parents[1] / "models/fixtures/model_v1.h5"
    matrix = contactnet.precision_matrix(files.msa)
    np.save("p.npy", matrix)
    report = run.json("infer score -p p.npy -r {0} -m {1}", files.map, model)
    for precision in ("p.npy", matrix):
        scores = contactnet.score(contacts=files.map, precision=precision, model=model)
        assert untimed(scores.to_dict()) == untimed(report)
    with pytest.raises(ValueError, match="441 x L x L"):
        contactnet.score(contacts=files.map, precision=matrix[0], model=model)


@pytest.mark.parametrize("chains", [1, 2])
def test_a_sequence(
    run: Commands, files: Samples, refiner: Refiner, scorer: Scorer, chains: int
) -> None:
    sequence = files.sequence if chains == 1 else files.pair
    run("infer refine --sequence {0} -o x.npy", sequence)
    refined = refiner.refine(sequence=sequence)
    assert_array_equal(refined.probabilities, np.load("x.npy"))
    assert_array_equal(refiner.refine(sequence).probabilities, np.load("x.npy"))
    assert refined.chains == ((60,) if chains == 1 else (35, 25))
    assert refined.label(39) == ("40" if chains == 1 else "B5")
    report = run.json("infer score --sequence {0} --contacts x.npy", sequence)
    for contacts in (refined, refined.probabilities, contactnet.read_map("x.npy")):
        scores = scorer.score(sequence=sequence, contacts={"x.npy": contacts})
        assert untimed(scores.to_dict()) == untimed(report)


def test_both_kinds_of_evidence(
    run: Commands, files: Samples, refiner: Refiner, tiny_esm: Path
) -> None:
    run("infer refine --msa {0} --language-model {1} -o x.npy", files.msa, tiny_esm)
    refined = refiner.refine(files.msa, language_model=tiny_esm)
    assert_array_equal(refined.probabilities, np.load("x.npy"))
    assert refined.run.language_model == str(tiny_esm)
    assert refiner.refine(files.msa).run.language_model is None
    assert refiner.refine(files.sequence, language_model="none").run.language_model is None


def test_evidence_is_computed_once(
    run: Commands, files: Samples, refiner: Refiner, scorer: Scorer, tiny_esm: Path
) -> None:
    report = run.json("infer refine --msa {0} --language-model esm2 -o x.npy --score", files.msa)
    Path("link").symlink_to(tiny_esm)
    evidence = contactnet.Evidence(files.msa, language_model=Path("link").absolute())
    refined = refiner.refine(evidence)
    # Scoring could not run the language model again.
    Path("link").unlink()
    assert_array_equal(refined.probabilities, np.load("x.npy"))
    assert scorer.score(evidence, {"x.npy": refined}).to_dict()["maps"] == report["maps"]


@pytest.mark.parametrize("chains", [1, 2])
def test_evaluation(run: Commands, files: Samples, chains: int) -> None:
    msa, native = (
        (files.msa, files.native) if chains == 1 else (files.paired_msa, files.paired_native)
    )
    flags = " --contacts {0} --native {1} --msa {2} --top 2L"
    report = run.json("contactnet evaluate" + flags, files.map, native, msa)
    evaluation = contactnet.evaluate(files.map, native, msa, top="2L")
    assert evaluation.to_dict() == report
    assert f"{evaluation}\n" == run("contactnet evaluate" + flags, files.map, native, msa).stdout
    assert ("inter" in evaluation.precision) == (chains == 2)
    assert evaluation.candidates == report["candidates"]

    truth = contactnet.read_native(native, msa)
    assert truth.known.all() and truth.distances is not None
    assert_array_equal(truth.contacts, truth.distances < 8)
    for given in (
        truth,
        native.read_text(),
        truth.distances,
        truth.contacts,
        contactnet.read_map(native, msa),
    ):
        assert contactnet.evaluate(files.matrix, given, msa).f1["all"] == report["f1"]["all"]


def test_converting_and_drawing(run: Commands, files: Samples) -> None:
    one = contactnet.read_map(files.map, files.msa)
    for ending in ("rr", "mat", "npy", "tsv", "pml", "cst"):
        run(
            "contactnet convert {0} --msa {1} --top L --structure {2} -o x.{3}",
            files.map,
            files.msa,
            files.model,
            ending,
        )
        one.write(f"y.{ending}", top="L", structure=files.model)
        assert_same_files(f"y.{ending}", f"x.{ending}")
    run("contactnet convert {0} -o x.aln", files.msa)
    contactnet.read_alignment(files.msa).write("y.aln")
    assert_same_files("y.aln", "x.aln")
    run(
        "contactnet plot --contacts {0} --msa {1} --native {2} --rough {3} -o x.svg",
        files.map,
        files.msa,
        files.native,
        files.model,
    )
    assert one.plot(files.native, msa=files.msa, rough=files.model).svg == Path("x.svg").read_text()


@pytest.mark.parametrize("method", ["plmdca", "mfdca", "precision", "mi", "mi-apc", "esm2"])
def test_couplings(run: Commands, files: Samples, method: Any) -> None:
    run("contactnet couplings --msa {0} --method {1} -o x.rr", files.msa, method)
    contactnet.couplings(files.msa, method).write("y.rr")
    assert_same_files("y.rr", "x.rr")


def test_features(run: Commands, files: Samples) -> None:
    for kind, values in {
        "weights": contactnet.weights(files.msa),
        "pssm": contactnet.pssm(files.msa),
        "precision": contactnet.precision_matrix(files.msa),
        "potential": contactnet.potential(files.msa).matrix,
        "properties": np.hstack(contactnet.properties(files.msa)),
    }.items():
        report = run.json("contactnet features --msa {0} --kind {1} -o x.npy", files.msa, kind)
        assert_array_equal(values, np.load("x.npy"), strict=True)
    assert contactnet.neff(files.msa) == report["neff"]


@pytest.mark.parametrize("exact", [False, True])
def test_the_language_model(run: Commands, files: Samples, exact: bool) -> None:
    run("contactnet couplings --sequence {0} -o x.npy" + " --exact" * exact, files.pair)
    model = contactnet.LanguageModel(exact=exact)
    embeddings, contacts = model.run(files.pair)
    assert embeddings.shape == (60, model.width) and embeddings.std() > 0
    assert_array_equal(np.triu(contacts, 1), np.triu(np.load("x.npy"), 1))
    assert_array_equal(contactnet.couplings(files.pair, exact=exact).matrix, np.load("x.npy"))
