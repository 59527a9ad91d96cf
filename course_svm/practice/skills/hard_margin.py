"""The widest band between four points, found from a picture and then checked."""

from fractions import Fraction
from random import Random

import numpy as np
from matplotlib.axes import Axes

from course_svm import plots
from course_svm.exact import practice_problem
from course_svm.practice.skills._points import draw_band, draw_points, numbers_of, table
from course_svm.practice.task import Mistake, Step, Task
from course_svm.practice.writing import dot
from course_svm.widgets._practice.diagnosis import mistake_in_hyperplane

TITLE, LECTURE, SECTION = "The hard margin on paper", 2, 5


def make(rng: Random) -> Task:
    best = practice_problem(rng.randrange(2**32), n=4)
    X, y, w, b = best.problem.X.astype(int), best.problem.y.astype(int), best.w, best.b
    apart = ((X[:, None] - X) ** 2).sum(axis=2)
    i, j = min(np.argwhere(y[:, None] > y).tolist(), key=lambda pair: apart[*pair])
    # One class has a single support vector, r. The other has one or two, p and q.
    (r,), (p, *others) = sorted(([k for k in best.support if y[k] == s] for s in (1, -1)), key=len)
    q = others[0] if others else p
    edge, line, objective = X[q] - X[p], np.array([*w, b]), w @ w / 2
    normal = np.array([-edge[1], edge[0]]) if others else X[p] - X[r]
    normal *= 1 if normal @ w > 0 else -1
    foot = X[r] + 2 * y[p] * w / (w @ w)

    def draw(ax: Axes, solved: bool) -> None:
        draw_points(ax, X, y)
        if solved:
            draw_band(ax, w, b)
            plots.rings(ax, X[best.support])

    def judge(answer: list[Fraction]) -> Mistake | None:
        says = mistake_in_hyperplane(best, answer[:2], answer[2])
        return Mistake("Not the optimum", answer, says) if says else None

    steps = [
        Step(
            "What is the smallest squared distance between two points of different classes?",
            apart[i, j],
            "Find the closest pair with different labels, and use Pythagoras.",
            ["Points $@i$ and $@j$ are closest, and their squared distance is $@pair = @apart$."],
            [
                Mistake("The same class", apart[apart > 0].min(), "Those two have the same label."),
                Mistake("The 1-norm", abs(X[i] - X[j]).sum(), "Square the two differences."),
            ],
        ),
        Step(
            "Which points are the support vectors?",
            numbers_of(best.alpha > 0),
            "Join the points of each class by lines, and look for the shortest gap between the two "
            "shapes. It may end at a corner, or in the middle of an edge.",
            [
                "A line between two points of one class must also stay out of the band. So we join "
                "the points of each class, and look in the picture for the shortest gap between "
                "the two shapes. The next step will check what we see.",
                "This gap runs from point $@r$ to $u = @foot$, on the edge between points $@p$ and "
                "$@q$. The band must touch that whole edge, so the support vectors are $@support$."
                if others
                else "This gap runs from point $@r$ to point $@p$, so these are the "
                "support vectors.",
            ],
            [
                Mistake(
                    "Only the closest pair",
                    {i + 1, j + 1},
                    "A third point lies inside the band that those two would make.",
                )
            ],
        ),
        Step(
            "Find the hard-margin SVM. Give $w_1$, $w_2$ and $b$.",
            line,
            "$w$ points along the shortest gap. Choose its length so that $f$ changes by 2 across "
            "the gap, and then read $b$ from a support vector.",
            [
                "$w$ is perpendicular to that edge, so it is a multiple $c$ of $v = @normal$."
                if others
                else "$w$ points along the gap, so it is a multiple $c$ of $v = @normal$.",
                "The score is $@yp$ at point $@p$ and $@yr$ at point $@r$. Subtracting removes "
                r"$b$, and leaves $c \, v \cdot (x_@p - x_@r) = c \cdot (@across) = @change$. "
                "So $c = @c$, and $w = @w$.",
                r"Point $@p$ then gives $b = y_@p - w \cdot x_@p = @yp - (@score) = @b$.",
                "As a check, the functional margins are $m = @margins$, and none is below 1.",
            ],
            [
                Mistake("Sides swapped", -line, "$w$ must point towards the class $+1$."),
                Mistake("A change of 1", line / 2, "Across the band $f$ goes from $-1$ to $+1$."),
                Mistake("The sign of b", [*w, -b], "In this course $b$ is added to the score."),
            ],
            final=True,
            judge=judge,
        ),
        Step(
            r"What is the objective $\frac{1}{2}\|w\|^2$ at the optimum?",
            objective,
            "Square the two entries of $w$, add them, and halve the sum. $b$ plays no part.",
            [r"It is $\frac{1}{2}\|w\|^2 = \frac{1}{2} (@squares) = @objective$."],
            [
                Mistake("No half", 2 * objective, r"That is $\|w\|^2$."),
                Mistake("With b", objective + b**2 / 2, "The bias is not part of the objective."),
            ],
        ),
    ]
    blanks = {"points": table(X, y), "i": i + 1, "j": j + 1, "pair": dot(*[X[i] - X[j]] * 2)}
    blanks |= {"apart": apart[i, j], "p": p + 1, "q": q + 1, "r": r + 1, "foot": foot, "w": w}
    blanks |= {"support": steps[1].answer, "normal": normal, "yp": y[p], "yr": y[r], "b": b}
    blanks |= {"across": dot(normal, X[p] - X[r]), "change": 2 * y[p], "score": dot(w, X[p])}
    blanks |= {"c": w @ normal / (normal @ normal), "margins": best.functional_margins}
    blanks |= {"squares": dot(w, w), "objective": objective}
    return Task("A line can separate these four points.\n\n@points", steps, blanks, draw)
