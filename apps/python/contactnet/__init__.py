"""Score and refine protein contact maps.

    refined = contactnet.refine("x.a3m")
    refined.probabilities                               # L x L
    scores = contactnet.score("x.a3m", [refined, "ccmpred.mat", "model.cif"])
    scores[0].expected_precision

Positions in arrays, tuples and indices count from 0. Text counts from 1, as it does for the
commands: files, tables, pictures, JSON and `region`.

Bad input raises InputError, a ValueError, with the commands' message. A flag that it names, such as
--first-number, is the keyword first_number here.
"""

import os

from ._alignments import Alignment, read_alignment, read_sequence
from ._core import state_letters as _state_letters
from ._core import stop_idle_threads as _stop_idle_threads
from ._core import version as _version
from ._display import Picture
from ._evaluation import Evaluation, evaluate
from ._evidence import Evidence, Run
from ._features import (
    Properties,
    couplings,
    neff,
    potential,
    precision_matrix,
    properties,
    pssm,
    weights,
)
from ._language import LanguageFeatures, LanguageModel
from ._maps import ContactMap, Native, read_map, read_native
from ._messages import ContactnetWarning, InputError
from ._profiles import read_profile, write_profile
from ._programs import EXAMPLE, fetch
from ._refining import Refinement, Refiner, refine
from ._scoring import MapScore, Scorer, Scores, score

__version__: str = _version

#: The letter of each of an alignment's states. Without the gap, the order of a PSSM's columns.
STATE_LETTERS: str = _state_letters

# A forked child would wait for ever on OpenMP's threads, which it does not have.
os.register_at_fork(before=_stop_idle_threads)

__all__ = [
    "EXAMPLE",
    "STATE_LETTERS",
    "Alignment",
    "ContactMap",
    "ContactnetWarning",
    "Evaluation",
    "Evidence",
    "InputError",
    "LanguageFeatures",
    "LanguageModel",
    "MapScore",
    "Native",
    "Picture",
    "Properties",
    "Refinement",
    "Refiner",
    "Run",
    "Scorer",
    "Scores",
    "couplings",
    "evaluate",
    "fetch",
    "neff",
    "potential",
    "precision_matrix",
    "properties",
    "pssm",
    "read_alignment",
    "read_map",
    "read_native",
    "read_profile",
    "read_sequence",
    "refine",
    "score",
    "weights",
    "write_profile",
]
