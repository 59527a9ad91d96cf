"""Turn rebuilt notebooks into a job, for `grade`, `check` and a master's own test alike."""

from contextlib import suppress
from pathlib import Path

from nbgrader.utils import is_solution
from traitlets.config import Config

from course_svm._errors import CourseError
from course_svm.classroom._assignment.cells import grade_id, is_python, is_skipped, is_test
from course_svm.classroom._assignment.given import Assignment, Template, with_sources
from course_svm.classroom._assignment.personal import ID
from course_svm.classroom._assignment.questions import CellKey
from course_svm.classroom._course import installed
from course_svm.classroom._course.files import Files
from course_svm.classroom._course.folder import Course
from course_svm.classroom._course.settings import Grading
from course_svm.classroom._gradebook.notes import Kind, Note
from course_svm.classroom._gradebook.work import Rebuilt
from course_svm.classroom.grading._code import facts, imported_modules
from course_svm.classroom.grading._preparing.false_assertions import (
    with_false_assertion,
    with_random_comment,
)
from course_svm.classroom.grading._preparing.judging import in_the_kernel, is_check, judged_tests
from course_svm.classroom.grading._preparing.machine import made_portable
from course_svm.classroom.grading._preparing.names import protect_names
from course_svm.classroom.grading._preparing.rules import rules, students_cells
from course_svm.classroom.grading._running.execute import DOUBT, Job, Script, has_passed
from course_svm.classroom.grading._running.kernels import Sandbox
from course_svm.classroom.grading._running.pools import Pool
from course_svm.classroom.grading._running.sandbox import JUDGE_MODULES
from course_svm.classroom.grading._settle import scoring_tests, settle

_DISPLAY_RULE = "ast_node_interactivity"
# As they are imported, these look for a running kernel or show something.
_NEVER_PRELOADED = ("matplotlib_inline", "ipympl", "plotly", "tqdm", "this", "antigravity")


