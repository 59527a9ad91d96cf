"""A decision tree as a flowchart."""

from typing import Any

from matplotlib.axes import Axes

from course_svm.locale import say
from course_svm.plots._style import INK, MUTED, NEGATIVE, POSITIVE


def flowchart(ax: Axes, tree: Any) -> None:
    """Draw a tree, which is a label of -1 or +1, or a triple (question, if yes, if no)."""
    leaves = depth = 0

    def place(node: Any, level: int) -> float:
        """Draw the leaves from left to right, and each question above its two answers."""
        nonlocal leaves, depth
        if isinstance(node, tuple):
            text, color, ends = node[0], INK, [place(branch, level + 1) for branch in node[1:]]
            across = sum(ends) / 2
            for end, answer in zip(ends, [say("yes"), say("no")], strict=True):
                ax.plot([across, end], [level, level + 1], color=MUTED)
                _box(ax, (across + end) / 2, level + 0.5, answer, "none")
        else:
            text, color = ("+1", POSITIVE) if node > 0 else ("−1", NEGATIVE)
            across, leaves, depth = leaves, leaves + 1, max(depth, level)
        _box(ax, across, level, text, color)
        return across

    place(tree, 0)
    ax.set(xlim=(-0.4, leaves - 0.6), ylim=(depth + 0.3, -0.3))
    ax.set_axis_off()


def _box(ax: Axes, across: float, level: float, text: str, color: str) -> None:
    look = {"boxstyle": "round,pad=0.4", "facecolor": "white", "edgecolor": color, "lw": 1.5}
    ax.text(across, level, text, ha="center", va="center", bbox=look)
