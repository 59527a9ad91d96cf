"""A real Jupyter, started as a user starts it, and a real browser to look at it."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
PATIENCE = 180  # seconds; generous, because the suite shares two cores
STOPPING = 20  # seconds; Jupyter gives a kernel 5 to end before it kills it


@contextmanager
def chromium_page(width=1280, height=900, device=None, **options):
    """`device` holds more of Playwright's options for a page, such as `has_touch`."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--disable-quic"], **options
        )
        page = browser.new_page(viewport={"width": width, "height": height}, **device or {})
        page.set_default_timeout(PATIENCE * 1000)
        yield page
        browser.close()


@contextmanager
def firefox_page(width=1280, height=900, **options):
    """The system's own Firefox, which Playwright drives through WebDriver BiDi."""
    with sync_playwright() as playwright:
        browser = playwright.firefox.launch(
            channel="moz-firefox", executable_path=FIREFOX, **options
        )
        page = browser.new_page(viewport={"width": width, "height": height})
        page.set_default_timeout(PATIENCE * 1000)
        yield page
        browser.close()


@contextmanager
def running_lab(folder, *options, env=None):
    """Run `course-svm lab FOLDER` with settings of its own, and yield its URL without a slash."""
    command = [
        *(sys.executable, "-m", "course_svm", "lab", str(folder), "--"),
        *("--LabApp.expose_app_in_browser=True", "--LabApp.extension_manager=readonly"),
    ]
    with _serving(command, options, env or {}) as url:
        yield url


@contextmanager
def running_classic(python, folder, env=None):
    """Run the classic notebook in FOLDER with that Python, and yield its URL without a slash.

    Its kernels are that Python too, and find this project only if `env` gives a PYTHONPATH.
    """
    command = [str(python), "-m", "nbclassic", f"--ServerApp.root_dir={folder}"]
    path = os.pathsep.join([str(Path(python).parent), *os.get_exec_path()])
    own = {"PATH": path, "PYTHONPATH": ""}
    with _serving(command, [], own | (env or {}), cwd=folder) as url:
        yield url


@contextmanager
def _serving(command, options, env, cwd=None):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        home, port = Path(scratch), _free_port()
        _switch_off_news(home / "config")
        command = [
            *command,
            *("--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"),
            *("--ServerApp.port_retries=0", "--IdentityProvider.token="),
            *options,
        ]
        private = {
            "JUPYTER_CONFIG_DIR": str(home / "config"),
            "JUPYTER_DATA_DIR": str(home / "data"),
            "JUPYTER_RUNTIME_DIR": str(home / "runtime"),
            "IPYTHONDIR": str(home / "ipython"),
        }
        with (home / "log").open("w") as log:
            server = subprocess.Popen(
                command, env=os.environ | private | env, cwd=cwd, stdout=log, stderr=log
            )
        try:
            _wait_until_listening(server, port, home / "log")
            yield f"http://127.0.0.1:{port}"
        finally:
            _stop(server)


def run_notebook(page, url, path):
    """Open a notebook, run every cell, and wait until the last has finished."""
    page.goto(f"{url}/lab/tree/{path}?reset")
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus === 'idle'"
    )
    page.evaluate("window.jupyterapp.commands.execute('notebook:run-all-cells').then(() => null)")


def run_classic_notebook(page, url, path):
    """The same in the classic notebook. Return its cells, by which `.nth(i)` is cell number i.

    The notebook must have no kernel yet.
    """
    page.goto(f"{url}/notebooks/{path}")
    # A widget is lost if it is made before the page's widget manager has asked for the old ones.
    page.wait_for_function(
        """window.Jupyter?.notebook?._fully_loaded && Jupyter.notebook.kernel?.info_reply.status
        && Jupyter.notebook.kernel.widget_manager"""
    )
    page.evaluate("new Promise(done => Jupyter.notebook.kernel.kernel_info(() => done()))")
    page.wait_for_function("Object.keys(Jupyter.notebook.kernel.comm_manager.comms).length === 0")
    page.evaluate("Jupyter.notebook.execute_all_cells()")
    page.wait_for_function("Jupyter.notebook.get_cells().every(c => c.input_prompt_number !== '*')")
    return page.locator("#notebook .cell")


def on_page(cell, twin, point):
    """Where a point of the data is on the page, going by the same widget built here."""
    cell.locator(".svm-picture").hover()  # waits until it is in view and at rest
    box = cell.locator(".svm-picture").bounding_box()
    across, up = (twin.axes[0].transData - twin.figure.transFigure).transform(point)
    return box["x"] + across * box["width"], box["y"] + (1 - up) * box["height"]


def _stop(server):
    """Jupyter never exits if it is stopped while a page is fetching a file.

    It ends its kernels, and then waits for an AnyIO thread that only the stopped loop could end.
    """
    server.terminate()
    try:
        server.wait(STOPPING)
    except subprocess.TimeoutExpired:
        server.kill()
        server.wait()


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def _switch_off_news(config):
    folder = config / "lab/user-settings/@jupyterlab/apputils-extension"
    folder.mkdir(parents=True)
    settings = {"fetchNews": "false", "checkForUpdates": False}
    (folder / "notification.jupyterlab-settings").write_text(json.dumps(settings))


def _wait_until_listening(server, port, log):
    deadline = time.monotonic() + PATIENCE
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.2)
    raise RuntimeError(f"Jupyter did not start:\n{log.read_text()}")
