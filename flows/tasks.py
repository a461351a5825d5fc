"""Each step of a run as a Prefect task."""

from collections.abc import Callable
from typing import Any

from prefect import task
from prefect.cache_policies import NO_CACHE

from ukg.errors import TransientError
from ukg.model.runs import Result, Runner

RETRIES = 3  # of a step that raises a TransientError
FIRST_RETRY_SECONDS = 2.0
# A message may quote a record or an address with a secret in it, and Prefect keeps what it is told.
CAUSE_IS_ELSEWHERE = "The cause is in the output of the process that ran it."


class StepFailed(Exception):
    """What Prefect is told in place of the real error."""


class TaskRunner:
    """A `Runner`. Arguments, results and errors pass beside Prefect, which learns only names and states."""

    def __init__(self, around: Runner) -> None:
        self.names: list[str] = []
        self.failed: list[str] = []
        self._around = around

    def __call__(self, name: str, work: Callable[[], Result]) -> Result:
        self.names.append(name)
        results: list[Result] = []
        errors: list[Exception] = []

        def is_transient(*_: Any, **__: Any) -> bool:
            return isinstance(errors[-1], TransientError)

        @task(
            name=name,
            task_run_name=name,
            cache_policy=NO_CACHE,
            persist_result=False,
            retries=RETRIES,
            retry_delay_seconds=[FIRST_RETRY_SECONDS * 2**attempt for attempt in range(RETRIES)],
            retry_condition_fn=is_transient,
        )
        def step() -> None:
            try:
                return results.append(work())
            except Exception as error:  # noqa: BLE001  (raised again below)
                errors.append(error)
            raise StepFailed(f"{type(errors[-1]).__name__}. {CAUSE_IS_ELSEWHERE}")

        def call() -> Result:
            state = step(return_state=True)
            if results:
                return results[0]
            self.failed.append(name)
            raise errors[-1] if errors else StepFailed(f"Prefect did not run `{name}`: {state.message}")

        return self._around(name, call)
