"""The cause and remedy of each kind of failure. Only one that may pass by itself is a TransientError."""

import socket
import ssl
from collections.abc import Iterator

from neo4j import exceptions

from ukg.errors import TransientError, UkgError

from .connection import Address

THEN_SYNC = "then run `ukg neo4j sync`."
CATCHES_UP = "The next run or `ukg neo4j sync` catches up."
CREDENTIALS = "Mend NEO4J_USERNAME and NEO4J_PASSWORD"
NO_MEMORY = "ran out of memory", "Give it a larger heap, or raise its limit on a transaction's memory"
READ_ONLY = "is read-only", "Allow writes, or for a cluster start NEO4J_URI with neo4j:// or neo4j+s://"
# By the last part of the server's code: what Neo4j did, and what the user should do.
LASTING = {
    "Unauthorized": ("refused the user or password", CREDENTIALS),
    "AuthenticationRateLimit": ("has locked the user out after wrong passwords", f"{CREDENTIALS}, wait a few seconds"),
    "CredentialsExpired": (
        "wants the user's password changed",
        "Change it in Neo4j Browser, put the new one in NEO4J_PASSWORD",
    ),
    "Forbidden": ("does not let this user do that", "Let the user write, and create constraints and indexes"),
    "DatabaseNotFound": (
        "has no such database",
        "Mend NEO4J_DATABASE, or remove it to use the user's home database",
    ),
    "ForbiddenOnReadOnlyDatabase": READ_ONLY,
    "WriteOnReadOnlyAccessDatabase": READ_ONLY,
    "ConstraintValidationFailed": (
        "has a constraint that the graph breaks",
        "Drop that constraint, or use another database",
    ),
    "OutOfMemoryError": NO_MEMORY,
    "TransactionOutOfMemoryError": NO_MEMORY,
    "TransactionTimedOut": ("ended a transaction for taking too long", "Raise its db.transaction.timeout"),
}


def explained(error: exceptions.Neo4jError | exceptions.DriverError, address: Address) -> UkgError:
    if isinstance(error, exceptions.Neo4jError):
        return _of_answer(error, f"Neo4j at {address}")
    return _of_connection(error, f"Neo4j at {address}")


def _of_answer(error: exceptions.Neo4jError, server: str) -> UkgError:
    said = f"{' '.join(str(error.message).split()).rstrip('.')} ({error.code})"
    if known := LASTING.get(str(error.code).rpartition(".")[2]):
        return UkgError(f"{server} {known[0]}: {said}. {known[1]}, {THEN_SYNC}")
    if isinstance(error, exceptions.NotALeader):
        return TransientError(f"{server} is not its cluster's leader. Start NEO4J_URI with neo4j:// or neo4j+s://.")
    if error.is_retryable():
        return TransientError(f"{server} cannot take the sync just now: {said}. {CATCHES_UP}")
    if isinstance(error, exceptions.DatabaseError):
        return UkgError(f"{server} had a fault of its own: {said}. See its debug.log and free disk space, {THEN_SYNC}")
    return UkgError(
        f"{server} refused a statement: {said}. Check that it is Neo4j 5.26 or later, and that NEO4J_DATABASE "
        f"names a database for data, {THEN_SYNC}"
    )


def _of_connection(error: exceptions.DriverError, server: str) -> UkgError:
    causes = list(_causes(error))
    # A time-out says nothing of the step that it cut short.
    words = "" if any(isinstance(cause, TimeoutError) for cause in causes) else " ".join(map(str, causes))
    for cause in causes:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return UkgError(
                f"{server} has a TLS certificate that is not trusted: {cause.verify_message}. Check the host in "
                f"NEO4J_URI. For a self-signed certificate, write +ssc in place of +s there, {THEN_SYNC}"
            )
        if isinstance(cause, socket.gaierror):  # a name server may be away for a moment
            return TransientError(f"{server} has a host name that was not found. Check NEO4J_URI, {THEN_SYNC}")
    if "Failed to establish encrypted connection" in words:
        return UkgError(f"{server} did not accept TLS. If it has none, remove +s or +ssc from NEO4J_URI, {THEN_SYNC}")
    if "looks like HTTP" in words:
        return UkgError(f"{server} answers HTTP, not Bolt. Put its Bolt port (usually 7687) in NEO4J_URI, {THEN_SYNC}")
    if "handshake response" in words and "+s" not in server:
        return TransientError(
            f"{server} closed the connection without a greeting. If it requires TLS, start NEO4J_URI with "
            f"bolt+s:// or neo4j+s://. Otherwise it may be restarting. {CATCHES_UP}"
        )
    if isinstance(error, exceptions.ConfigurationError) or "does not support communication" in words:
        return UkgError(f"{server} speaks a protocol that ukg cannot use. Use Neo4j 5.26 or later, {THEN_SYNC}")
    return TransientError(
        f"{server} is down or cannot be reached ({type(causes[-1]).__name__}). {CATCHES_UP} "
        "For the local server, run `ukg neo4j start`."
    )


def _causes(error: BaseException) -> Iterator[BaseException]:
    """The driver gives most failures to connect one class, and a group of them where it routes."""
    yield error
    inner = error.exceptions if isinstance(error, BaseExceptionGroup) else [error.__cause__]
    for cause in filter(None, inner):
        yield from _causes(cause)
