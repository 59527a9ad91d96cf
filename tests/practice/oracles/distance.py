import numpy as np


def solve(blanks):
    w, b, x, y = (np.array(blanks[name], dtype=float) for name in "wbxy")
    # The shortest move that reaches the line, by least squares.
    move = np.linalg.lstsq([w], [-b - w @ x])[0]
    distance, score = np.hypot(*move), w @ x + b
    margin = distance if np.sign(score) == y else -distance
    symbols = {"w": w, "b": b, "x": x, "y": y, "f(x)": score, r"\|w\|": np.hypot(*w)}
    return [score, np.hypot(*w), distance, margin], symbols
