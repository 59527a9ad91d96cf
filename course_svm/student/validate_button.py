"""A Jupyter server extension, by which nbgrader's Validate button shows what `check` says.

It serves nbgrader's own address. Jupyter loads extensions in the order of their names, so this one
comes first, and of two handlers for one address the first is used.

It also offers our style sheet, which `lab` and `hub` switch on, gives JupyterLab our extension that
waits for the kernel, and marks the open notebooks.
"""

import asyncio
import json
import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote

from jupyter_server.serverapp import ServerApp
from jupyter_server.utils import url_path_join
from jupyterlab.commands import get_workspaces_dir
from nbgrader.server_extensions.validate_assignment.handlers import ValidateAssignmentHandler
from tornado import web
from tornado.ioloop import PeriodicCallback

from course_svm.classroom._course.installed import is_course
from course_svm.classroom.grading._checking.author import whereabouts
from course_svm.locale import LANGUAGE_VARIABLE, language_of
from course_svm.student.open_notebooks import LOOK_SECONDS, Watch

# The first statement saves seconds, for the reason given in course_svm.cli.
_CHECK = """
import sys; sys.modules["rfc3987_syntax"] = None
from course_svm.student.check_sheet import print_dialog
print_dialog(*sys.argv[1:])
"""


class _Validate(ValidateAssignmentHandler):
    @web.authenticated
    async def post(self) -> None:
        is_from_toolbar = "path" in self.request.arguments  # and not from the Assignment List
        name = self.get_argument("path") if is_from_toolbar else self.get_json_body()["path"]
        root = Path(self.root_dir).resolve()
        path = (root / name).resolve()
        if not path.is_relative_to(root):
            raise web.HTTPError(403, "That notebook is outside the folder that Jupyter serves.")
        course = next(filter(is_course, path.parents), None)
        if course and path.is_relative_to(course / "source") and whereabouts(path).is_trusted:
            # The author of a master wants all its tests run as they stand, as nbgrader does.
            self.finish(json.dumps(await asyncio.to_thread(self.validate_notebook, name)))
            return

        # From the toolbar, a row leads to a place in the notebook that is open already.
        address = "" if is_from_toolbar else url_path_join(self.base_url, "lab/tree", quote(name))
        # In a process of its own, so that the server goes on saving notebooks meanwhile.
        command = [sys.executable, "-P", "-c", _CHECK, str(path), address]
        variables = {LANGUAGE_VARIABLE: language_of(path.parent), **os.environ}  # as its kernel has
        done = await asyncio.to_thread(
            subprocess.run, command, cwd=course or root, env=variables, capture_output=True
        )
        if done.returncode:
            self.finish({"success": False, "value": done.stderr.decode(errors="replace")})
            return
        sheet = json.loads(done.stdout)
        # Only as a failure does the dialog take HTML, and only on success does the list go green.
        is_green = sheet["is_complete"] and not is_from_toolbar
        value = {} if is_green else {"failed": [{"source": "", "error": sheet["html"]}]}
        self.finish({"success": True, "value": value})


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: ServerApp) -> None:
    server.web_app.settings["root_dir"] = server.root_dir
    # Last in the list, so that a user's own custom.css prevails.
    server.web_app.settings["static_custom_path"].append(str(Path(__file__).with_name("lab_style")))
    for lab in server.extension_manager.extension_apps.get("jupyterlab", ()):  # loaded after us
        lab.extra_labextensions_path.append(str(Path(__file__).with_name("lab_extensions")))
    address = url_path_join(server.base_url, "assignments/validate")
    server.web_app.add_handlers(".*$", [(address, _Validate)])
    watch = Watch(server, Path(get_workspaces_dir()))
    server.io_loop.add_callback(PeriodicCallback(watch.look, LOOK_SECONDS * 1000).start)
