"""A model that the second release pickled loads, and predicts the same."""

import json
import pickle
import zipfile

import numpy as np
import pytest

from tests.second_release import STORED

with zipfile.ZipFile(STORED / "models.zip") as archive:
    FILES = {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize("name", [one[:-5] for one in FILES if one.endswith(".json")])
def test_a_pickled_model_says_the_same(name):
    model, then = pickle.loads(FILES[f"{name}.pickle"]), json.loads(FILES[f"{name}.json"])
    for method, said in then["said"].items():
        np.testing.assert_allclose(getattr(model, method)(np.array(then["X"])), said, atol=1e-9)


def test_a_pickled_solution_keeps_its_certificate():
    solution, model = (pickle.loads(FILES[f"{name}.pickle"]) for name in ("solution", "linear"))
    np.testing.assert_allclose(solution.w, model.coef_[0])
    assert solution.kkt().satisfied
