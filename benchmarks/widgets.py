"""Frames a second during a sustained drag, in JupyterLab in Chromium.

    python -m benchmarks.widgets [--rounds N] [--seconds S] [--case NAME]

The playground is measured against the usual cell: `interact`, scikit-learn and `contourf`. Both
have 200 points, a grid of 200 by 200 and a figure of 7 by 4 inches. Three drags take turns: one of
our points round a circle at C = 10, then our slider and the usual slider between C = 1 and 100.
The mouse moves at every refresh of the display. A frame counts if it is a new picture from the
kernel, decoded and in place at a refresh. The point that the browser moves alone does not count.
A slider moves in steps, so not every move gives it a new value. No figure can show more frames than
it is offered values, and the report gives that ceiling.
"""

import argparse
import tempfile
from pathlib import Path

import nbformat
import numpy as np

from course_svm import datasets, widgets
from tests.browser import chromium_page, on_page, run_notebook, running_lab

CASES = {
    "linear-separable": ("linear", "separable"),
    "linear-overlapping": ("linear", "blobs"),
    "rbf-moons": ("RBF", "moons"),
}

OURS = """
from course_svm import datasets, widgets

X, y = datasets.{data}(n=200)
widgets.playground(X, y, kernel="{kernel}", C=10)
"""
USUAL = """
import matplotlib.pyplot as plt
import numpy as np
from ipywidgets import FloatLogSlider, interact
from sklearn.svm import SVC

x1, x2 = np.meshgrid(np.linspace(-4.2, 4.2, 200), np.linspace(-3.2, 3.2, 200))
grid = np.c_[x1.ravel(), x2.ravel()]

@interact(C=FloatLogSlider(10, min=-2, max=4))
def show(C):
    model = SVC(kernel="{kernel}".lower(), C=C, gamma=1).fit(X, y)
    f = model.decision_function(grid).reshape(x1.shape)
    plt.figure(figsize=(7, 4))
    plt.contourf(x1, x2, f, alpha=0.3)
    plt.contour(x1, x2, f, levels=[-1, 0, 1], colors="k")
    plt.scatter(*X.T, c=y)
    plt.scatter(*model.support_vectors_.T, s=100, facecolors="none", edgecolors="k")
    plt.show()
"""
# Moves the pressed mouse round an ellipse that starts and ends at (x, y). Resolves with the frames
# a second, the milliseconds from the last move to the last frame, and the new values a second.
DRAG = """async (cell, {x, y, width, height, turns, seconds, onPicture}) => {
    let changed = false;
    const watcher = new MutationObserver(() => (changed = true));
    const canvas = cell.querySelector(".svm-picture");
    if (canvas) watcher.observe(canvas, {attributeFilter: ["aria-label"]});
    let image = cell.querySelector("img");
    function hasNewPicture() {
        const now = cell.querySelector("img");
        const fresh = canvas ? changed : now?.complete && now !== image;
        if (fresh) [changed, image] = [false, now];
        return fresh;
    }
    const times = [];
    async function refresh() {
        await new Promise(requestAnimationFrame);
        if (hasNewPicture()) times.push(performance.now());
    }

    const readout = cell.querySelector(".widget-readout");
    let [value, values] = [readout.textContent, 0];
    const start = performance.now();
    for (let share = 0; share < 1; ) {
        await refresh();
        share = Math.min(1, (performance.now() - start) / (1000 * seconds));
        const angle = 2 * Math.PI * Math.round(turns * seconds) * share;
        const at = {
            clientX: x + width * Math.sin(angle), clientY: y + height * (1 - Math.cos(angle)),
            buttons: 1, bubbles: true,
        };
        if (onPicture) canvas.dispatchEvent(new PointerEvent("pointermove", at));
        else document.documentElement.dispatchEvent(new MouseEvent("mousemove", at));
        if (onPicture || readout.textContent !== value) values++;
        value = readout.textContent;
    }
    const end = performance.now();
    const rate = (1000 * (times.length - 1)) / (times.at(-1) - times[0]);
    while (performance.now() - Math.max(end, times.at(-1)) < (canvas ? 400 : 1000)) await refresh();
    watcher.disconnect();
    return [rate, Math.max(0, times.at(-1) - end), (1000 * values) / (end - start)];
}"""


def drag(cell, x, y, **path):
    mouse = cell.page.mouse
    mouse.move(x, y)
    mouse.down()
    result = cell.evaluate(DRAG, {"x": x, "y": y, **path})
    mouse.up()
    return result


def drag_slider(cell, seconds):
    handle = cell.locator(".noUi-handle").first.bounding_box()
    decade = cell.locator(".noUi-base").first.bounding_box()["width"] / 6
    x, y = handle["x"] + handle["width"] / 2, handle["y"] + handle["height"] / 2
    return drag(cell, x, y, width=decade, height=0, turns=1.3, seconds=seconds)


def drag_point(cell, twin, point, seconds):
    x, y = on_page(cell, twin, point)
    return drag(cell, x, y, width=30, height=30, turns=0.7, seconds=seconds, onPicture=True)


def measure(page, url, folder, case, rounds, seconds):
    """An array of rounds by drags (point, slider, usual) by (frame rate, lag, ceiling)."""
    kernel, data = CASES[case]
    sources = [source.format(kernel=kernel, data=data) for source in (OURS, USUAL)]
    folded = {"jupyter": {"source_hidden": True}}  # so that both pictures are on the screen
    notebook = nbformat.v4.new_notebook()
    notebook.cells = [nbformat.v4.new_code_cell(source, metadata=folded) for source in sources]
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, folder / f"{case}.ipynb")
    run_notebook(page, url, f"{case}.ipynb")
    ours, usual = (page.locator(".jp-CodeCell").nth(i) for i in (0, 1))
    usual.locator("img").wait_for()
    ours.locator(".svm-picture[aria-label]").wait_for()

    X, y = getattr(datasets, data)(n=200)
    twin = widgets.playground(X, y, kernel=kernel)
    middle = X[np.linalg.norm(X, axis=1).argmin()]  # near the boundary, so that it moves it
    return np.array(
        [
            [
                drag_point(ours, twin, middle, seconds),
                drag_slider(ours, seconds),
                drag_slider(usual, seconds),
            ]
            for _ in range(rounds)
        ]
    )


def report(case, results):
    rates, lags, ceilings = np.moveaxis(results, -1, 0)
    ratios = rates / rates[:, -1:]
    print(f"\n{case:20} frames/s  median ratio  lowest ratio  last frame after, ms  values/s")
    for i, name in enumerate(["our point", "our slider", "usual slider"]):
        print(
            f"  {name:18} {np.median(rates[:, i]):8.1f} {np.median(ratios[:, i]):13.1f} "
            f"{ratios[:, i].min():13.1f} {np.median(lags[:, i]):21.0f} "
            f"{np.median(ceilings[:, i]):9.1f}",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=3)
    parser.add_argument("--case", choices=CASES, action="append")
    args = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        running_lab(folder) as url,
        chromium_page(width=1100, height=1250) as page,
    ):
        for case in args.case or CASES:
            report(case, measure(page, url, Path(folder), case, args.rounds, args.seconds))


if __name__ == "__main__":
    main()
