"""Run a job as nbgrader's Execute does, but so that a cell which goes wrong costs only itself."""

import json
import time
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field, replace
from pathlib import Path
from queue import Empty
from typing import Any, NamedTuple

import psutil
import zmq
from jupyter_client.blocking import BlockingKernelClient
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionComplete
from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_output
from nbgrader.preprocessors import Execute

from course_svm.checks import _outcome
from course_svm.classroom._assignment.cells import is_skipped, is_test
from course_svm.classroom._assignment.generate import QUIET
from course_svm.classroom._course.files import Files
from course_svm.classroom._gradebook.notes import Kind, NeedsAttention, Note
from course_svm.classroom._gradebook.outcomes import LIMITS, ORIGINS, OUTCOME, Cause, causes, errors
from course_svm.classroom.grading._running import aids
from course_svm.classroom.grading._running.kernels import (
    MB,
    NO_START,
    RESERVE_MB,
    FalseStart,
    Kernel,
    Kernels,
    MachineError,
    last_words,
)
from course_svm.classroom.grading._running.limits import Allowance, OutputBudget
from course_svm.classroom.grading._running.sandbox.messages import receive
from course_svm.locale import LANGUAGE_VARIABLE, language, translations

START_SECONDS = 120
_FALSE_STARTS = 2  # that are forgiven: a port that was free can be taken before the kernel binds it
GRACE_SECONDS = 3  # between interrupting a cell and killing its kernel
_WATCH_SECONDS = 0.1
DOUBT = "doubt"  # in a test's metadata: why its result cannot be taken as it stands
WAS_CUT = "was cut"  # in a cell's metadata, until that has become a note
_SERVE = "__import__('course_svm.checks._remote.student', fromlist=['']).serve({!r})"


class JudgedTest(NamedTuple):
    """What the judge runs for one test: the cells that it builds on, and then the test."""

    setup: list[str]
    cell: str


@dataclass
class Script:
    """A notebook, and how the code that is run differs from what is shown. Keys are indices."""

    name: str
    notebook: NotebookNode
    kernel: str
    code: dict[int, str] = field(default_factory=dict)  # run in place of the cell
    preludes: dict[int, str] = field(default_factory=dict)  # run silently before it
    judged: dict[int, JudgedTest] = field(default_factory=dict)
    must_fail: dict[int, str] = field(default_factory=dict)  # run in its place in a second pass
    rules: dict[int, aids.Rule] = field(default_factory=dict)  # what a test's answer may not use
    given: set[int] = field(default_factory=set)  # the cells whose own code may use it
    refusing: aids.Rule | None = None  # what does not work for the student in this pass


@dataclass
class Job:
    scripts: list[Script]
    files: Files
    judges_files: Files  # the instructor's alone
    cell_seconds: int | None
    notebook_seconds: int
    output_bytes: int
    purpose: str  # what nbgrader tells a notebook in NBGRADER_EXECUTION
    language: str = field(default_factory=language)  # that of the process which prepared it

    def say(self, english: str, /, **blanks: object) -> str:
        """A cluster's worker is in no course, and its threads may be working for several."""
        return translations(self.language).gettext(english).format_map(blanks)


def execute(job: Job, kernels: Kernels) -> list[NotebookNode]:
    """The job's notebooks with their outputs."""
    ran = _run_all(job, kernels)
    for script in job.scripts:
        _fail_borrowed_answers(job, script, kernels)
    if any(has_passed(one.notebook.cells[index]) for one in job.scripts for index in one.must_fail):
        second = list(map(_with_false_assertions, job.scripts))
        again = _run_all(replace(job, scripts=second), kernels)
        for script, notebook, rerun in zip(second, ran, again, strict=True):
            for index in script.must_fail:
                if has_passed(rerun.cells[index]):
                    _doubt(notebook.cells[index], Kind.FORGED)
    return ran


def has_passed(test: NotebookNode) -> bool:
    return not errors(test) and DOUBT not in test.metadata


def _run_all(job: Job, kernels: Kernels) -> list[NotebookNode]:
    """The notebooks share a folder, as they do under nbgrader. The judge has one of its own."""
    with kernels.folder(job.files) as folder, kernels.folder(job.judges_files) as judges:
        return [
            _Run(job, one, kernels).run(folder, judges if one.judged else None)
            for one in job.scripts
        ]


