"""What a notebook that runs alone does in the student's kernel, as in Colab or VS Code.

It travels inside the notebook, so it imports nothing of ours that the notebook does not carry.
"""

import builtins
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from course_svm._files.folded import BESIDE, CONTENTS, TABLE, folded_in, unfolded
from course_svm.locale import LANGUAGE_VARIABLE, say
from course_svm.student.alone.packages import name_missing_package, require_packages

_UNPACKED = Path(__file__).parents[3]


def start() -> None:
    """The set-up cell calls this, as often as it is run."""
    contents = json.loads((_UNPACKED / CONTENTS).read_bytes())
    os.environ[LANGUAGE_VARIABLE] = contents["language"]
    require_packages(contents["needs"])
    _put_files_beside()
    from course_svm.student.alone.homework import Homework  # only now, since it needs numpy

    shell = sys.modules["IPython"].get_ipython()
    earlier = getattr(shell, "course_svm_homework", None)
    rows = earlier.rows if isinstance(earlier, Homework) else {}
    homework = Homework(shell, contents, rows) if contents["questions"] else None
    shell.course_svm_homework = homework
    code = contents["code"] | {TABLE: "get_ipython().course_svm_homework.show_table()"}

    def unfold(lines: list[str]) -> list[str]:
        """IPython runs the result as if it had been typed, so the cell behaves as any other."""
        cell = "".join(lines)
        if all(verb == "run" and name in code for verb, name in folded_in(cell)):
            return unfolded(cell, code).splitlines(keepends=True)
        return lines

    def run_folded(name: str) -> None:
        """Runs a folded cell. It must stand alone on its line, as in that cell."""
        raise LookupError(
            say("No folded cell was run for {name!r}. Undo your change to this line.", name=name)
        )

    def show_folded(name: str) -> None:
        """Print the code of the cell that says `run_folded(name)`."""
        print(code.get(name) or say("The folded cells are called: {names}.", names=", ".join(code)))

    def before_a_cell(info: Any) -> None:
        if homework and info.store_history:  # editors also run code of their own
            homework.begin(info.raw_cell)

    def after_a_cell(result: Any) -> None:
        if result and result.info.store_history:
            name_missing_package(result.error_in_exec, contents["packages"])
            if homework:
                homework.record(result)

    vars(builtins).update(run_folded=run_folded, show_folded=show_folded)  # out of %reset's reach
    _put_in(shell.input_transformers_cleanup, unfold)
    _put_in(shell.events.callbacks["pre_run_cell"], before_a_cell)
    _put_in(shell.events.callbacks["post_run_cell"], after_a_cell)
    print(say("Ready."))


def _put_in(hooks: list[Callable[..., Any]], hook: Callable[..., Any]) -> None:
    """In place of the one from an earlier run of the set-up."""
    hooks[:] = [one for one in hooks if getattr(one, "__module__", "") != __name__] + [hook]


def _put_files_beside() -> None:
    """A file that is there already may hold the student's work, so it stays."""
    folder = _UNPACKED / BESIDE
    for ours in sorted(one for one in folder.rglob("*") if one.is_file()):
        theirs = ours.relative_to(folder)
        if not theirs.exists():
            theirs.parent.mkdir(parents=True, exist_ok=True)
            theirs.write_bytes(ours.read_bytes())
        elif theirs.read_bytes() != ours.read_bytes():
            print(
                say(
                    "The file {file} here is not the one that came with this notebook. "
                    "To get that one, rename yours and run this cell again.",
                    file=theirs,
                )
            )
