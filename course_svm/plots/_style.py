"""Colours, from the Okabe-Ito palette for colour-blind readers. Classes also differ in shape."""

POSITIVE = "#0072B2"  # blue
NEGATIVE = "#E69F00"  # orange
ACCENT = "#D55E00"  # vermilion: slack, mistakes, the thing to look at
GOOD = "#009E73"  # green: the optimum, a condition that holds
INK = "#222222"
MUTED = "#8A8A8A"

CLASS_COLOURS = [NEGATIVE, POSITIVE, GOOD, "#CC79A7", "#56B4E9", ACCENT, MUTED]
