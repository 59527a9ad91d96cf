import pytest

from course_svm.publishing.colab.write import write_colab
from tests.colab.editors import notebooks_in


@pytest.fixture(scope="session")
def learners_zip(tmp_path_factory):
    """All of our lectures and assignments."""
    write_colab(None, path := tmp_path_factory.mktemp("colab") / "all.zip")
    return path


@pytest.fixture(scope="session")
def ours(learners_zip):
    return notebooks_in(learners_zip)
