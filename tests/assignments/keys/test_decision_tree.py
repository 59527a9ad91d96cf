"""The tree that the key of decision_tree draws and describes, held against the notebook's check."""

import re

import pytest

from course_svm.checks._drawings import new_axes
from tests.assignments.instances import instances_of, on_instance, posed
from tests.assignments.notebooks import answered, cells_of, failures

NAME = "decision_tree"


def drawn_tree(draw):
    """Read the picture as a marker would: from the top, along the lines marked yes and no."""
    draw(ax := new_axes())
    texts = {text.get_position(): text.get_text().replace("−", "-") for text in ax.texts}
    lines = [line.get_xydata() for line in ax.lines]

    def tree(place):
        if not (question := re.fullmatch(r"Is x([₁₂]) ≤ (\S+)\?", texts[place])):
            return int(texts[place])
        below = {
            texts[tuple((start + end) / 2)]: tree(tuple(end))
            for start, end in lines
            if tuple(start) == place
        }
        return "₁₂".index(question[1]), float(question[2]), below["yes"], below["no"]

    return tree(max(texts, key=lambda place: place[1]))


@pytest.mark.parametrize("step", [209, pytest.param(7, marks=pytest.mark.slow)])
def test_the_drawn_tree_is_perfect_and_the_words_agree_with_it(step):
    asked = [cell for cell in cells_of(NAME) if cell.id in ("data", "xor", "test_xor")]
    for cells in [asked, *(on_instance(asked, one) for one in instances_of(NAME)[::step])]:
        problem = posed(cells)
        key = problem.call(problem.variables["answers"])
        tree = drawn_tree(key["xor_tree"])
        assert failures(answered(cells, {"xor": f"xor_tree = {tree}"})) == {}, problem.data

        across, up = key["xor_across"], key["xor_up"]
        found = re.findall(r"\$\((\S+), (\S+)\)\$ with \$(\S+)\$", key["xor_leaves"])
        leaves = [([int(x1), int(x2)], int(label)) for x1, x2, label in found]
        points, labels = problem.data["xor_points"], problem.data["xor_labels"]
        assert leaves == sorted(zip(points, labels, strict=True))
        a, b, c, d = (label for _, label in leaves)
        assert tree == (0, across, (1, up, a, b), (1, up, c, d))

        for j, name in enumerate(["xor_across_range", "xor_up_range"]):
            low, high = sorted({point[j] for point in points})
            assert key[name] == rf"{low} \le t < {high}"
