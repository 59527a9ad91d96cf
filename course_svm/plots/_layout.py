"""Figures, the window on the plane, and legends that stay off the data."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

LEGEND_MARKER_AREA = 45
_THINNEST = 4  # the ratio of a view's sides up to which its scales are equal


def figure(panels: int = 1, size: tuple[float, float] | None = None) -> Any:
    """Start a figure that fits a slide, and return its Axes, or a row of them."""
    import matplotlib.pyplot as plt  # only here, so that drawing on a given Axes needs no backend

    return plt.subplots(1, panels, figsize=size or default_size(panels), layout="constrained")[1]


def default_size(panels: int) -> tuple[float, float]:
    return (7.0, 4.0) if panels == 1 else (8.0, 3.4)


def frame(ax: Axes, X: ArrayLike, pad: float = 0.15) -> None:
    """Fix the view around the points X, with equal scales so that right angles look right.

    `pad` is the room on each side, as a share of the longer extent. For exact limits, give two
    opposite corners and `pad=0`.
    """
    X = in_the_plane(X)
    low, high = (X.min(axis=0), X.max(axis=0)) if len(X) else (-np.ones(2), np.ones(2))
    room = pad * (high - low).max() if np.any(high > low) else 1.0
    ax.set_xlim(low[0] - room, high[0] + room)
    ax.set_ylim(low[1] - room, high[1] + room)
    ax.set_aspect("equal")
    ax.set_xlabel(ax.get_xlabel() or "$x_1$")
    ax.set_ylabel(ax.get_ylabel() or "$x_2$")


def frame_table(ax: Axes, X: np.ndarray, names: Iterable[str]) -> None:
    """`frame` for two columns of real data, whose units may be too far apart for equal scales."""
    across, up = (name.replace("$", r"\$") for name in names)
    ax.set(xlabel=ax.get_xlabel() or across, ylabel=ax.get_ylabel() or up)
    frame(ax, X)
    extent = np.ptp(X, axis=0)
    if 0 < _THINNEST * extent.min() < extent.max():
        low, high = X.min(axis=0) - extent / 10, X.max(axis=0) + extent / 10
        ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="auto")


def legend(*axes: Axes) -> None:
    """List what is labelled on these Axes, each label once, to the right of the last of them."""
    entries: dict[str, Any] = {}
    for ax in axes:
        handles, labels = ax.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    current = axes[-1].get_legend()
    if current and [text.get_text() for text in current.get_texts()] == list(entries):
        return  # a widget asks on every frame, and building a legend is slow
    key = axes[-1].legend(
        entries.values(), list(entries), loc="upper left", bbox_to_anchor=(1.02, 1), frameon=False
    )
    for handle in key.legend_handles:
        if handle is not None and hasattr(handle, "set_sizes"):
            handle.set_sizes([LEGEND_MARKER_AREA])


def in_the_plane(X: ArrayLike) -> np.ndarray:
    """X as an array of shape (n, 2). One point may be given as a plain pair."""
    X = np.asarray(X, dtype=float)
    if X.size == 0 or X.shape == (2,):
        return X.reshape(-1, 2)
    if X.ndim != 2 or X.shape[1] != 2:
        raise ValueError(
            "A plot needs points with two features, such as [(1, 2), (3, 0), (4, 4)], "
            f"but it was given an array of shape {X.shape}."
        )
    if not np.isfinite(X).all():
        raise ValueError("A plot needs finite coordinates, but X holds NaN or infinity.")
    return X
