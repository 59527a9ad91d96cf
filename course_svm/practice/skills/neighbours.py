"""The vote of the nearest neighbours."""

from random import Random

import numpy as np
from matplotlib.axes import Axes

from course_svm import plots
from course_svm.locale import say
from course_svm.practice.skills._points import draw_points, numbers_of, scatter, table
from course_svm.practice.task import Mistake, Step, Task
from course_svm.practice.writing import dot, plus

TITLE, LECTURE, SECTION = "Nearest neighbours", 0, 2


def make(rng: Random) -> Task:
    squares = np.zeros(5)
    while len(set(squares)) < 5:  # no ties
        z, *points = scatter(rng, 6, 0, 7)
        X = np.array(points)
        squares = ((X - z) ** 2).sum(axis=1)
    y = np.array(rng.sample([1, 1, 1, -1, -1, -1], 5))
    order, city = squares.argsort(), abs(X - z).sum(axis=1)
    is_near = squares <= squares[order[2]]
    labels = [y[order[0]], np.sign(y[is_near].sum())]

    def draw(ax: Axes, solved: bool) -> None:
        draw_points(ax, X, y, z)
        ax.plot(*z, "*", color=plots.INK, markersize=12, label="z")
        if solved:
            plots.segments(ax, [z] * 3, X[is_near], say("three nearest"))

    steps = [
        Step(
            "What is the squared distance from $z$ to point 1?",
            squares[0],
            "Subtract the coordinates, square each difference, and add the squares.",
            [r"Since $x_1 - z = @gap$, we get $\|x_1 - z\|^2 = @gap_squared = @first$."],
            [
                Mistake("The 1-norm", city[0], "Square each difference before you add."),
                Mistake("Added too soon", (X[0] - z).sum() ** 2, "Square first, and then add."),
            ],
        ),
        Step(
            "Which three points are nearest to $z$?",
            numbers_of(is_near),
            "Squared distances have the same order as distances, so you need no square roots.",
            [
                "In the same way, the squared distances $d$ of the five points are $d = @squares$.",
                "The three smallest belong to the points $@near$.",
            ],
            [
                Mistake(
                    "The 1-norm",
                    {int(i) + 1 for i in city.argsort()[:3]},
                    "Those are nearest if you add the differences without squaring them.",
                )
            ],
        ),
        Step(
            "Which labels do the nearest neighbours predict for $z$, with $k = 1$ and "
            "with $k = 3$?",
            labels,
            "Each of the $k$ nearest points has one vote, however near it is.",
            [
                "The nearest point is point $@nearest$, so one neighbour predicts "
                "$y_@nearest = @one$.",
                "The labels of the three nearest add up to $@votes = @total$, and the sign of this "
                "sum is the majority. So three neighbours predict the label $y = @three$.",
            ],
            [
                Mistake(
                    "Only the nearest point",
                    [labels[0]] * 2,
                    "With $k = 3$, the second and third points can outvote the nearest one.",
                ),
                Mistake(
                    "Every point votes",
                    [labels[0], np.sign(y.sum())],
                    "Only the three nearest points have a vote, and the other two do not.",
                ),
            ],
            final=True,
        ),
    ]
    given = "We want to predict the label of $z = @z$ from these examples.\n\n@points"
    blanks = {"z": z, "points": table(X, y), "gap": X[0] - z, "gap_squared": dot(*[X[0] - z] * 2)}
    blanks |= {"first": squares[0], "squares": squares, "near": numbers_of(is_near)}
    blanks |= {"nearest": order[0] + 1, "one": labels[0], "three": labels[1]}
    blanks |= {"votes": plus(y[is_near]), "total": y[is_near].sum()}
    return Task(given, steps, blanks, draw)
