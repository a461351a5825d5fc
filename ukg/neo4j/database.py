"""Sessions on Neo4j, whose failures become messages."""

import atexit
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import neo4j
from neo4j import exceptions

from ukg.errors import TransientError, UkgError

from .connection import Address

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
        driver = _shared_driver(address)
    except (exceptions.ConfigurationError, ValueError):
        raise _not_an_address(address) from None
    try:
        with driver.session(database=address.database) as session:
            yield session
    except exceptions.AuthError:
        raise UkgError(
            f"Neo4j at {address} refused the user or password. "
            "Mend NEO4J_USERNAME and NEO4J_PASSWORD, then run `ukg neo4j sync`."
        ) from None
    except (exceptions.DriverError, exceptions.TransientError, exceptions.DatabaseError) as error:
        cause = getattr(error, "code", None) or type(error).__name__
        raise TransientError(
            f"Neo4j at {address} is down or cannot be reached ({cause}). The next run or "
            "`ukg neo4j sync` catches up. For the local server, run `ukg neo4j start`."
        ) from error
    except exceptions.Neo4jError as error:
        raise UkgError(
            f"Neo4j at {address} refused the sync: {error.message} ({error.code}). "
            "Mend that, then run `ukg neo4j sync`."
        ) from error


def _not_an_address(address: Address) -> UkgError:
    return UkgError(
        f"NEO4J_URI ({address}) is not a Neo4j address such as bolt://localhost:7687 or neo4j+s://HOST. "
        f"Mend it, then run `ukg neo4j sync`."
    )
