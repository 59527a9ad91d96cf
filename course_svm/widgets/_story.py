"""The steps by which a recording does what a lecture's prompt asks of the reader."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike


class Step:
    """Something that a reader would do to a widget, and the caption of the frame that follows.

    Keywords set the controls of those names, and a list of values gives a frame for each. Then
    the button `press` is pressed, and the first panel is clicked at `click_at`, or dragged along
    the path `drag` with a frame at each stop. `{C}` in the caption is what the control C shows.
    """

    def __init__(
        self,
        caption: str,
        /,
        *,
        press: str | None = None,
        click_at: ArrayLike | None = None,
        drag: Sequence[ArrayLike] = (),
        **settings: Any,
    ) -> None:
        lengths = {len(value) for value in settings.values() if isinstance(value, list)}
        if len(lengths) > 1 or 0 in lengths:
            raise ValueError(f"The lists in the step {caption!r} must be equally long, not empty.")
        if len(drag) == 1:
            raise ValueError(f"The drag in the step {caption!r} needs a start and an end.")
        self.caption, self.press, self.click_at, self.drag = caption, press, click_at, drag
        self.settings = [
            {name: one[i] if isinstance(one, list) else one for name, one in settings.items()}
            for i in range(max(lengths, default=1))
        ]