def _fail_borrowed_answers(job: Job, script: Script, kernels: Kernels) -> None:
    """If the student's code called an aid, find the tests that do not pass without it."""
    cells = script.notebook.cells
    doubted = {
        index: rule
        for index, rule in script.rules.items()
        if has_passed(cells[index]) and rule.broken_in(cells[: index + 1])
    }
    if not doubted:
        return
    # One pass under the strictest rule clears a student who only tested their answers.
    strictest = aids.Rule.strictest(doubted.values())
    for rule in dict.fromkeys([strictest, *doubted.values()]):
        tested = [index for index in doubted if rule in (strictest, doubted[index])]
        rerun = _run_without(rule, max(tested), job, script, kernels) if tested else []
        for index in tested:
            if has_passed(rerun[index]):
                del doubted[index]
            elif rule == doubted[index]:
                pairs = zip(cells[: index + 1], rerun, strict=False)
                is_cut = any(_met_a_limit(now) and not _met_a_limit(then) for then, now in pairs)
                used = rule.broken_in(cells[: index + 1])
                aids.fail_as_borrowed(cells[index], used, is_cut, job.say)


def _run_without(
    rule: aids.Rule, last: int, job: Job, script: Script, kernels: Kernels
) -> list[NotebookNode]:
    """The cells up to the last that matters, after a pass in which the aids refuse to work."""
    rerun = replace(_again(script), rules=script.rules, refusing=rule)
    del rerun.notebook.cells[last + 1 :]
    earlier = job.scripts[: [one.name for one in job.scripts].index(script.name)]
    scripts = [*map(_again, earlier), rerun]  # they may have written files for this one
    return list(_run_all(replace(job, scripts=scripts), kernels)[-1].cells)


def _with_false_assertions(script: Script) -> Script:
    """The same run, but for a false assertion in each test that passed."""
    cells, again = script.notebook.cells, _again(script)
    false = {index: code for index, code in script.must_fail.items() if has_passed(cells[index])}
    return replace(again, code=again.code | false, must_fail=false)


def _again(script: Script) -> Script:
    """The same run, with no watch for aids and no wait for a test that broke a limit."""
    cells = script.notebook.cells
    over = {index: "" for index, cell in enumerate(cells) if is_test(cell) and _met_a_limit(cell)}
    return replace(script, notebook=deepcopy(script.notebook), code=script.code | over, rules={})


def _met_a_limit(cell: NotebookNode) -> bool:
    return bool(LIMITS & set(causes(cell)))


def _doubt(test: NotebookNode, kind: Kind, what: str = "") -> None:
    test.metadata[DOUBT] = {"kind": kind.name, "what": what}


