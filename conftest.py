"""Settings for the whole suite: tests, doctests and notebooks."""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import settings

# The suite runs one process per core, so threads inside each would only get in the way.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("PYTHONIOENCODING", "utf-8")  # tests read commands' output so, on Windows too

if sys.platform != "linux":  # the tests' submissions are our own, so they may run unconfined
    _machine = TemporaryDirectory()
    Path(_machine.name, "nbgrader_config.py").write_bytes(b"c.Grading.confine = False")
    os.environ["JUPYTER_CONFIG_PATH"] = _machine.name

sys.modules.setdefault("rfc3987_syntax", None)  # for the reason given in course_svm.cli

pytest_plugins = ["tests.visuals.quiet_lectures"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """On Linux CI every test can run, so a skipped test is one that silently did not."""
    report = yield
    must_run = os.environ.get("CI") and sys.platform == "linux"
    if report.skipped and must_run and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
    return report
