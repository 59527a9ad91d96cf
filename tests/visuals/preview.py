"""Look at a lecture as a class will: as slides, and in JupyterLab.

    python -m tests.visuals.preview lectures/01_margin_geometry.ipynb FOLDER

saves pictures of both in FOLDER, and exits with 1 if a slide is too full or a formula is broken.
"""

import argparse
import io
import shutil
import sys
import tempfile
from pathlib import Path

from PIL import Image

from course_svm.publishing.slides import deck
from tests.browser import chromium_page, run_notebook, running_lab
from tests.publishing.lecture import typeset

SMALLEST_SCALE = 0.7  # a slide that must shrink further cannot be read from the back of a room


def slides(page, lecture, folder):
    """Save the slides, six to a sheet, and return what is wrong with them."""
    file = folder / f"{lecture.stem}.html"
    file.write_text(deck(lecture), encoding="utf-8")
    page.set_viewport_size({"width": 800, "height": 500})
    faults = [f"Bad TeX: {formula!r}" for formula in typeset(page, file)]
    pictures, last = [], None
    while (shot := page.screenshot()) != last:  # a recording takes a key for each of its frames
        pictures.append(Image.open(io.BytesIO(last := shot)))
        content = page.locator(".current .content")
        if (scale := float(content.evaluate("content => content.style.scale"))) < SMALLEST_SCALE:
            faults.append(f"A slide shrinks to {scale:.0%}: {content.inner_text()[:50]!r}")
        page.keyboard.press("ArrowRight")
    _save_sheets(pictures, 2, 3, folder / "slides")
    return faults


def lab(page, lecture, folder):
    """Save the lecture as JupyterLab shows it once run, and return what is wrong with it."""
    with tempfile.TemporaryDirectory() as workspace:
        shutil.copy(lecture, workspace)
        with running_lab(workspace) as url:
            page.set_viewport_size({"width": 1000, "height": 1500})
            run_notebook(page, url, lecture.name)
            page.evaluate("jupyterapp.shell.collapseLeft()")
            view = page.locator(".jp-NotebookPanel:visible .jp-WindowedPanel-outer")
            view.evaluate("view => view.scrollTo(0, 0)")
            pictures, faults, moved = [], set(), True
            while moved:
                page.wait_for_timeout(1500)  # cells are rendered as they scroll into view
                pictures.append(Image.open(io.BytesIO(view.screenshot())))
                errors = "mjx-merror, [data-mime-type='application/vnd.jupyter.stderr']"
                faults |= set(view.locator(errors).all_text_contents())
                moved = view.evaluate("""view => {
                    const before = view.scrollTop;
                    view.scrollBy(0, view.clientHeight - 60);
                    return view.scrollTop > before + 1;
                }""")
    _save_sheets(pictures, 2, 1, folder / "lab")
    return [f"JupyterLab shows an error: {fault}" for fault in faults]


def _save_sheets(pictures, columns, rows, stem):
    for old in stem.parent.glob(f"{stem.name}-*.png"):
        old.unlink()
    width, height = (side + 6 for side in pictures[0].size)
    for number, first in enumerate(range(0, len(pictures), columns * rows), start=1):
        sheet = Image.new("RGB", (columns * width, rows * height), "gray")
        for place, picture in enumerate(pictures[first : first + columns * rows]):
            sheet.paste(picture, (place % columns * width, place // columns * height))
        sheet.save(f"{stem}-{number:02}.png")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lecture", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=["slides", "lab"])
    args = parser.parse_args()
    folder = args.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    faults = []
    with chromium_page() as page:
        if args.only != "lab":
            faults += slides(page, args.lecture, folder)
        if args.only != "slides":
            faults += lab(page, args.lecture, folder)
    print(*faults, f"The pictures are in {folder}.", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
