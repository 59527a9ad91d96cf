"""What a student handed in besides their answers."""

from pathlib import PurePosixPath

from course_svm._errors import CourseError
from course_svm.classroom._course.files import Files, read_folder
from course_svm.classroom._course.folder import Course
from course_svm.classroom._course.receipt import BOOKKEEPING
from course_svm.classroom._course.settings import Grading
from course_svm.classroom._pages.pictures import data_address


def handed_in(course: Course, assignment: str, student: str) -> Files:
    """The student's own files, without what `collect` added."""
    folder, limit = course.submitted(assignment, student), Grading(course.config).submission_mb
    try:
        files = read_folder(folder, course.directory.ignore, limit)
    except (CourseError, OSError):  # it was replaced just now, and `grade` will say what is wrong
        return {}
    added = {*BOOKKEEPING, "receipt.txt"}
    return {path: files[path] for path in files if PurePosixPath(path).name not in added}


def pages_handed_in(course: Course, assignment: str, student: str) -> list[str]:
    """The pages of their photographs and PDFs, each as an address with the picture inside it."""
    paths = sorted(course.pages(assignment, student).glob("*.webp"))
    return [data_address("image/webp", path.read_bytes()) for path in paths]
