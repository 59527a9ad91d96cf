"""The foundation of the widgets, and the questions."""

import numpy as np
import pytest

from course_svm import plots
from course_svm.widgets import Live, Question, _front_end, playground
from course_svm.widgets._controls import slider, switch
from tests.visuals.driving import drag, drawn, picture, press, sweep


def dot(ax, x):
    plots.frame(ax, [[0, 0], [10, 10]], pad=0)
    ax.plot(x, 5, "o", label="dot")
    if x == 10:
        raise ValueError("Too far.")
    return f"x < {x + 1}"


def moving_dot(**options):
    return Live(dot, {"x": slider("x", 0, 10, 3, 1)}, **options)


CHANGES = {
    "data": lambda ax, on: ax.scatter([0.5], [0.2 + on / 2]) and ax.set(xlim=(0, 1), ylim=(0, 1)),
    "limits": lambda ax, on: ax.plot([0, 1], [0, 1 if on else 5]),
    "title": lambda ax, on: ax.set_title("ab"[on]),
    "label": lambda ax, on: ax.set_ylabel("ab"[on]),
    "ticks": lambda ax, on: ax.set_xticks([0.5], ["ab"[on]]),
    "legend": lambda ax, on: ax.plot([0, 1], label="ab"[on]) and plots.legend(ax),
    "bars": lambda ax, on: ax.bar([0, 1], [1, 2 + on]),
    "contours": lambda ax, on: ax.contour([[0, on], [1, 2]], colors="k").clabel(),
    "image": lambda ax, on: ax.imshow([[0, on], [1, 2]]),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_quick_frame_looks_like_a_full_redraw_and_leaves_nothing_behind(change):
    live = Live(lambda ax, on: CHANGES[change](ax, on) and "" or "text", {"on": switch("on")})
    live.set(on=True)  # the layout may have to make room, once
    live.set(on=False)
    first = np.asarray(picture(live), dtype=int)
    live.set(on=True)
    quick = np.asarray(picture(live), dtype=int)
    live.figure.canvas.draw()
    full = np.asarray(live.figure.canvas.buffer_rgba())[..., :3]
    assert np.any(abs(quick - first) > 100)
    assert np.all(abs(quick - full) < 100)  # the spines are drawn twice, which darkens their edges
    live.set(on=False)
    assert np.array_equal(picture(live), first)


def test_a_value_error_becomes_the_sentence_until_the_next_frame():
    live = moving_dot()
    live.controls["x"].value = 10
    assert live.sentence == "Too far." and drawn(live.axes[0], "dot").tolist() == [[10, 5]]
    live.controls["x"].value = 4
    assert (live.sentence, live.error) == ("x < 5", None)


def test_a_button_that_moves_controls_draws_one_frame():
    frames, controls = [], {"a": switch("a"), "b": switch("b")}
    live = Live(
        lambda ax, a, b: frames.append((a, b)) or "text",
        controls,
        buttons={"Both": lambda: live.set(a=True, b=True)},
    )
    press(live, "Both")
    assert frames == [(False, False), (True, True)]


@pytest.mark.parametrize("pixel_ratio", [1, 2])
def test_the_pointer_speaks_in_data_coordinates_and_stays_on_the_panel(pixel_ratio):
    heard = []
    live = moving_dot(on_pointer=heard.append)
    live._screen.pixel_ratio = pixel_ratio
    assert picture(live).width == 700 * pixel_ratio
    drag(live, [-1, 5], [5, 5])
    assert heard == []
    drag(live, [2, 3], [12, 4])
    assert np.allclose([pointer.position for pointer in heard], [[2, 3], [10, 4]])
    assert heard[0].hit(np.array([[2, 3.2], [2.1, 3]])) == 1
    assert heard[0].hit(np.array([[2, 3.4]])) is None


def test_scenery_stays_and_three_dimensions_work():
    def panels(figure):
        flat = figure.add_subplot(121)
        flat.plot([0, 1], label="scenery")
        return flat, figure.add_subplot(122, projection="3d")

    def draw(flat, solid, height):
        solid.scatter([0], [0], [height])
        solid.set_zlim(0, 1)
        return "text"

    live = Live(draw, {"height": slider("height", 0, 1, 0.5)}, panels=panels)
    assert len(list(sweep(live))) == 2
    assert len(live.axes[0].lines) == len(live.axes[1].collections) == 1


@pytest.mark.slow
@pytest.mark.parametrize("change", [{"height": 1}, {"tilt": -40}, {"top": 2}])
def test_a_quick_frame_in_three_dimensions_looks_like_a_full_redraw(change):
    def draw(ax, height, tilt, top):
        x1, x2 = np.meshgrid([0, 1], [0, 1])
        for level, color in [(height, "yellow"), (0.5, "blue")]:  # either may hide the other
            ax.plot_surface(x1, x2, np.full((2, 2), level), color=color, shade=False)
        ax.set(xlim=(0, 1), ylim=(0, 1), zlim=(0, top))
        ax.view_init(elev=tilt)
        return "text"

    live = Live(
        draw,
        {
            "height": slider("", 0, 1, 0),
            "tilt": slider("", -90, 90, 40),
            "top": slider("", 1, 2, 1),
        },
        panels=lambda figure: figure.add_subplot(projection="3d"),
        size=(3, 3),
    )
    live.set(**change)
    quick = np.array(live.figure.canvas.buffer_rgba(), dtype=int)
    live.figure.canvas.draw()
    assert np.all(abs(quick - live.figure.canvas.buffer_rgba()) < 100)


def test_the_widget_is_followed_by_a_still_with_the_sentence_as_text(monkeypatch):
    outputs = []
    monkeypatch.setattr(_front_end, "display", lambda bundle, raw: outputs.append(bundle))
    moving_dot()._ipython_display_()
    widget, still = outputs
    assert "application/vnd.jupyter.widget-view+json" in widget
    assert still["image/png"] in still["text/html"] and "x &lt; 4" in still["text/html"]


def test_a_held_point_is_either_in_the_picture_or_with_the_browser():
    live = playground([[-1, 0], [1, 0]], [-1, 1])
    drag(live, [1, 0], [2, 1], release=False)
    assert np.isnan(drawn(live.axes[0], "y = +1")).all()
    marker, ring = live._screen.frame["held"].split("/><")
    assert plots.POSITIVE.lower() in marker and 'fill="none"' in ring
    drag(live, [2, 1])
    assert np.allclose(drawn(live.axes[0], "y = +1"), [[2, 1]])
    assert live._screen.frame["held"] == ""


def test_the_sweep_finds_a_swallowed_error_and_a_dead_control():
    with pytest.raises(AssertionError, match="Too far"):
        list(sweep(moving_dot()))
    with pytest.raises(AssertionError, match="changes nothing"):
        list(sweep(Live(lambda ax, on: "text", {"on": switch("on")})))


def test_each_option_of_a_question_unfolds_into_its_own_verdict():
    question = Question("Is 1 < 2?", right={"Yes": "It is."}, wrong={"<b>No": "Count again."})
    heading, *options = question._repr_html_().split("<details")
    yes, no = options if question.options[0] == "Yes" else options[::-1]
    assert "1 &lt; 2" in heading and "Count again" not in repr(question)
    assert "Right." in yes and "It is." in yes
    assert "&lt;b&gt;No" in no and "Not quite." in no and "Count again." in no


def test_the_right_option_has_no_favourite_place():
    wrong = dict.fromkeys(["$2$", "$3$", "$4$"], "No.")
    questions = [Question(f"Number {i}?", right={"$1$": "Yes."}, wrong=wrong) for i in range(200)]
    assert np.bincount([question.options.index("$1$") for question in questions]).min() > 30


@pytest.mark.parametrize("wrong", [{}, {"a": "Both."}, {"b": ""}])
def test_an_incomplete_question_is_refused(wrong):
    with pytest.raises(ValueError, match="needs"):
        Question("Which?", right={"a": "Yes."}, wrong=wrong)
