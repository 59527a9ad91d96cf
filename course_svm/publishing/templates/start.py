"""Install the course from the wheel beside this file, if it is new, and open it in JupyterLab.

Any Python 3 must be able to run this as far as the message about its version.
"""

import os
import subprocess
import sys
from pathlib import Path

OLDEST_PYTHON = (3, 11)
ENVIRONMENT = Path.home() / ".svm-course-python"
INSTALLED = ENVIRONMENT / "installed-wheel.txt"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
phrase = str  # marks a message for the catalogue. A handout has it translated in its place.


def main() -> int:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(
            phrase("The course needs Python 3.11 or later, and this is {version}").format(
                version=sys.version.split()[0]
            )
        )
    # A wheel's name holds the time at which it was made, so the newest sorts last.
    wheels = sorted(Path(__file__).resolve().parent.glob("course_svm-*.whl"), key=made_at)
    if not wheels:
        sys.exit(
            phrase("The course's .whl file is not beside start.py. Unpack the whole zip first.")
        )
    has_course = PYTHON.exists() and INSTALLED.exists()
    if not has_course or made_at(wheels[-1]) > INSTALLED.read_text(encoding="utf-8"):
        install(wheels[-1], has_course)
    lab = subprocess.Popen([PYTHON, "-m", "course_svm", "lab", *sys.argv[1:]], cwd=Path.home())
    while lab.poll() is None:
        try:
            lab.wait()
        except KeyboardInterrupt:  # JupyterLab hears it too, and asks whether to stop
            continue
    return lab.returncode


def made_at(wheel: Path) -> str:
    return wheel.name.partition("+")[2].partition("-")[0]


def install(wheel: Path, has_environment: bool) -> None:
    print(phrase("Installing the course. The first time, this takes a few minutes."), flush=True)
    if not has_environment and subprocess.call(
        [sys.executable, "-m", "venv", "--clear", ENVIRONMENT]
    ):
        sys.exit(
            phrase("Python could not make an environment. On Ubuntu: sudo apt install python3-venv")
        )
    if subprocess.call([PYTHON, "-m", "pip", "install", "--disable-pip-version-check", wheel]):
        sys.exit(phrase("The installation stopped. Check your connection, and run this again."))
    INSTALLED.write_text(made_at(wheel), encoding="utf-8")


if __name__ == "__main__":
    sys.exit(main())
