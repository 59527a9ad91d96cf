"""What a notebook that runs alone does in the student's kernel, as in Colab or VS Code.

It travels inside the notebook, so it imports nothing of ours that the notebook does not carry.
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from course_svm._files.folded import BESIDE, CONTENTS, TABLE, folded_in, unfolded
from course_svm.student.alone.packages import name_missing_package, require_packages

_UNPACKED = Path(__file__).parents[3]


def start() -> None:
    """The set-up cell calls this. Running that cell again begins afresh."""
    contents = json.loads((_UNPACKED / CONTENTS).read_bytes())
    require_packages(contents["needs"])
    _put_files_beside()
    from course_svm.student.alone.homework import Homework  # only now, since it needs numpy

    shell = sys.modules["IPython"].get_ipython()
    homework = Homework(shell, contents) if contents["questions"] else None
    shell.course_svm_homework = homework
    code = contents["code"] | {TABLE: "get_ipython().course_svm_homework.show_table()"}

    def unfold(lines: list[str]) -> list[str]:
        return _to_run("".join(lines), code).splitlines(keepends=True)

    def after_a_cell(result: Any) -> None:
        if result and result.info.store_history:  # editors also run code of their own
            name_missing_package(result.error_in_exec, contents["packages"])
            if homework:
                homework.record(result)

    _put_in(shell.input_transformers_cleanup, unfold)
    _put_in(shell.events.callbacks["post_run_cell"], after_a_cell)
    print("Ready.")


def _to_run(cell: str, code: dict[str, str]) -> str:
    """IPython runs this as if it had been typed, so a folded cell behaves as any other does."""
    asked = folded_in(cell)
    if unknown := [name for _, name in asked if name not in code]:
        return f"raise LookupError('This notebook has no folded cell called {unknown[0]}.')\n"
    shown = {name: f"print({code[name]!r})" for verb, name in asked if verb == "show"}
    return unfolded(cell, code | shown)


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
                f"The file {theirs} here is not the one that came with this notebook. "
                "To get that one, rename yours and run this cell again."
            )
