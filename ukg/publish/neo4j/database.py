"""Sessions on Neo4j, whose failures become messages."""

import atexit
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import neo4j
from neo4j import exceptions

from ukg.errors import UkgError

from .connection import Address
from .failures import THEN_SYNC, explained

CONNECT_SECONDS = 5

logging.getLogger("neo4j").addHandler(logging.NullHandler())


def open_driver(address: Address) -> neo4j.Driver:
    return neo4j.GraphDatabase.driver(
        address.uri,
        auth=(address.username, address.password),
        telemetry_disabled=True,
        notifications_min_severity="OFF",
        connection_timeout=CONNECT_SECONDS,
        connection_acquisition_timeout=CONNECT_SECONDS,
        liveness_check_timeout=1,  # the server may have been restarted since the last sync
    )


@cache
def _shared_driver(address: Address) -> neo4j.Driver:
    """A stream syncs many times a second, and should not shake hands each time."""
    driver = open_driver(address)
    atexit.register(driver.close)
    return driver


@contextmanager
def open_session(address: Address) -> Iterator[neo4j.Session]:
    try:
        driver = _shared_driver(address) if address.is_bolt else None
    except (exceptions.ConfigurationError, ValueError):
        driver = None
    if driver is None:
        raise UkgError(
            f"NEO4J_URI ({address}) is not a Neo4j address such as bolt://localhost:7687 or neo4j+s://HOST. "
            f"Mend it, {THEN_SYNC}"
        )
    try:
        with driver.session(database=address.database) as session:
            yield session
    except (exceptions.Neo4jError, exceptions.DriverError) as error:
        raise explained(error, address) from error
