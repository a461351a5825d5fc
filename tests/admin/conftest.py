import shutil

import pytest
from small_business import FILES, SETTINGS
from workspace import Workspace

STREAMS = "      app: {type: file, entity: person, ids: {zendesk: desk}}\n      live: {type: usage}\n    entities:"


@pytest.fixture(scope="session")
def first_run(tmp_path_factory):
    settings = SETTINGS.replace("    entities:", STREAMS)
    workspace = Workspace(tmp_path_factory.mktemp("first_run"))
    workspace.run(FILES | {"ukg.yaml": settings})
    return workspace.folder


@pytest.fixture
def business(first_run, tmp_path):
    """The small business with two streamed sources, after its first run."""
    return Workspace(shutil.copytree(first_run, tmp_path / "business"))


class Crash(BaseException):
    pass


@pytest.fixture
def crash(monkeypatch):
    """Give a command, and stop it dead where it calls `target`."""

    def crash(workspace, command, target):
        def stop(*arguments, **options):
            raise Crash

        with monkeypatch.context() as patch, pytest.raises(Crash):
            patch.setattr(target, stop)
            workspace.invoke(command)

    return crash
