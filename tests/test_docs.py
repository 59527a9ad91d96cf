"""What the docs show must keep working. docs/contributing.md says where the rest is tested."""

import inspect
import re
import shlex
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
import typer
from traitlets.config import Config
from typer.testing import CliRunner

from course_svm import datasets, plots, practice, widgets
from course_svm.classroom._course.settings import Grading
from course_svm.classroom._gradebook.lateness import Lateness
from course_svm.cli import _app
from course_svm.practice import page
from course_svm.practice.skills import Skill, all_skills

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("README*.md")), ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
DOCS = "\n".join(one.read_text("utf-8") for one in PAGES)
WIDGETS = (ROOT / "docs/widgets.md").read_text("utf-8")
PROGRAM = typer.main.get_command(_app)
COMMANDS = PROGRAM.commands


def blocks(language, text=DOCS):
    return re.findall(rf"```(?:{language})\n(.*?)```", text, re.DOTALL)


def flags(*commands):
    options = [option for command in commands for option in command.params]
    return {"--help"} | {flag for one in options for flag in [*one.opts, *one.secondary_opts]}


def test_every_command_line_parses():
    lines = re.findall(r"(?m)(?:^|\$ |bin/)course-svm (.*)", "".join(blocks("sh|console")))
    assert len(lines) > 20
    for line in lines:
        name, *words = shlex.split(line, comments=True)
        command = COMMANDS[name]
        values, left_over, _ = command.make_parser(typer.Context(command)).parse_args(words)
        assert left_over == [], line
        for required in (one.name for one in command.params if one.required):
            assert isinstance(values.get(required), str | tuple), line


def test_every_command_and_flag_in_a_sentence_exists():
    quoted = re.findall(r"`([^`]+)`", re.sub(r"(?s)```.*?```", "", DOCS))
    benchmarks = "".join(path.read_text("utf-8") for path in ROOT.glob("benchmarks/*.py"))
    assert "--zero-missing" in quoted
    for code in quoted:
        name = code.removeprefix("course-svm ").split()[0]
        shown = set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", code.partition(" -- ")[0]))
        if name.startswith("--"):
            assert shown <= flags(PROGRAM, *COMMANDS.values()) or f'"{name}"' in benchmarks, code
        elif name in COMMANDS or re.match(r"course-svm [a-z]", code):
            assert shown <= flags(COMMANDS[name]), code


def test_every_command_gives_its_help():
    overview = CliRunner().invoke(_app, ["--help"]).output
    for name in COMMANDS:
        assert name in overview
        assert "Usage" in CliRunner().invoke(_app, [name, "--help"]).output


@pytest.mark.parametrize("settings", [Grading, Lateness])
def test_every_setting_exists(settings):
    shown = set(re.findall(rf"\bc\.{settings.__name__}\.(\w+)", DOCS))
    assert shown and shown <= set(settings.class_trait_names(config=True))


def test_the_examples_of_late_work_are_valid_settings():
    config = Config()
    for source in blocks("python"):
        if source.startswith("c.Lateness"):
            exec(source, {"c": config})
    assert Lateness(config=config).percent_per_day == 10


def test_the_examples_of_plots_and_widgets_run():
    names = {}
    *examples, story = blocks("python", WIDGETS)
    *setup, last = "".join(examples).splitlines()
    exec("\n".join(setup), names)
    live = eval(last, names)
    plt.close(names["ax"].figure)
    assert live.error is None and live.sentence.startswith("The margin is")
    exec(story, names)


def test_the_page_on_practice_lists_every_skill_and_its_examples_work():
    text = (ROOT / "docs/practice.md").read_text("utf-8")
    listed = re.findall(r"(?m)^\| (\d+) \| `(\w+)`", text)
    assert listed == [(str(one.lecture), one.name) for one in all_skills().values()]
    for call in re.findall(r"`((?:start|warm_up)\([^.`]*\))`", text):
        assert eval(call, vars(practice)).skills
    exec(*blocks("python", text), names := {})
    sample = page.sample(Skill(5, 6, "hinge", names["TITLE"], names["make"]), seed=1)
    assert r"It is $y f = -1 \cdot 9 = -9$" in sample and r"\max(0, 1 - (-9)) = 10" in sample


@pytest.mark.parametrize("module", [datasets, plots, widgets])
def test_every_function_in_a_table_takes_the_parameters_shown(module):
    title = module.__name__.removeprefix("course_svm.")
    table = WIDGETS.split(f"| `{title}.` |")[1].split("\n\n")[0]
    calls = re.findall(r"`(\w+)\((.*?)\)`", table)
    assert calls
    for name, shown in calls:
        parameters = inspect.signature(getattr(module, name)).parameters
        assert set(re.findall(r"\w+", shown)) <= set(parameters), name
