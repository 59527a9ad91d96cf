from tests.first_release.conftest import command  # noqa: F401

collect_ignore = ["make.py"]  # a script, for the second release to run
