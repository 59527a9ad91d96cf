"""The recording of every widget in the lectures shows what its prompt asks for."""

import ast
import re

import matplotlib.pyplot as plt
import nbformat
import pytest

from course_svm import datasets, widgets
from course_svm.classroom._course import installed

# What frames after the first must say, in this order. A frame reads "caption | sentence".
POINTS = {
    "00 neighbours-widget": ["k = 9, .* 9.4%", "k = 79, .* 27.5%"],
    "00 tree-widget": ["test error is 12.4%", "training error is 0.0% .* 16.4%"],
    "00 easy-points-widget": ["by 8. .* least squares 2"],
    "00 descent-widget": [
        "0.08, and 60.* to 0.286",
        "0.085, and 12.* 2.27",
        "0.085, and 60.* 4.73",
        "0.09.* 28.3",
    ],
    "01 norm-balls": [
        "The 1-norm .* 2.100",
        "max-norm .* 1.200",
        "max-norm .* 1.500",
        "The 1-norm .* 1.500",
    ],
    "01 distance-widget": [r"\(1, 5.5\) .* 15.00", r"\(3, 4\) .* 7.50.* = 3.00"],
    "01 rescaling-widget": ["functional margin: 1.00.* 0.545", "c = −1.* margin: -"],
    "01 beat-the-margin": ["99.6% of", "show the optimum.* 99.6%"],
    "01 playground": [
        "no ring.* primal 1.68",
        "primal 2.12",
        "no hard margin",
        "1 of 21",
        "0 of 80",
    ],
    "02 picture-widget": ["w = 1, b = −2. .* Feasible.* 0.500", "Not feasible.* x = 1, 3"],
    "02 support-widget": ["With 3 of .* not moved", "has moved.* 0.909", "has moved.* 0.951"],
    "02 scale-widget": [
        "0.05.* 53°",
        "20.* 33°",
        "Standardise.* 20.* 7°",
        "Standardise.* 0.05.* 7°",
    ],
    "02 outlier-widget": ["13% of", "No line", "hulls.* No line"],
    "03 equality-widget": ["225°.* are parallel: μ = 0.50", "45°.* are parallel: μ = -0.50"],
    "03 walls-widget": [r"α = \(0, 0, 0\)", r"α = \(0, 1.2, 0\)", r"α = \(1, 1.2, 0\)"],
    "03 dual-widget": [r"α = 2. .* 0.000 below p\* = 1", r"α = 0. .* 0.000 below p\* = 0"],
    "03 saddle-widget": [
        "lamp 1.* 3 of",
        "All four hold",
        "lamp 2.* 3 of",
        "lamp 4.* 3 of",
        "lamp 3.* 3 of",
        "c = −1",
        "x = 0, α = 0.* All four hold",
    ],
    "03 trap-necessary-widget": ["α = 5.* 0.050 below"],
    "03 trap-gap-widget": ["α = 0.5.* no minimum", "α = 0. .* 1.000 below"],
    "04 multipliers": [
        "small.* 0.731 for",
        "small.* 0.834 for",
        "up its line.* 0.731 for",
        "down its line.* 0.731 for",
    ],
    "04 climb": [r"w = \(1, 0.5\).* gap is 0,", r"\(3, 1\)", r"w = \(1, 0\).* gap is 0,"],
    "04 hulls-widget": ["2.92 for blue.* width is 0.827", "292 for blue", "no maximum"],
    "04 practice-widget": ["w and b are right", "twice too large", "α is right"],
    "05 price-of-slack": ["Bounded: 38.* margin is 2.44", "1000.* Mistakes: 3"],
    "05 choose-the-bias": ["1.00 and 0.00.* costs 0.375", "costs 0.475", "α = 0.50.* Only b = 0"],
    "05 playground": [r"1 of 20.* \(up to 0.1\)", "C = 100", "C = inf", "no hard margin"],
    "06 lifting": ["A plane sep", "XOR.* x₁ \\+ x₂, no plane", "XOR.* x₁ x₂.* A plane sep", "90°"],
    "06 rbf-series": [
        "kept: 1\\.",
        "kept: 9.* 0.013",
        "kept: 10.* 0.006",
        "z out.* 0.007",
        "γ to 2.* 0.007",
    ],
    "06 playground": [
        "2 of 81",
        "γ to 2.* 0 of 81",
        "C to 1.* 1 of 81",
        "quadratic.* 9 of 80",
        "cubic.* 0 of 80",
    ],
    "07 three-similarities": ["0.65: such", "0.60: no such.* 0.620", "0.00: no such"],
    "07 gram-witness": [
        "box.* passes",
        "peak.* passes",
        "bell.* passes",
        "mesa.* passes",
        "0.6.* mesa.* refutes",
    ],
    "07 rbf-spectrum": ["takes 1 of", "takes 59 of"],
    "08 smo-step": ["the same.* clipped to t = 0.5", "η = 0 .* no maximum.* clipped to t = 2"],
    "08 smo-run": ["Primal 5.040", "Primal 7.400", "Step 15 of 17", "done"],
    "09 c-gamma-map": [
        "0.01, γ = 0.001",
        "0.01, γ = 100",
        "1000, γ = 0.001",
        "1000, γ = 100.* 100% on the training",
    ],
    "09 calibration": ["Move A.* loss is 0.22", "Move B.* loss is 0.21", "button.* loss is 0.203"],
    "10 perceptron-widget": [
        "far: 10. No point is wrong",
        "0.05.* No point is wrong",
        "0.5.* No point is wrong",
    ],
    "10 shattering-widget": [
        "6 of the 8",
        "square.* 14 of",
        "Drag.* 14 of",
        "1.25.* are shattered",
        "1.3.* not shattered",
    ],
    "11 corner-widget": [
        "1 is a subgradient at w = 1",
        "0.5 is a subgradient at w = 0.5",
        "-3.5 is a sub",
        "-4.5 is not",
        "this w is the minimum",
    ],
    "11 pegasos-widget": ["200.* 2.9%", "500.* 7.0%", "1000.* 0.5%", "C to 10.* 23.6%"],
    "11 fourier-widget": ["20 random.* 0.193.* on 2 of", "seed 1", "Nyström.* on 0 of"],
    "12 tube-widget": ["60 of 60", "0.3.* 16 of 60", ": 0 of 60"],
    "12 nu-widget": ["ν n = 50", "Outside: 5. ν n = 10. Support vectors: 13", "γ to 10.* 71"],
    "12 rare-widget": [
        "Lower.* Found: 19",
        "Return.* Found: 9",
        "weight 19.* Found: 16.* precision 32%",
    ],
    "one_class beat-the-margin": ["show the optimum.* 99.6%"],
    "one_class feature-scale": ["53°", "Standardise.* 20.* 7°", "Standardise.* 0.05.* 7°"],
    "one_class outlier": ["13% of", "No line"],
    "one_class price-of-slack": ["Margin: 0.82", "Margin: 0.58"],
    "one_class lifting": ["A plane separates", "above"],
    "one_class gamma": ["New points: 94%", "100%. New points: 69%"],
    "two_classes_1 distance-widget": ["7.50.* = 3.00"],
    "two_classes_1 circle-widget": ["225°.* are parallel", "45°.* are parallel"],
    "two_classes_1 bound-widget": [r"D\(2\) = 1.00", r"D\(4\) = 0.00"],
    "two_classes_1 climb-widget": ["D = 0.500", "gap is 0.000", "D = 0.750"],
    "two_classes_1 move-widget": ["1.75.* α = 0.00", "2.25.* α = 1.25"],
    "two_classes_2 price-widget": ["Margin: 2.44.* 38"],
    "two_classes_2 lifting-widget": ["no plane", "no plane", "x₁² \\+ x₂²"],
    "two_classes_2 similar-widget": ["Now 0.9.* 0.00: no such.* 0.620"],
    "two_classes_2 gamma-widget": [" 2% of new", " 0% of the training.* 27% of new"],
}


