"""Have JupyterLab start in the language of the folder, unless its user has chosen another."""

import json
import os
from importlib.metadata import entry_points
from pathlib import Path

from jupyter_core.paths import jupyter_runtime_dir

from course_svm.classroom._course.files import write_whole

_SETTINGS = "@jupyterlab/translation-extension:plugin"


def use_language_pack(language: str) -> None:
    """Only for the JupyterLab that this process starts. Without a pack, its menus are English."""
    packs = sorted(entry_points(group="jupyterlab.languagepack").names)
    if pack := next((one for one in packs if f"{one}_".startswith(f"{language}_")), None):
        folder = Path(jupyter_runtime_dir(), f"course-svm-{language}")
        defaults = json.dumps({_SETTINGS: {"locale": pack}}).encode()
        write_whole(folder / "labconfig" / "default_setting_overrides.json", defaults)
        folders = filter(None, [os.environ.get("JUPYTER_CONFIG_PATH"), str(folder)])
        os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(folders)
