"""Time the week of a class that hands in photographs, from the download to feedback.

    python benchmarks/handwritten.py          # 250 students, with 8 photographs each
    python benchmarks/handwritten.py 20

The photographs are simulated: 12 million pixels of scribbles on unevenly lit paper, with a camera's
noise. The peer of `grade` is a Pillow loop on one core, timed for one student and multiplied.
"""

import io
import shutil
import statistics
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from pathlib import Path

import nbformat
import numpy as np
import week
from PIL import Image, ImageDraw

from course_svm.classroom._assignment.generate import generate
from course_svm.classroom._course import installed
from course_svm.classroom._course.folder import CONFIG_FILE, Course
from course_svm.classroom._pages.marking.desk import Desk

PAGES = 8
WIDTH, HEIGHT = 3024, 4032


def scribbled(seed: int) -> Image.Image:
    rng = np.random.default_rng(seed)
    paper = Image.new("L", (WIDTH, HEIGHT), 255)
    for y in range(300, HEIGHT - 200, 130):
        for x in range(200, WIDTH - 400, 320):
            strokes = np.c_[x + np.arange(0, 240, 12), y + rng.integers(-35, 35, 20)]
            ImageDraw.Draw(paper).line(strokes.ravel().tolist(), 50, width=6)
    lit = np.asarray(paper) * np.linspace(0.7, 0.9, WIDTH)
    noisy = lit[..., None] * [1, 0.97, 0.9] + rng.normal(0, 3, (HEIGHT, WIDTH, 3))
    return Image.fromarray(noisy.clip(0, 255).astype(np.uint8))


def photograph(page: Image.Image, student: str) -> bytes:
    """Signed, since a packet would carry equal pages only once."""
    ImageDraw.Draw(signed := page.copy()).text((200, 60), student, "black", font_size=120)
    signed.save(file := io.BytesIO(), "JPEG", quality=90)
    return file.getvalue()


def plain_pillow(photographs: list[bytes]) -> None:
    for content in photographs:
        picture = Image.open(io.BytesIO(content))
        picture.thumbnail((1800, 1800))
        picture.save(io.BytesIO(), "WEBP", quality=55, method=2)


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def megabytes(pattern: str) -> str:
    sizes = [path.stat().st_size / 1e6 for path in Path().glob(pattern)]
    return f"files: {len(sizes)}; MB: {sum(sizes):,.0f} in all, {max(sizes):.1f} at most"


def main(size: int) -> None:
    Path("source/quiz").mkdir(parents=True)
    nbformat.write(week.master(), "source/quiz/quiz.ipynb")
    shutil.copyfile(installed.masters() / CONFIG_FILE, CONFIG_FILE)
    generate(course := Course.open(), "quiz")
    ids, pages = [f"s{n:05}" for n in range(size)], list(map(scribbled, range(PAGES)))
    Path("class.csv").write_text("\n".join(["id", *ids]), encoding="utf-8")
    week.timed("roster class.csv")
    with zipfile.ZipFile("photographs.zip", "w") as archive:
        for student in ids:
            photographs = [photograph(page, student) for page in pages]
            for number, content in enumerate(photographs):
                archive.writestr(f"{student}/IMG_{number}.jpg", content)

    print(f"{size} students. The download is {megabytes('photographs.zip')}")
    print(f"{size * seconds(partial(plain_pillow, photographs)):7.1f} s  a plain Pillow loop")
    for command, written in [
        ("collect quiz photographs.zip", "submitted/*/quiz/*.jpg"),
        ("grade quiz", "autograded/*/quiz/*/*.webp"),
        ("grade quiz", ""),
        ("status quiz", ""),
        ("mark quiz --packets ann", "marking/*.html"),
        ("feedback quiz", "feedback/*/quiz/*.html"),
    ]:
        taken = seconds(partial(week.timed, command))
        print(f"{taken:7.1f} s  {command:30} {written and megabytes(written)}")
    print(f"{seconds(partial(Desk, course, 'quiz')):7.1f} s  start marking")
    desk = Desk(course, "quiz")
    shown = (seconds(lambda s=s: desk.work("quiz/test0", s, desk.script(s))) for s in ids)
    print(f"{statistics.median(shown):7.3f} s  show an answer")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        main(int(sys.argv[1]) if sys.argv[1:] else 250)
