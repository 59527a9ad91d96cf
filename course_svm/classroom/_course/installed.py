"""Find the notebooks that this machine has for its class, and tell a course from a workspace."""

from importlib.metadata import PackageNotFoundError, distribution
from importlib.util import find_spec
from pathlib import Path

from jupyter_core.paths import jupyter_config_path
from traitlets.config import Config, PyFileConfigLoader

from course_svm._errors import CourseError
from course_svm.locale import ENGLISH, LANGUAGE_FILE, language, language_of

MANUALS = ["library", "widgets"]  # the pages of docs/ that students get
_PACKAGE = Path(__file__).resolve().parents[2]
_DEFAULT_EXCHANGE = "/usr/local/share/nbgrader/exchange"


def notebooks() -> Path:
    """The folder that holds lectures/ and assignments/release/: in the wheel, or the clone."""
    packed = _PACKAGE / "_notebooks"
    return packed if packed.is_dir() else _PACKAGE.parent


def lectures() -> Path:
    """The instructor's lectures if they are in the exchange, or else those of the software."""
    return _in_exchange("lectures") or notebooks() / "lectures"


def releases() -> Path:
    """The same for the folder that holds a folder for each released assignment."""
    return _in_exchange("outbound") or our_releases(language())


def our_releases(language: str) -> Path:
    """A release is sealed, so it cannot be translated here. Each language's comes ready."""
    edition = notebooks() / "assignments/editions" / language
    return edition if edition.is_dir() else notebooks() / "assignments/release"


def has_editions() -> bool:
    """Whether the installed notebooks are ours. A handout has its instructor's in their place."""
    return (notebooks() / "assignments/editions").is_dir()


def language_of_class() -> str | None:
    """That of the instructor's notebooks. None if this machine has only ours."""
    if has_editions() and not _in_exchange("lectures"):
        return None
    return language_of(lectures()) if (lectures() / LANGUAGE_FILE).is_file() else ENGLISH


def has_exchange() -> bool:
    """Whether this machine's Jupyter configuration names an exchange, or the default is in use."""
    return "root" in machine_config().Exchange or any(Path(_DEFAULT_EXCHANGE).glob("*/outbound"))


def _in_exchange(name: str) -> Path | None:
    """Anyone can make a course in the exchange, so only the one that is configured is trusted."""
    config = machine_config()
    course_id = config.CourseDirectory.get("course_id", "")
    folder = Path(config.Exchange.get("root", _DEFAULT_EXCHANGE), course_id, name)
    return folder if course_id and folder.is_dir() else None


def machine_config(below: Path | None = None) -> Config:
    """What Jupyter's own folders say, or only those that are read before the folder `below`."""
    config = Config()
    for folder in reversed(jupyter_config_path()):
        if Path(folder).resolve() == below:
            break
        if (file := Path(folder, "nbgrader_config.py")).is_file():
            config.merge(PyFileConfigLoader(str(file)).load_config())
    return config


def masters() -> Path:
    """The folder that holds source/, attempts/ and nbgrader_config.py."""
    installed = find_spec("course_svm_instructor")
    candidates = [
        _PACKAGE.parent / "assignments",
        *map(Path, installed and installed.submodule_search_locations or []),
    ]
    for folder in candidates:
        if (folder / "source").is_dir() and (folder / "attempts").is_dir():
            return folder
    raise CourseError(
        "This needs the masters, which come in a separate distribution, course-svm-instructor. "
        "In a clone of the repository, run `pip install ./assignments`; without a clone, run "
        '`pip install "git+<repository URL>#subdirectory=assignments"`.'
    )


def script(package: str, path: str) -> str:
    """A typesetter, from one of the packages that students do not install."""
    try:
        return Path(str(distribution(package).locate_file(path))).read_text(encoding="utf-8")
    except PackageNotFoundError:
        raise CourseError(
            f"Typesetting formulas needs the package {package}, which only instructors install. "
            f"Run: pip install {package}"
        ) from None


def is_course(folder: Path) -> bool:
    """Whether this is an instructor's nbgrader course and not a student's workspace."""
    return (folder / "nbgrader_config.py").is_file() and (folder / "source").is_dir()