class Preparer:
    """Knows how the notebooks of one assignment are to be run."""

    def __init__(
        self,
        assignment: Assignment,
        course: Course | None,
        purpose: str = "autograde",
        is_trusted: bool = False,
    ) -> None:
        self.assignment, self.purpose = assignment, purpose
        self.settings = Grading(course.config if course else Config())
        self.sandbox = self._sandbox(course.private_folders() if course else [], is_trusted)
        editable = course.config.Autograde.get("exclude_overwriting", {}) if course else {}
        theirs = editable.get(assignment.name, [])
        self.fixed_files = {
            path: data for path, data in assignment.support.items() if path not in theirs
        }
        self.models: list[Rebuilt] = []  # the model answers, as they ran in the rehearsal
        self._is_guarded = False  # until it has rehearsed, tests run as they do for a student
        self._shared: set[CellKey] = set()  # checks that the judge cannot run
        self._unwatched: set[CellKey] = set()  # tests that a false assertion does not fail
        self.scoring: set[CellKey] = set()  # tests that end with their score

    def job(self, notebooks: list[Rebuilt], files: Files, whole: bool = False) -> Job:
        """All that is needed to run these notebooks, on any machine. `whole` runs previews too."""
        settings, timeout = self.settings, self.settings.execute.timeout
        return Job(
            scripts=[self._script(rebuilt, files, whole) for rebuilt in notebooks],
            files=files,
            judges_files=self.fixed_files,
            cell_seconds=timeout if timeout and timeout > 0 else None,
            notebook_seconds=settings.notebook_seconds,
            output_bytes=int(settings.output_mb * 1e6),
            purpose=self.purpose,
        )

    def rehearse(self, pool: Pool) -> list[str]:
        """From now on, use the judge and false assertions, where they work on the model answers.

        Returns the grade ids of the checks that must share the student's kernel all the same.
        """
        self._is_guarded = True
        while True:
            self.models = list(map(_with_model_answers, self.assignment.templates))
            job = self.job(self.models, self.assignment.support)
            known, executed = len(self._shared), pool.submit(job).result()
            for script, ran in zip(job.scripts, executed, strict=True):
                self.scoring |= {(script.name, name) for name in scoring_tests(ran)}
                for index, cell in enumerate(ran.cells):
                    if index in script.judged and not has_passed(cell):
                        self._shared.add((script.name, grade_id(cell)))
                    elif DOUBT in cell.metadata:
                        self._unwatched.add((script.name, grade_id(cell)))
            if len(self._shared) == known:
                settle(self.models, executed, self.scoring)
                return [
                    grade_id(cell)
                    for script in job.scripts
                    for index, cell in enumerate(script.notebook.cells)
                    if is_check(cell) and index not in script.judged
                ]

    def _script(self, rebuilt: Rebuilt, files: Files, whole: bool) -> Script:
        notebook = rebuilt.notebook
        spec = notebook.metadata.get("kernelspec", {})
        kernel = self.settings.execute.kernel_name or spec.get("name") or "python3"
        script = Script(rebuilt.name, notebook, kernel)
        if not is_python(notebook):
            return script
        if self._is_guarded:
            shared = {cell for name, cell in self._shared if name == rebuilt.name}
            script.judged = judged_tests(rebuilt, shared)
        instead = {} if whole else in_the_kernel(rebuilt, script.judged)
        script.code = instead | protect_names(rebuilt, instead) | made_portable(rebuilt, files)
        script.rules = rules(rebuilt)
        script.given = set(range(len(notebook.cells))) - students_cells(rebuilt)
        tests = [index for index, cell in enumerate(notebook.cells) if is_test(cell)]
        is_ours = any(_DISPLAY_RULE in cell.source for cell in rebuilt.template.graded.cells)
        if _DISPLAY_RULE in "".join(rebuilt.work()) and not is_ours:
            # nbgrader would take the first value that a test displays for its score.
            script.preludes = dict.fromkeys(tests, f"get_ipython().{_DISPLAY_RULE} = 'last_expr'")
            rebuilt.notes.append(Note(Kind.SETTING_RESET, setting=_DISPLAY_RULE))
        if self._is_guarded:
            self._add_false_assertions(script, rebuilt, set(tests) - set(script.judged))
        return script

    def _add_false_assertions(self, script: Script, rebuilt: Rebuilt, tests: set[int]) -> None:
        template = rebuilt.template
        model = facts(filter(is_solution, (template.master or template.release).cells))
        answers = model.bound - model.imported
        for index in sorted(tests):
            cell = rebuilt.notebook.cells[index]
            source = script.code.get(index, cell.source)
            if (rebuilt.name, grade_id(cell)) not in self._unwatched and not is_skipped(cell):
                script.code[index] = with_random_comment(source)
                script.must_fail[index] = with_random_comment(with_false_assertion(source, answers))

    def _sandbox(self, hidden: list[Path], is_trusted: bool) -> Sandbox:
        """The modules to preload come from the instructor's cells, never from a student's."""
        settings, notebooks = self.settings, [one.graded for one in self.assignment.templates]
        local = {path.partition("/")[0].removesuffix(".py") for path in self.assignment.support}
        cells = [cell for notebook in filter(is_python, notebooks) for cell in notebook.cells]
        modules = [
            name
            for name in imported_modules(cells)
            if name.partition(".")[0] not in {*local, *_NEVER_PRELOADED}
        ]
        if any(map(is_check, cells)) and self.purpose == "autograde":
            modules += JUDGE_MODULES
        with suppress(CourseError):  # there may be none installed
            hidden = [*hidden, installed.masters()]
        return Sandbox(
            modules=tuple(modules),
            confine=settings.confine,
            readable=tuple(str(Path(path).expanduser().resolve()) for path in settings.readable),
            hidden=tuple(map(str, hidden)),
            variables=tuple(settings.environment),
            memory_mb=settings.memory_mb,
            file_mb=settings.file_mb,
            is_trusted=is_trusted,
        )


def _with_model_answers(template: Template) -> Rebuilt:
    master = template.master or template.release
    model = {grade_id(cell): cell.source for cell in filter(is_solution, master.cells)}
    return Rebuilt(template, with_sources(template.graded, {ID: f"{ID} = 'model'"} | model))
