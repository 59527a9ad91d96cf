"""What the server concludes from its sessions and from the saved layout of its tabs."""

import asyncio
import json
import os
import time
from types import SimpleNamespace

import pytest

from course_svm.student.open_notebooks import Watch, is_open

NO_KERNEL = None


@pytest.fixture
def look(tmp_path):
    """Let the server look once, and say whether the notebook then counts as open."""
    notebook, layout = tmp_path / "mine.ipynb", tmp_path / "default.jupyterlab-workspace"
    notebook.write_text("{}")
    sessions = []

    async def list_sessions():
        return sessions

    manager = SimpleNamespace(list_sessions=list_sessions)
    watch = Watch(SimpleNamespace(root_dir=tmp_path, session_manager=manager), tmp_path)

    def look(kernel, connections=0, has_tab=True):
        session = {"path": notebook.name, "kernel": {"id": kernel, "connections": connections}}
        sessions[:] = [session] if kernel else []
        layout.write_text(json.dumps({"data": {"notebook:mine.ipynb": {}} if has_tab else {}}))
        os.utime(layout, (time.time() + 1,) * 2)
        asyncio.run(watch.look())
        return is_open(notebook)

    return look


def test_a_notebook_stays_open_while_its_new_kernel_is_not_yet_connected(look):
    assert look("first", connections=0)
    assert look("first", connections=1)
    assert look("second", connections=0)
    assert look(NO_KERNEL)
    assert look("third", connections=0)


def test_a_closed_window_leaves_its_tab_in_the_layout_and_its_kernel_alone(look):
    assert look("first", connections=1)
    assert not look("first", connections=0)
    assert not look("first", connections=0)
    assert look("first", connections=1)


def test_a_tab_may_be_closed_before_its_kernel_is_connected(look):
    assert look("first", connections=0)
    assert not look("first", connections=0, has_tab=False)


def test_a_connection_from_another_window_counts(look):
    assert look("first", connections=1, has_tab=False)
