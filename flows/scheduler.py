"""The child of `ukg serve` that deploys the flow and starts its runs: `scheduler FOLDER CRON`."""

import hashlib
import re
import socket
import sys
from contextlib import suppress

from prefect import get_client, serve
from prefect.client.schemas.actions import GlobalConcurrencyLimitUpdate
from prefect.client.schemas.objects import ConcurrencyLimitConfig, ConcurrencyLimitStrategy
from prefect.deployments.runner import RunnerDeployment
from prefect.exceptions import ObjectNotFound
from prefect.types.entrypoint import EntrypointType

from ukg.admin.serve import prefect_api
from ukg.admin.serve.children import stop_with_parent
from ukg.errors import UkgError
from ukg.model.project import Project
from ukg.system.terminal import complain, say

from .calling import connected_to
from .pipeline import ukg_run


def deployment_of(project: Project, cron: str | None) -> RunnerDeployment:
    # Projects that share a server must not replace each other's deployment.
    place = hashlib.sha256(f"{socket.gethostname()}:{project.folder}".encode()).hexdigest()[:6]
    return RunnerDeployment.from_flow(
        ukg_run,
        name=re.sub(r"[^\w-]", "-", f"{project.folder.name}-{place}"),
        cron=cron,
        parameters={"folder": str(project.folder)},
        # A run that falls due during another is skipped, so that none pile up.
        concurrency_limit=ConcurrencyLimitConfig(limit=1, collision_strategy=ConcurrencyLimitStrategy.CANCEL_NEW),
        entrypoint_type=EntrypointType.MODULE_PATH,
    )


def free_slot(deployment: RunnerDeployment) -> None:
    """A run that was killed with its server keeps the only slot, and every later one would be skipped."""
    with get_client(sync_client=True) as client, suppress(ObjectNotFound):
        if limit := client.read_deployment_by_name(deployment.full_name).global_concurrency_limit:
            client.update_global_concurrency_limit(limit.name, GlobalConcurrencyLimitUpdate(active_slots=0))


def main(folder: str, cron: str) -> None:
    project = Project.at(folder)
    if (api := prefect_api(project)) is None:  # `ukg serve` is stopping
        return
    with connected_to(api):
        say(f"Schedule: {cron} (UTC)" if cron else "Schedule: none. Set `schedule` in ukg.yaml for one.")
        deployment = deployment_of(project, cron or None)
        free_slot(deployment)
        serve(deployment, print_starting_message=False)


if __name__ == "__main__":
    stop_with_parent()
    try:
        main(*sys.argv[1:])
    except UkgError as error:
        complain(str(error))
        sys.exit(1)
