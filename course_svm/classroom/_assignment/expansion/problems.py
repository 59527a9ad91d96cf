"""In a notebook with several problems, make each check ask for the data of its own."""

import ast
import re

from nbgrader.utils import is_solution

from course_svm._errors import CourseError
from course_svm.classroom._assignment.cells import Cells, grade_id, is_problem, is_test, label
from course_svm.classroom._assignment.scopes import Code, Role

CALLED = re.compile(r"""\bcalled=["'](.*?)["']""")


def tell_problems_apart(cells: Cells) -> None:
    """A call to `given` means the nearest problem above it, or one further up that has the data."""
    if sum(map(is_problem, cells)) < 2:
        return
    above: list[tuple[str, set[str | None]]] = []  # what each is called, and the names of its data
    for cell in (cell for cell in cells if cell.cell_type == "code"):
        code = Code(cell.source)
        for call in code.calls("checks.problem") if is_problem(cell) else []:
            settings = {one.arg: getattr(one.value, "value", "") for one in call.keywords}
            above.append((str(settings.get("called") or grade_id(cell)), set(settings)))
            _add(code, call, "called", above[-1][0])
        for call in code.calls("checks.given") if above else []:
            wanted = {one.value for one in call.args if isinstance(one, ast.Constant)}
            having = [name for name, data in above if wanted <= data]
            _add(code, call, "of", having[-1] if having else above[-1][0])
        cell.source = code.edited()


def refuse_shared_answers(cells: Cells) -> None:
    """Run again, the check of an earlier problem would be given a later problem's answer."""
    earlier: set[str] = set()
    asked: set[str] = set()
    for cell in cells[next((at for at, one in enumerate(cells) if is_problem(one)), len(cells)) :]:
        code = Code(cell.source if cell.cell_type == "code" else "")
        earlier |= asked if is_problem(cell) else set()
        asked |= code.names(Role.ASKS) if is_test(cell) else set()
        if is_solution(cell) and (shared := earlier & code.names(Role.SETS)):
            raise CourseError(
                f"In the master, {label(cell)} sets `{min(shared)}`, which is also the answer to "
                "an earlier problem. That problem's check would change its verdict when a student "
                "runs it again, so give one of the two another name."
            )


def _add(code: Code, call: ast.Call, keyword: str, name: str) -> None:
    if keyword not in [one.arg for one in call.keywords]:
        last = max([call.func, *call.args, *call.keywords], key=lambda one: code.span(one)[1])
        end, quoted = code.span(call)[1] - 1, f"'{name}'" if code.in_text(call) else f'"{name}"'
        if last is call.func:
            code.replace(end, end, f"{keyword}={quoted}")
        elif "," in code.source[code.span(last)[1] : end]:  # one argument to a line
            at = code.source.index(",", code.span(last)[1]) + 1
            code.replace(at, at, f"\n{' ' * vars(last)['col_offset']}{keyword}={quoted},")
        else:
            at = len(code.source[:end].rstrip())
            code.replace(at, at, f", {keyword}={quoted}")
