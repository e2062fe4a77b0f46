"""What may be passed in, and who owns what comes out."""

import gc
import io
import pickle
from pathlib import Path
from typing import Any

import contactnet
import numpy as np
import pytest
from contactnet import ContactMap, Refiner, Scorer
from numpy.testing import assert_array_equal
from samples import Samples


def test_any_layout_and_type_of_matrix(files: Samples) -> None:
    matrix = files.matrix
    spaced = np.zeros((120, 180))
    spaced[::2, ::3] = matrix
    unaligned = np.frombuffer(b"\0" + matrix.tobytes(), np.float32, offset=1).reshape(60, 60)
    expected = contactnet.read_map(files.map).matrix
    for given in (
        matrix.astype(np.float64),
        matrix.astype(">f4"),
        np.asfortranarray(matrix),
        spaced[::2, ::3],
        matrix[::-1].copy()[::-1],
        unaligned,
        matrix[None],
        matrix.tolist(),
        np.triu(matrix),
        files.map.read_bytes(),
        io.BytesIO(files.map.read_bytes()),
    ):
        assert_array_equal(contactnet.read_map(given).matrix, expected)
    assert contactnet.read_map(matrix > 0.8).complete
    masked = contactnet.read_map(np.ma.masked_less(matrix, 0.8))
    assert len(masked.pairs) == np.triu(matrix >= 0.8, 1).sum()


def test_an_argument_is_not_changed(files: Samples) -> None:
    given = np.triu(files.matrix)
    contactnet.read_map(given)
    assert_array_equal(given, np.triu(files.matrix))


def test_one_map_or_many(files: Samples, scorer: Scorer) -> None:
    evidence = contactnet.Evidence(files.msa)
    expected = scorer.score(evidence, [files.map])[0].expected_f1
    for given in (
        files.map,
        files.matrix,
        files.matrix.tolist(),
        (files.matrix,),
        iter([files.map]),
    ):
        assert [one.expected_f1 for one in scorer.score(evidence, given)] == [expected]
    named = scorer.score(evidence, {"model": files.model, "noise": files.matrix})
    assert named["noise"] is named[-1] and named["noise"].expected_f1 == expected


def test_distances_and_distograms_are_maps(files: Samples, refiner: Refiner) -> None:
    model = contactnet.read_map(files.model)
    assert_array_equal(contactnet.read_map(model.distances).matrix, model.matrix)
    assert_array_equal(
        contactnet.read_map(-files.matrix + 2, values="ranks").top(9).pairs,
        contactnet.read_map(files.matrix).top(9).pairs,
    )
    distogram = refiner.refine(files.msa, distances=True).distances
    assert distogram is not None
    under_8 = distogram[..., 1:13].sum(axis=2)
    np.testing.assert_allclose(
        np.triu(contactnet.read_map(distogram).matrix, 1), np.triu(under_8, 1), atol=1e-5
    )


def test_any_form_of_alignment(files: Samples) -> None:
    expected = contactnet.read_alignment(files.msa)
    assert (expected.depth, expected.length, expected.sequence) == (300, 60, files.sequence)
    assert "".join(contactnet.STATE_LETTERS[state] for state in expected.states[7]) == files.rows[7]
    letters = np.array([list(row) for row in files.rows])
    for given in (
        str(files.msa),
        files.msa.read_text(),
        files.msa.read_bytes(),
        io.StringIO(files.msa.read_text()),
        files.rows,
        np.array(files.rows),
        letters,
        letters.astype("S1"),
        np.asfortranarray(expected.states, np.int64),
    ):
        assert_array_equal(contactnet.read_alignment(given).states, expected.states)
    assert contactnet.read_alignment(files.paired_msa).chains == (35, 25)
    assert (
        contactnet.read_alignment(files.paired_msa, msa_chain="B").sequence == files.sequence[35:]
    )


def test_any_form_of_sequence(files: Samples) -> None:
    fasta = f">x\n{files.sequence[:30]}\n{files.sequence[30:]}\n"
    Path("FILE").write_text(fasta)
    for given in (files.sequence, fasta, "FILE", Path("FILE")):
        assert contactnet.read_sequence(given).sequence == files.sequence
    with pytest.raises(ValueError, match="MISSING"):
        contactnet.read_sequence(Path("MISSING"))


def test_arrays_count_from_0_and_files_from_1() -> None:
    one = ContactMap.from_pairs([[9, 0], [2, 11]], [0.25, 0.5], length=12)
    assert one.matrix[0, 9] == one.matrix[9, 0] == 0.25
    assert one.top(1).pairs.tolist() == [[2, 11]]
    one.write("x.rr")
    assert "\n3 12 0 8 0.5" in Path("x.rr").read_text()
    assert one.top(region="1-8").pairs.shape == (0, 2)


def test_a_map_is_renumbered_along_a_longer_query(files: Samples) -> None:
    part = ContactMap.from_pairs([[0, 20]], sequence=files.sequence[10:])
    with pytest.warns(contactnet.ContactnetWarning, match="renumbered"):
        assert contactnet.read_map(part, files.msa).pairs.tolist() == [[10, 30]]


def test_arrays_are_views_that_outlive_their_result(files: Samples) -> None:
    refined = contactnet.refine(files.msa, distances=True)
    scored = contactnet.score(files.msa, refined)[0]
    arrays = []
    for owner, names in (
        (refined, "probabilities distances secondary_structure"),
        (refined.map, "pairs scores matrix"),
        (scored, "pairs confidence residue_f1"),
        (contactnet.read_alignment(files.msa), "states"),
        (contactnet.read_native(files.native, files.msa), "distances"),
        (contactnet.evaluate(refined, files.native), "residue_f1"),
    ):
        for name in names.split():
            array = getattr(owner, name)
            assert not array.flags.owndata and np.shares_memory(array, getattr(owner, name))
            arrays.append((array, array.copy()))
    assert np.asarray(refined) is refined.probabilities
    assert not contactnet.pssm(files.msa).flags.owndata
    with pytest.raises(ValueError, match="read-only"):
        refined.map.pairs[0] = 10**9
    del refined, scored, owner
    gc.collect()
    contactnet.score(files.msa, contactnet.refine(files.msa, files.map, distances=True))
    for array, copy in arrays:
        assert_array_equal(array, copy)


def test_pickling(files: Samples, refiner: Refiner, scorer: Scorer) -> None:
    def passed(value: Any) -> Any:
        return pickle.loads(pickle.dumps(value))

    evidence = contactnet.Evidence(files.paired_msa, language_model="esm2")
    refined = refiner.refine(evidence, distances=True)
    scores = scorer.score(evidence, [refined, files.paired_native], native=files.paired_native)
    evaluation = contactnet.evaluate(refined, files.paired_native)
    for result in (refined, refined.map, scores, scores[1], evaluation):
        assert passed(result)._repr_html_() == result._repr_html_()
    assert passed(scores).to_dict() == scores.to_dict()
    assert_array_equal(passed(refined).distances, refined.distances)
    assert_array_equal(
        passed(refiner).refine(passed(evidence)).probabilities, refined.probabilities
    )
    assert isinstance(passed(contactnet.InputError("x")), contactnet.InputError)
