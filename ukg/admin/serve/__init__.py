"""`ukg serve`, and finding the Prefect server that runs go through. Importing this does not load Prefect."""

from .prefect_server import PrefectApi, local_prefect, prefect_api

__all__ = ["PrefectApi", "local_prefect", "prefect_api"]