class _Run(Execute):
    """One notebook. When a cell takes the kernel down, it starts again without that cell."""

    def __init__(self, job: Job, script: Script, kernels: Kernels) -> None:
        super().__init__(log=QUIET, record_timing=False)
        NotebookClient.__init__(self, script.notebook)
        self.job, self.script, self.kernels = job, script, kernels
        self.deadline = time.monotonic() + job.notebook_seconds
        self.allowance = Allowance(job.cell_seconds, job.notebook_seconds)
        self.left_out: set[int] = set()

    def run(self, folder: Path, judges_folder: Path | None) -> NotebookNode:
        variables = {"NBGRADER_EXECUTION": self.job.purpose, _outcome.VARIABLE: "1"}
        variables[LANGUAGE_VARIABLE] = self.job.language
        if self.job.purpose == "validate":
            variables["NBGRADER_VALIDATING"] = "1"
        name, is_finished, false_starts = self.script.kernel, False, 0
        while not is_finished:
            try:
                with self.kernels.kernel(name, folder, variables, judges_folder) as kernel:
                    is_finished = self._run_cells(kernel)
            except FalseStart:
                false_starts += 1
                if false_starts > _FALSE_STARTS or self.kernels.closed:
                    raise
        self.set_widgets_metadata()
        return self.nb

    def _run_cells(self, kernel: Kernel) -> bool:
        self.reset_execution_trackers()
        self.missed_setup: list[str] = []  # of the judged tests that are left out
        self.budget = OutputBudget(self.job.output_bytes, self.job.say)
        self.kc = self.client = BlockingKernelClient(log=QUIET)
        try:
            self._connect(kernel)
            self._watch_for_aids()
            for index, cell in enumerate(self.nb.cells):
                is_due = cell.cell_type == "code" and index not in self.left_out
                if index in self.script.judged and not is_due:  # later tests need its set-up
                    self.missed_setup += self.script.judged[index].setup
                if is_due and not self._run_cell(kernel, index):
                    self.left_out.add(index)
                    return False
            return True
        finally:
            self.client.context.destroy(linger=0)

    def _connect(self, kernel: Kernel) -> None:
        """jupyter_client's wait_for_ready would idle for longer than a forked kernel runs."""
        client = self.client
        client.load_connection_info(kernel.connection)
        client.context.setsockopt(zmq.RECONNECT_IVL, 10)
        client.start_channels(stdin=False, hb=False, control=False)
        client.allow_stdin = False
        client.kernel_info()
        give_up = time.monotonic() + START_SECONDS
        while _is_running(kernel.process) and time.monotonic() < give_up:
            with suppress(Empty):
                reply = client.shell_channel.get_msg(timeout=0.2)
                self.nb.metadata.language_info = reply["content"]["language_info"]
                with suppress(Empty):  # outputs are lost until the subscription has gone through
                    client.iopub_channel.get_msg(timeout=0.05)
                    return
                client.kernel_info()
        failure = MachineError if _is_running(kernel.process) else FalseStart
        raise failure(NO_START, cause=last_words(kernel.home))

    def _watch_for_aids(self) -> None:
        script, cells = self.script, self.nb.cells
        if script.rules:
            rule = script.refusing or aids.Rule.strictest(script.rules.values())
            ours = [one for one in script.given if one < len(cells) and one not in script.judged]
            code = [script.code.get(index, cells[index].source) for index in ours]
            self.client.execute(rule.watch(code, bool(script.refusing)), silent=True)

    def _run_cell(self, kernel: Kernel, index: int) -> bool:
        """Run one cell under watch, and say whether the kernel is fit to go on."""
        cell = self.nb.cells[index]
        if prelude := self.script.preludes.get(index):
            self.client.execute(prelude, silent=True)
        code, judged = self.script.code.get(index, cell.source), self.script.judged.get(index)
        if is_test(cell):  # or code that has seen a hidden input could write it into a cell above
            self._display_id_map.clear()
        if judged:
            assert kernel.judge
            log = str(self.allowance.open(kernel.judge.home))
            request = {"setup": self.missed_setup + judged.setup, "cell": judged.cell, "log": log}
            with suppress(OSError):  # a judge that has died is noticed below
                kernel.judge.connection.send_bytes(json.dumps(request).encode())
            code, self.missed_setup = _SERVE.format(code), []
        cell.outputs = []
        cell.metadata.pop(WAS_CUT, None)
        if is_skipped(cell) or not code.strip():
            return True
        self.budget.next_cell()
        fault, is_fatal = self._watch(self._execute(code, index), kernel)
        if judged:
            _keep_only_prints(cell)
            if fault and Cause.named(fault.ename) is Cause.OUT_OF_TIME and self.allowance.matters():
                _doubt(cell, Kind.SLOW_CROSSING)
            self.deadline += self.allowance.close()
            is_fatal = bool(fault) or not self._take_judges_outputs(cell, kernel)
        if fault:
            cell.outputs.append(fault)
            if is_test(cell):  # should there be a restart, it need not be waited for again
                self.left_out.add(index)
        return not is_fatal

    def _execute(self, code: str, index: int) -> Iterator[bool]:
        """Run the code and take in its outputs. Yields now and then: whether it has ended."""
        cell, client = self.nb.cells[index], self.client
        request = client.execute(code, stop_on_error=False)
        self.code_cells_executed += 1
        self.clear_before_next_output = False
        with suppress(CellExecutionComplete):
            for message in _replies(client.iopub_channel, request):
                if message is None:
                    yield False
                elif self._admit(message, cell):
                    self.process_message(message, cell, index)
        for reply in _replies(client.shell_channel, request):
            if reply:
                self.on_cell_executed(cell=cell, execute_reply=reply)
            cell.execution_count = self.code_cells_executed
            yield reply is not None

    def _watch(self, running: Iterator[bool], kernel: Kernel) -> tuple[NotebookNode | None, bool]:
        """The error to give the cell, if it breaks a limit, and whether its kernel is lost."""
        seconds, memory_mb = self.job.cell_seconds, self.kernels.sandbox.memory_mb
        due, fault = time.monotonic() + (seconds or float("inf")), None
        turn, say = 0, self.job.say
        while True:
            turn += 1
            has_ended = next(running)
            if self.kernels.closed:
                raise MachineError("Grading was stopped.")
            now = time.monotonic() - self.allowance.seconds()
            if now > self.deadline:
                limit = str(self.job.notebook_seconds)
                raise NeedsAttention(Note(Kind.TOO_LONG, notebook=self.script.name, seconds=limit))
            if not _is_running(kernel.process):
                why = say("The kernel died in this cell.")
                return fault or _error(Cause.KERNEL_DIED, why), True
            # Finding the children means reading the whole process table, so it is done seldom.
            used = _memory(kernel.process, with_children=turn % 10 == 0)
            if max(used, _memory(kernel.judge.process) if kernel.judge else 0) > memory_mb * MB:
                why = say("This cell took the notebook past {size} MB of memory.", size=memory_mb)
                return _error(Cause.OUT_OF_MEMORY, why), True
            if has_ended:
                return fault, False
            if now > due:
                if fault:
                    return fault, True
                why = say("This cell ran for more than {seconds} seconds.", seconds=seconds)
                due, fault = now + GRACE_SECONDS, _error(Cause.OUT_OF_TIME, why)
                kernel.interrupt()

    def _take_judges_outputs(self, cell: NotebookNode, kernel: Kernel) -> bool:
        """Give the test the judge's outputs, and say whether the two can go on talking."""
        assert kernel.judge
        connection = kernel.judge.connection
        reply: dict[str, Any] = {"outputs": [], "cannot_cross": "", "garbled": "nothing"}
        try:
            # The judge speaks to us before it lets the kernel go, so this is no race.
            if connection.poll():
                connection.recv_bytes()
                reply = json.loads(connection.recv_bytes())
        except (OSError, EOFError):
            raise MachineError(
                f"The judge stopped. {last_words(kernel.judge.home)}".strip()
            ) from None
        self.budget.next_cell()
        for message in reply["outputs"]:
            if self._admit(message, cell):
                cell.outputs.append(
                    from_dict({"output_type": message["msg_type"], **message["content"]})
                )
        cell.metadata[ORIGINS] = reply.get("origins")
        if reply["cannot_cross"]:
            _doubt(cell, Kind.CANNOT_CROSS, reply["cannot_cross"])
        elif reply["garbled"]:
            _doubt(cell, Kind.TAMPERED)
        return DOUBT not in cell.metadata

    def _admit(self, message: dict[str, Any], cell: NotebookNode) -> bool:
        """Whether this is an output to keep. A check's outcome goes into the metadata instead."""
        if outcome := message["content"].get("data", {}).get(_outcome.MIME_TYPE):
            with suppress(ValueError):
                cell.metadata[OUTCOME] = _outcome.Outcome.from_json(outcome).to_json()
            return False
        if isinstance(used := message["content"].get("data", {}).get(aids.MIME_TYPE), list):
            cell.metadata[aids.USED] = [str(aid)[:100] for aid in used[:100]]
            return False
        is_kept = self.budget.admit(message)
        if self.budget.was_cut:
            cell.metadata[WAS_CUT] = True
        return is_kept


