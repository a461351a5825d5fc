from contextlib import ExitStack
from itertools import count

import pytest
from pipeline.stage import Stage

from ukg.model.project import Project
from ukg.store import draft_graph


@pytest.fixture
def new_stage(tmp_path):
    numbers = count()
    with ExitStack() as drafts:

        def make(**options):
            project = Project(tmp_path / f"stage{next(numbers)}")
            project.state.mkdir(parents=True)
            return Stage(drafts.enter_context(draft_graph(project)), **options)

        yield make
