"""Take out of `nbgrader_config.py` whatever belongs to one term or to that term's folder."""

import ast
import io
import os
import re
import tokenize
from collections.abc import Iterator
from pathlib import Path

from sqlalchemy import make_url

from course_svm._errors import CourseError
from course_svm.classroom._course.database import file_of
from course_svm.classroom._course.folder import CONFIG_FILE, Course

_OF_STUDENTS = (
    *("Lateness.extensions", "Lateness.standing_extensions", "Grading.any_id"),
    *("CourseDirectory.student_id", "CourseDirectory.student_id_exclude"),
    *("CourseDirectory.db_students", "CourseDirectory.db_assignments"),  # of older nbgraders
)
_OF_A_TERM = (*_OF_STUDENTS, "CourseDirectory.root", "CourseDirectory.db_url")


def for_next_term(old: Path) -> tuple[bytes, list[str]]:
    """The course's settings for another folder and class, and the names of those left out."""
    content = (old / CONFIG_FILE).read_bytes()
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
        text = _with_relative_paths(content.decode(encoding), old)
        statements = list(_of_a_term(ast.parse(text)))
    except (SyntaxError, ValueError) as error:
        raise CourseError(f"{old / CONFIG_FILE} has an error: {error}") from None
    lines = text.encode().splitlines(keepends=True)  # since `ast` counts columns in UTF-8
    for statement in reversed(statements):
        _take_out(statement, lines)
    left_out = sorted({name for statement in statements for name in _named_in(statement)})
    return b"".join(lines).decode().encode(encoding), left_out


def _with_relative_paths(text: str, old: Path) -> str:
    """A path into the old folder, such as a header's, then leads into the new one."""
    for folder in (old.resolve(), old.absolute()):
        for spelling in (str(folder), folder.as_posix(), repr(str(folder))[1:-1]):
            text = re.sub(rf"""(?<=["']){re.escape(spelling)}(?=[/\\"'])""", ".", text)
    return text


def _of_a_term(node: ast.AST) -> Iterator[ast.stmt]:
    for inner in ast.iter_child_nodes(node):
        if isinstance(inner, ast.stmt) and _is_of_a_term(inner):
            yield inner
        else:
            yield from _of_a_term(inner)


def _is_of_a_term(statement: ast.stmt) -> bool:
    """Whether it does nothing but make such a setting, or add to one."""
    match statement:
        case ast.Assign(targets=[target]) | ast.AugAssign(target) | ast.Expr(ast.Call(target)):
            return bool(_named_in(target))
        case ast.With(body=body) | ast.For(body=body, orelse=[]):  # it may read last term's files
            return all(map(_is_of_a_term, body))
    return False


def _named_in(node: ast.AST) -> list[str]:
    names = [
        f"{one.value.attr}.{one.attr}"
        for one in ast.walk(node)
        if isinstance(one, ast.Attribute) and isinstance(one.value, ast.Attribute)
    ]
    return [f"c.{name}" for name in names if name in _OF_A_TERM]


def _take_out(statement: ast.stmt, lines: list[bytes]) -> None:
    """The comment after it goes too, as it may say why a student had more time."""
    first, last = statement.lineno - 1, statement.end_lineno or statement.lineno
    before = lines[first][: statement.col_offset]
    after = lines[last - 1][statement.end_col_offset :]
    note = f"# {_named_in(statement)[0]} stayed with last term.\n".encode()
    if after.lstrip().startswith(b";"):
        lines[first:last] = [before + b"pass" + after]
    else:
        lines[first:last] = [before + b"pass  " + note if before else note]


def refuse_last_term(course: Course, old: Path) -> None:
    """The settings are a program, so only running them shows that nothing of last term is left."""
    root, old = course.root.resolve(), old.resolve()
    gradebook = file_of(make_url(course.directory.db_url))
    places = {"CourseDirectory.db_url": gradebook or old} | {
        f"CourseDirectory.{name}": root / folder
        for name, folder in course.directory.trait_values(config=True).items()
        if name.endswith("_directory")
    }
    found = [name for name, place in places.items() if not place.resolve().is_relative_to(root)]
    for section, settings in course.config.items():
        for key, value in settings.items() if isinstance(settings, dict) else ():
            name = f"{section}.{key}"
            if (name in _OF_STUDENTS and value) or _leads_into(old, value):
                found.append(name)
    if found:
        raise CourseError(
            f"c.{found[0]} would tie the new course to last term, so no course was made. Take that "
            f"setting out of {old / CONFIG_FILE}, or out of the {CONFIG_FILE} in a folder of "
            "`jupyter --paths`, and run this again."
        )


def _leads_into(folder: Path, value: object) -> bool:
    if isinstance(value, list | tuple):
        return any(_leads_into(folder, one) for one in value)
    is_path = isinstance(value, str | Path) and Path(value).is_absolute()
    return is_path and Path(os.path.realpath(str(value))).is_relative_to(folder)
