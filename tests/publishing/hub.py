"""A week on a real JupyterHub on loopback, set up as docs/publishing.md says.

    sudo .venv/bin/python -m tests.publishing.hub /opt/svm-hub

The folder is a virtual environment that every account can run, and is made if it is missing. This
needs Linux, root, Chromium and configurable-http-proxy on PATH. It makes two accounts, and removes
them and their homes at the end.
"""

import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import venv
from contextlib import ExitStack, contextmanager
from pathlib import Path

import nbformat

from tests.browser import (
    PATIENCE,
    _free_port,
    _switch_off_news,
    _wait_until_listening,
    chromium_page,
)
from tests.grading import toy
from tests.publishing.lecture import run, write_lectures

SETTINGS = 'c.Exchange.root = "{}"\nc.CourseDirectory.course_id = "svm"\n'
PASSWORD = secrets.token_hex()


@contextmanager
def account(role, homes):
    name = f"svm-{role}-{secrets.token_hex(3)}"
    subprocess.run(["useradd", "--create-home", "--base-dir", homes, name], check=True)
    try:
        (homes / name).chmod(0o700)
        _switch_off_news(homes / name / ".jupyter")
        give(homes / name, name)
        yield name
    finally:
        subprocess.run(["userdel", "--force", name], check=True)


def give(folder, user):
    subprocess.run(["chown", "-R", f"{user}:", folder], check=True)


@contextmanager
def running_hub(environment, scratch, users):
    port = _free_port()
    settings = {
        "Spawner": {
            "cmd": [str(environment / "bin/course-svm"), "hub"],
            "environment": {"JUPYTER_CONFIG_PATH": str(scratch / "etc")},  # for /etc/jupyter
            "http_timeout": PATIENCE,
        },
        "JupyterHub": {
            "bind_url": f"http://127.0.0.1:{port}",
            "hub_bind_url": f"http://127.0.0.1:{_free_port()}",
            "authenticator_class": "dummy",
        },
        "ConfigurableHTTPProxy": {"api_url": f"http://127.0.0.1:{_free_port()}"},
        "Authenticator": {"allowed_users": users, "allow_all": False},
        "DummyAuthenticator": {"password": PASSWORD},
    }
    (scratch / "hub.json").write_text(json.dumps(settings), encoding="utf-8")
    with (scratch / "hub.log").open("w") as log:
        command = [environment / "bin/jupyterhub", "-f", "hub.json"]
        hub = subprocess.Popen(command, cwd=scratch, stdout=log, stderr=log)
    try:
        _wait_until_listening(hub, port, scratch / "hub.log")
        yield f"http://127.0.0.1:{port}"
    except BaseException:
        print((scratch / "hub.log").read_text(encoding="utf-8")[-6000:])
        raise
    finally:
        hub.terminate()
        hub.wait(PATIENCE)


def log_in(page, url, user):
    page.context.clear_cookies()
    while not page.goto(f"{url}/hub/login").ok:  # the proxy listens before the hub does
        page.wait_for_timeout(1000)
    page.get_by_label("Username").fill(user)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()


def open_assignment_list(page):
    page.get_by_role("menuitem", name="Nbgrader").click()
    page.get_by_role("menuitem", name="Assignment List").click()


