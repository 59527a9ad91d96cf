from tests.publishing.conftest import course  # noqa: F401
