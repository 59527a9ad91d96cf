"""What a page without a kernel gets of widgets and questions."""

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

from course_svm import plots, widgets
from course_svm.widgets import Step
from course_svm.widgets._controls import choice, log_slider, slider, stops, switch
from course_svm.widgets._recording import FRAMES, QUESTION, RECORD
from tests.visuals.driving import picture


def show(ax, x):
    ax.text(0.5, 0.5, str(x))
    return str(x)


@pytest.mark.parametrize(
    ("control", "values", "start"),
    [
        (slider("x", 1, 3, 2, 1), ["1", "2", "3"], 1),
        (slider("x", 0, 0.3, 0.3), ["0", "0.1", "0.2", "0.3"], 3),
        (stops("x", {"low": 1, "high": 2}, 2), ["low", "high"], 1),
        (choice("x", ["a", "b"]), ["a", "b"], 0),
        (switch("x", True), ["off", "on"], 1),
    ],
)
def test_a_control_is_taken_through_its_range_and_put_back(control, values, start):
    before = control.value
    live = widgets.Live(show, {"x": control}, size=(2, 2))
    recording = live._recorded()[FRAMES]
    assert [frame["caption"] for frame in recording["frames"]] == [f"x: {one}" for one in values]
    assert (recording["start"], control.value) == (start, before)


def test_a_long_slider_is_sampled_and_a_disabled_one_passed_over():
    controls = {"off": slider("off", 0, 1, 0), "x": log_slider("x", -2, 4, 10)}
    controls["off"].disabled = True
    live = widgets.Live(lambda ax, off, x: show(ax, x + off), controls, size=(2, 2))
    recording = live._recorded()[FRAMES]
    values = [frame["caption"].removeprefix("x: ") for frame in recording["frames"]]
    assert (values[0], values[recording["start"]], values[-1]) == ("0.01", "10", "10000")
    assert len(values) <= 16


def diary():
    """A widget whose sentence is all that was done to it."""
    done = []

    def draw(ax, x, k):
        ax.set(xlim=(0, 4), ylim=(0, 4))
        return " ".join([f"{x:g}{k}", *done])

    def point(pointer):
        done.append(f"{'press' if pointer.pressed else 'move'}{pointer.position[0]:.0f}")

    controls = {"x": slider("x", -1, 1, 0), "k": choice("k", {"one": "a", "two": "b"})}
    buttons = {"Clear": done.clear}
    return widgets.Live(draw, controls, size=(2, 2), buttons=buttons, on_pointer=point, hint="Go.")


def test_a_story_is_acted_out_in_the_recording_alone():
    live = diary().story(
        Step("Start."),
        Step("{x}, {k}", x=[-1, 0.5], k="b"),
        Step("Click.", click_at=(1, 1)),
        Step("Drag.", press="Clear", drag=[(1, 1), (2, 1), (3, 1)]),
    )
    assert live._screen.frame["sentence"] == "0a\nGo."
    assert [(one["caption"], one["sentence"]) for one in live._recorded()[FRAMES]["frames"]] == [
        ("Start.", "0a"),
        ("−1, two", "-1b"),
        ("0.5, two", "0.5b"),
        ("Click.", "0.5b press1"),
        ("Drag.", "0.5b press1 move2"),
        ("Drag.", "0.5b press1 move2 press2 move3"),
    ]


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ({"y": 1}, r"the control 'y', but the widget has only \['x', 'k'\]"),
        ({"press": "Reset"}, "the button 'Reset'"),
        ({"x": 2}, "'x' does not go to 2"),
        ({"x": [0, 1], "k": ["a"]}, "equally long"),
        ({"drag": [(1, 1)]}, "a start and an end"),
        ({"click_at": (9, 9)}, "can do nothing at"),
    ],
)
def test_a_step_that_cannot_be_taken_is_refused(step, message):
    with pytest.raises(ValueError, match=message):
        diary().story(Step("Try.", **step))._recorded()


def test_a_notebook_run_for_recording_carries_frames_and_questions(monkeypatch):
    monkeypatch.setenv(RECORD, "1")
    sources = [
        "from course_svm import widgets\nwidgets.outlier()",
        "widgets.Question('Which?', right={'a': 'Yes.'}, wrong={'b': 'No.'})",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    NotebookClient(notebook, store_widget_state=False).execute()
    (widget,), (question,) = (cell.outputs for cell in notebook.cells)
    assert "image/png" in widget.data
    assert len({frame["sentence"] for frame in widget.data[FRAMES]["frames"]}) > 1
    assert {"text": "a", "right": True, "reason": "Yes."} in question.data[QUESTION]["options"]
    assert "<details" in question.data["text/html"]


@pytest.mark.parametrize(("outside", "count"), [(True, 3), (False, 2)])
def test_the_parts_for_a_phone_hold_all_the_ink_once(outside, count):
    def draw(left, right):
        left.set(title="left", ylabel="y")
        right.plot([0, 1], label="line")
        plots.legend(right) if outside else right.legend()
        return ""

    live = widgets.Live(draw, {}, panels=2)
    ink = np.asarray(picture(live).convert("L")) < 200
    covered = np.zeros(ink.shape, dtype=int)
    boxes = live._snapshot()["parts"]
    for left, top, width, height in boxes:
        covered[max(top, 0) : top + height, max(left, 0) : left + width] += 1
    assert len(boxes) == count and np.all(covered[ink] == 1)