def _replies(channel: Any, request: str) -> Iterator[dict[str, Any] | None]:
    """The messages that a request causes, and None whenever the watchdog is due."""
    while True:
        pause = time.monotonic() + _WATCH_SECONDS
        while (left := pause - time.monotonic()) > 0 and channel.socket.poll(left * 1000):
            _, message = receive(channel.session, channel.socket)
            if message["parent_header"].get("msg_id") == request:
                yield message
        yield None


def _keep_only_prints(test: NotebookNode) -> None:
    """Nothing that the student's kernel says during a judged test can bear on its score."""
    test.metadata.pop(OUTCOME, None)
    kinds = ("stdout", "display_data")
    test.outputs = [one for one in test.outputs if one.get("name", one.output_type) in kinds]


def _error(cause: Cause, why: str) -> NotebookNode:
    (name,) = cause.value
    return new_output(
        "error", ename=name, evalue=why, traceback=[f"\x1b[0;31m{name}\x1b[0m: {why}"]
    )


def _is_running(process: psutil.Process) -> bool:
    try:
        return bool(process.status() != psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return False


def _memory(process: psutil.Process, with_children: bool = False) -> int:
    total = 0
    with suppress(psutil.Error):
        for one in [process, *(process.children(recursive=True) if with_children else ())]:
            use = one.memory_info()
            # Memory that is reserved but untouched counts once it would starve the later cells.
            total += max(use.rss, getattr(use, "data", 0) - RESERVE_MB * MB // 2)
    return total
