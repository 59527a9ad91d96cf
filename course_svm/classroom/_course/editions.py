"""Our lectures and masters, in the language of the course or workspace that is to get them."""

from pathlib import Path

from course_svm._errors import CourseError
from course_svm.classroom._course import installed
from course_svm.classroom._course.files import Files
from course_svm.locale import ENGLISH, language, languages, lecture_catalogue, master_catalogues


def named(typed: str) -> str:
    """The language that `zh`, `ZH` or `zh-CN` stands for."""
    known = {code.casefold(): code for code in languages()}
    code = typed.strip().casefold().replace("-", "_").removesuffix("_cn").removesuffix("_hans")
    if code not in known:
        raise CourseError(
            f"There is no edition in {typed!r}. Choose from: {', '.join(languages())}."
        )
    return known[code]


def of_file(path: Path) -> bytes:
    return _in_language(path, path.read_bytes())


def of_folder(folder: Path, files: Files) -> Files:
    """`files` were read from `folder`."""
    return {name: _in_language(folder / name, content) for name, content in files.items()}


def _in_language(path: Path, content: bytes) -> bytes:
    """Only our own notebooks are translated. Anyone else's are as their author wants them."""
    if language() == ENGLISH or not (catalogues := _catalogues_for(path)):
        return content
    from course_svm.locale.catalogues import known_in, translated  # English needs no Babel

    return translated(content, known_in(catalogues))


def _catalogues_for(path: Path) -> list[Path]:
    if path.suffix != ".ipynb":
        return []
    if path.parent == installed.notebooks() / "lectures" and installed.has_editions():
        return [lecture_catalogue(language(), path.stem)]
    folder = path.parent.parent.parent / "locale" / language()
    if folder.is_dir() and (folder.parents[1] / "attempts").is_dir():  # as in `installed.masters`
        return master_catalogues(folder, path.stem)
    return []