def widget_cells():
    """For each widget, its cell and the code above it."""
    found = {}
    for path in sorted((installed.notebooks() / "lectures").glob("*.ipynb")):
        lecture = path.stem[:2] if path.stem[0].isdigit() else path.stem
        above = []
        for cell in nbformat.read(path, as_version=4).cells:
            if "widget" in cell.metadata.get("tags", []):
                found[f"{lecture} {cell.id}"] = cell.source, list(above)
            if cell.cell_type == "code":
                above.append(cell.source)
    return found


CELLS = widget_cells()


def make(source, above):
    """Run a widget's cell, and the lecture above it only if the cell needs that."""
    *setup, last = map(ast.unparse, ast.parse(source).body)

    def after(cells):
        names = {"widgets": widgets, "Step": widgets.Step, "datasets": datasets}
        for code in [*cells, *setup]:
            exec(code, names)
            plt.close("all")
        return eval(last, names)

    try:
        return after([])
    except NameError:
        return after(above)


def test_every_widget_in_a_lecture_has_its_point_written_down():
    assert set(CELLS) == set(POINTS)


@pytest.mark.slow
@pytest.mark.parametrize("name", POINTS)
def test_a_recording_makes_its_point_but_not_in_its_first_frame(name):
    with plt.rc_context():  # a lecture may choose larger letters
        live = make(*CELLS[name])
        first, *later = [f"{words} | {live.sentence}".replace("\n", " ") for words in live._tell()]
    assert len(later) < 16, "More frames make the deck and the site heavy."
    frames = iter(later)
    for point in POINTS[name]:
        assert not re.search(point, first), f"The first frame gives away {point!r}."
        assert any(re.search(point, frame) for frame in frames), (point, later)
