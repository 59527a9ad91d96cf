"""A model that the first release pickled loads, predicts the same, and can be fitted again."""

import json
import pickle
import zipfile

import numpy as np
import pytest

from tests.first_release import STORED, readings

with zipfile.ZipFile(STORED / "models.zip") as archive:
    FILES = {name: archive.read(name) for name in archive.namelist()}
MODELS = [name.removesuffix(".json") for name in FILES if name.endswith(".json")]


@pytest.mark.parametrize("name", MODELS)
def test_a_pickled_svc_says_the_same(name):
    model, then = pickle.loads(FILES[f"{name}.pickle"]), json.loads(FILES[f"{name}.json"])
    for copy in (model, pickle.loads(pickle.dumps(model))):
        now = readings.of_model(copy, np.array(then["X"]))
        for reading, value in then["readings"].items():
            if reading in ("classes_", "predict"):
                assert now[reading] == value
            else:
                np.testing.assert_allclose(now[reading], value, atol=1e-9, err_msg=reading)


def test_a_pickled_svc_can_be_fitted_again():
    model = pickle.loads(FILES["rbf.pickle"])
    assert model.get_params()["C"] == 10 and "C=10" in repr(model)
    assert model.fit([[0], [1], [5], [6]], [0, 0, 1, 1]).predict([[0.5], [5.5]]).tolist() == [0, 1]


def test_a_pickled_solution_keeps_its_certificate():
    solution, then = pickle.loads(FILES["solution.pickle"]), json.loads(FILES["linear.json"])
    np.testing.assert_allclose(solution.w, then["readings"]["coef_"][0])
    assert solution.kkt().satisfied
