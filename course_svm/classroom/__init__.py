"""Run a course on nbgrader. The one public name is what `nbgrader_config.py` calls."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from course_svm.classroom._assignment import RELEASE_STEPS
from course_svm.locale import ENGLISH, language, phrase, translations

if TYPE_CHECKING:
    from traitlets.config import Config

__all__ = ["configure"]

_STUBS = phrase("YOUR CODE HERE"), phrase("YOUR ANSWER HERE")  # nbgrader's


def configure(config: "Config") -> None:
    """Have nbgrader release and grade as we do, run no student's script, show no hidden test.

    Call it near the top of `nbgrader_config.py`, so that the settings after it prevail.
    """
    folder = Path(sys._getframe(1).f_code.co_filename).resolve().parent  # of nbgrader_config.py
    if {"?", "%"} & set(str(folder)) and "db_url" not in config.CourseDirectory:
        from course_svm.classroom._course.database import address

        config.CourseDirectory.db_url = address(folder / config.CourseDirectory.get("root", ""))
    if (spoken := language(folder)) != ENGLISH:
        code, text = map(translations(spoken).gettext, _STUBS)
        config.ClearSolutions.code_stub = {"python": f"# {code}\nraise NotImplementedError()"}
        config.ClearSolutions.text_stub = text
    # Classes are given by name, so that only the command that needs one pays for its import.
    config.GenerateAssignment.preprocessors = list(RELEASE_STEPS)
    config.Autograde.exporter_class = f"{__name__}._nbgrader.autograde.GradingExporter"
    config.Autograde.pre_convert_hook = f"{__name__}._nbgrader.autograde.expect_released_names"
    _join_plugins(config, folder)
    config.HTMLExporter.preprocessors = [
        f"{__name__}._nbgrader.model_answers.ShowModelAnswers",
        f"{__name__}._nbgrader.defuse.Defuse",
    ]
    config.HTMLExporter.filters = {"markdown2html": f"{__name__}._nbgrader.defuse.markdown_to_html"}
    config.GenerateFeedback.preprocessors = [
        "nbgrader.preprocessors.GetGrades",
        f"{__name__}._nbgrader.withhold.Withhold",
        "nbconvert.preprocessors.CSSHTMLHeaderPreprocessor",
    ]


def _join_plugins(config: "Config", folder: Path) -> None:
    """An exchange or an exporter that the machine or the lines above have chosen stays in use."""
    from course_svm.classroom._course.installed import machine_config

    before = machine_config(below=folder)
    before.merge(config)
    ours = {"release_assignment": "release.RehearseFirst", "collect": "collect.KeepEarlier"}
    for step, name in ours.items():
        name = f"{__name__}._nbgrader.{name}"
        if before.ExchangeFactory.get(step, name) != name:
            config.SiteExchange[step] = before.ExchangeFactory[step]
        config.ExchangeFactory[step] = name
    if "plugin_class" not in before.ExportApp:
        config.ExportApp.plugin_class = f"{__name__}._nbgrader.export.CertainGrades"
