"""The plots and widgets of lecture 7."""

import numpy as np
import pytest
from matplotlib.figure import Figure

from course_svm import plots, widgets
from tests.visuals.driving import drawn, labels, sweep

FORMULAS = {
    "box: 1 if |x − z| ≤ 1": lambda x, z: 1.0 * (abs(x - z) < 1.001),
    "peak: exp(−|x − z|)": lambda x, z: np.exp(-abs(x - z)),
    "bell: exp(−(x − z)²)": lambda x, z: np.exp(-((x - z) ** 2)),
    "mesa: exp(−(x − z)⁴)": lambda x, z: np.exp(-((x - z) ** 4)),
    "xz": lambda x, z: x * z,
    "(xz + 1)²": lambda x, z: (x * z + 1) ** 2,
    "(xz − 1)²": lambda x, z: (x * z - 1) ** 2,
    "tanh(xz)": lambda x, z: np.tanh(x * z),
}
VALID = {"peak: exp(−|x − z|)", "bell: exp(−(x − z)²)", "xz", "(xz + 1)²"}


def test_a_gram_matrix_is_shaded_evenly_about_zero_and_written_out():
    ax = Figure().subplots()
    plots.gram(ax, [[4, -1], [-0.001, 2]])
    assert ax.images[0].get_clim() == (-4, 4)
    written = {text.get_position(): text.get_text() for text in ax.texts}
    assert written == {(1, 1): "4", (2, 1): "−1", (1, 2): "0", (2, 2): "2"}
    with pytest.raises(ValueError, match="square"):
        plots.gram(ax, [[1, 2]])


def test_a_spectrum_tells_negative_from_round_off():
    ax = Figure().subplots()
    plots.spectrum(ax, [-1e-15, 3e6, -0.5, 2], tolerance=1e-12)
    assert drawn(ax, "positive").tolist() == [[1, 3e6], [2, 2]]
    assert drawn(ax, "round-off").tolist() == [[3, -1e-15]]
    assert drawn(ax, "negative").tolist() == [[4, -0.5]]
    assert ax.get_ylim()[1] > 3e6


def test_three_similarities():
    live = widgets.three_similarities()
    for values in sweep(live):
        s, t = values["s"], values["t"]
        assert np.allclose(drawn(live.axes[1], "your request"), [s, t])
        assert (f"at least {2 * s**2 - 1:.3f}" in live.sentence) == (t < 2 * s**2 - 1)
        assert ("no such vectors" in live.sentence) == (t < 2 * s**2 - 1)


@pytest.fixture(scope="module")
def hunt():
    return widgets.gram_witness()


def test_gram_witness_draws_the_matrix_and_a_true_witness(hunt):
    matrix, spectrum, line = hunt.axes
    for values in sweep(hunt):
        x = drawn(line, "points")[:, 0]
        assert np.allclose(x, values["spacing"] * np.arange(values["n"]))
        K = FORMULAS[values["k"]](x[:, None], x)
        assert np.allclose(matrix.images[0].get_array(), K)
        refuted = "witness" in labels(line)
        assert refuted == (len(drawn(spectrum, "negative")) > 0) == ("refutes" in hunt.sentence)
        if refuted:
            v = drawn(line, "witness")[:, 1]
            assert v @ K @ v < 0 and f"= {v @ K @ v:.3g}," in hunt.sentence


@pytest.mark.parametrize("k", FORMULAS)
def test_crowded_points_refute_the_invalid_kernels_only(hunt, k):
    hunt.set(k=k, n=12, spacing=0.1)
    assert ("refutes" in hunt.sentence) == (k not in VALID)


def test_rbf_spectrum():
    live = widgets.rbf_spectrum()
    for values in sweep(live):
        total = drawn(live.axes[2], "running total")[:, 1]
        assert np.isclose(total[-1], 1)
        if values["gamma"] < 1:  # one eigenvalue takes nearly all
            assert total[0] > 0.99 and "It takes 1 of the 60" in live.sentence
        else:  # they share almost equally, and the SVM memorises
            assert total[0] < 0.04 and "gets 0 of the training points" in live.sentence
