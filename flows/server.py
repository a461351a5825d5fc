"""Prefect's command line, as a child of ukg."""

import runpy

from ukg.admin.serve.children import stop_with_parent

if __name__ == "__main__":
    stop_with_parent()
    runpy.run_module("prefect", run_name="__main__")
