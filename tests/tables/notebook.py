"""Run "Your own data" on a table, in this process, as Run All would.

    python -m tests.tables.notebook FILE TARGET [SETTING=VALUE ...]

prints what the learner reads, and the time that it took.
"""

import ast
import sys
import time
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import pandas as pd

from course_svm.tables import TableError

NOTEBOOK = Path(__file__).parents[2] / "lectures" / "your_own_data.ipynb"


def run(until=None, after=None, **settings):
    """The notebook's variables. `after` maps a cell's id to a function that may change them."""
    names = {}
    changes = {"settings": lambda names: names.update(settings), **(after or {})}
    cells = [cell for cell in nbformat.read(NOTEBOOK, 4).cells if cell.cell_type == "code"]
    with plt.rc_context(), pd.option_context("display.width", 200):
        for cell in cells:
            code = ast.parse(cell.source.replace("%reset -f", ""))
            last = code.body.pop() if isinstance(code.body[-1], ast.Expr) else None
            exec(compile(code, cell.id, "exec"), names)
            if last and isinstance(shown := eval(ast.unparse(last), names), pd.DataFrame):
                print(shown)
            changes.get(cell.id, lambda names: None)(names)
            if cell.id == until:
                break
        for number in plt.get_fignums():
            plt.figure(number).canvas.draw()
        plt.close("all")
    return names


if __name__ == "__main__":
    file, target, *others = sys.argv[1:]
    pairs = (other.split("=", 1) for other in others)
    start = time.perf_counter()
    try:
        run(FILE=file, TARGET=target, **{name: ast.literal_eval(value) for name, value in pairs})
    except TableError as error:
        print("Stopped:", error)
    print(f"Took {time.process_time():.0f} CPU seconds, {time.perf_counter() - start:.0f} s in all")