def teach_a_week(environment, scratch, stack):
    # On their own computer, the instructor makes the course and the hub's wheel.
    write_lectures(scratch / "laptop/lectures")
    course = toy.toy_course(scratch / "laptop")
    run(course.root, "handout")
    shutil.unpack_archive(course.root / "upload/svm-handout.zip", scratch / "handout")

    # The administrator installs that wheel, and makes the exchange.
    if not environment.exists():
        venv.create(environment, with_pip=True)
    wheel = next(scratch.glob("handout/*.whl"))
    wanted = [f"{wheel}[instructor]", "jupyterhub"]
    subprocess.run([environment / "bin/pip", "install", "-q", *wanted], check=True)
    for name, mode in {".": 0o755, "etc": 0o755, "home": 0o755, "exchange": 0o1777}.items():
        (scratch / name).mkdir(exist_ok=True)
        (scratch / name).chmod(mode)
    config = scratch / "etc/nbgrader_config.py"
    config.write_text(SETTINGS.format(scratch / "exchange"), encoding="utf-8")
    teacher = stack.enter_context(account("teacher", scratch / "home"))
    student = stack.enter_context(account("student", scratch / "home"))

    # The instructor moves the course to the hub, changes a lecture there, and releases.
    work = toy.answered(course, mean=toy.WRONG_MEAN)
    folder = shutil.move(course.root, scratch / "home" / teacher / "svm-class")
    start = nbformat.read(folder / "lectures/start.ipynb", 4)
    start.cells[0].source += " Then do [the homework](../assignments/ps1/ps1.ipynb)."
    nbformat.write(start, folder / "lectures/start.ipynb")
    (folder / "class.csv").write_text(f"id\n{student}\n", encoding="utf-8")
    give(folder, teacher)

    def instructor(*arguments):
        variables = {"HOME": str(folder.parent), "JUPYTER_CONFIG_PATH": str(config.parent)}
        return subprocess.check_output(
            [environment / "bin/course-svm", *arguments],
            **{"user": teacher, "group": teacher, "extra_groups": [], "umask": 0o077},
            **{"cwd": folder, "env": variables | {"PATH": os.defpath}, "text": True},
        )

    instructor("roster", "class.csv")
    instructor("release", "ps1")
    assert "in the exchange too" in instructor("handout")

    url = stack.enter_context(running_hub(environment, scratch, [teacher, student]))
    page = stack.enter_context(chromium_page())
    log_in(page, url, student)
    homework = page.get_by_role("link", name="the homework")
    homework.wait_for()
    print("The student starts on the instructor's own start page.")
    style = page.locator("link[href*='custom.css']").evaluate("link => link.href")
    assert "mjx-container" in page.request.get(style).text()
    print("JupyterLab has the style sheet that keeps formulas inside a narrow window.")

    open_assignment_list(page)
    page.get_by_role("button", name="Fetch", exact=True).click()
    page.get_by_role("button", name="Submit", exact=True).wait_for()
    fetched = scratch / "home" / student / "svm-course/assignments/ps1/ps1.ipynb"
    assert fetched.owner() == student
    nbformat.write(work, fetched)
    page.get_by_role("tab", name="start.ipynb").click()
    homework.click()
    page.get_by_role("heading", name="Problem set 1").wait_for()
    print("The lecture's link leads to the work that the Assignment List fetched.")

    page.get_by_role("toolbar").get_by_text("Validate", exact=True).locator("visible=true").click()
    dialog = page.locator(".jp-Dialog", has_text="Validation Results")
    text = dialog.inner_text()
    assert "Total: 3 / 10" in text and "not an installed" not in text, text
    dialog.get_by_role("button", name="OK").click()
    print("Validate checks it against the release in the exchange.")

    open_assignment_list(page)
    page.get_by_role("button", name="Submit", exact=True).click()
    page.get_by_role("button", name="Fetch Feedback").wait_for()
    assert "1 new" in instructor("collect", "ps1")
    instructor("grade", "ps1")
    (status,) = json.loads(instructor("status", "ps1", "--json"))
    assert (status["student"], status["score_so_far"]) == (student, 3), status
    assert "Returned 1 through the exchange" in instructor("feedback", "ps1")
    page.get_by_role("button", name="Fetch Feedback").click()
    page.get_by_text("view feedback").wait_for()
    assert list(fetched.parent.glob("feedback/*/ps1.html"))
    print("It was submitted, collected and graded, and its feedback came back.")

    log_in(page, url, teacher)
    page.get_by_role("link", name="Manual Grading").click()
    page.get_by_role("grid").get_by_role("link", name="ps1").wait_for()
    print("The instructor starts in Formgrader, which lists the assignment.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        teach_a_week(Path(sys.argv[1]).resolve(), Path(scratch), stack)
