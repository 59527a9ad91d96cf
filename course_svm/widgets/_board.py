"""Labelled points that a student edits with the pointer."""

import numpy as np
from numpy.typing import ArrayLike

from course_svm.locale import say
from course_svm.plots._points import labelled
from course_svm.widgets._pointer import Pointer

MAX_POINTS = 500  # every frame solves the problem afresh

_USUAL_VIEW = np.array([[-4.2, -3.2], [4.2, 3.2]])


class Board:
    """Points `X`, labels `y`, and the opposite corners of a `view` that holds them."""

    def __init__(self, X: ArrayLike, y: ArrayLike) -> None:
        self.load(X, y)

    def load(self, X: ArrayLike, y: ArrayLike) -> None:
        X, y = labelled(X, y)
        if len(y) > MAX_POINTS:
            raise ValueError(
                say(
                    "At most {most} points fit here, not {n}. Take a sample.",
                    most=MAX_POINTS,
                    n=len(y),
                )
            )
        self.X, self.y, self.view = X.copy(), y.copy(), _view_of(X)
        self._held: int | None = None
        self._grip = np.zeros(2)  # from the pointer to the point that it holds

    def clear(self) -> None:
        self.X, self.y, self._held = self.X[:0], self.y[:0], None

    def held(self) -> np.ndarray | None:
        """Where the point is that the last press picked up."""
        return None if self._held is None else self.X[self._held]

    @property
    def full(self) -> bool:
        return len(self.y) >= MAX_POINTS

    def edit(self, pointer: Pointer, label: int) -> None:
        """Pick up, move or delete a point, or add one with this label. Label 0 only deletes."""
        if not pointer.pressed:
            if self._held is not None:
                self.X[self._held] = pointer.position + self._grip
            return
        hit, self._held = pointer.hit(self.X), None
        if pointer.secondary or label == 0:
            if hit is not None:
                self.X, self.y = np.delete(self.X, hit, axis=0), np.delete(self.y, hit)
        elif hit is not None:
            self._held, self._grip = hit, self.X[hit] - pointer.position
        elif not self.full:
            self.X, self.y = np.vstack([self.X, pointer.position]), np.append(self.y, label)
            self._held, self._grip = len(self.y) - 1, np.zeros(2)


def _view_of(X: np.ndarray) -> np.ndarray:
    """The usual view if the points suit it, else one of the same shape around them."""
    spread = np.ptp(X, axis=0) if len(X) else np.zeros(2)
    if np.all(abs(X) < _USUAL_VIEW[1]) and not 0 < spread.max() < 1:
        return _USUAL_VIEW
    zoom = 0.65 * np.max(spread / _USUAL_VIEW[1]) or 1
    return X.min(axis=0) + spread / 2 + zoom * _USUAL_VIEW
