"""Each kind of Neo4j failure has its own cause and remedy, and is retried only if it may pass."""

import socket
import ssl
import threading
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from neo4j.exceptions import Neo4jError

from ukg.errors import TransientError, UkgError
from ukg.publish.neo4j import sync
from ukg.publish.neo4j.connection import Address
from ukg.publish.neo4j.database import open_session
from ukg.publish.neo4j.failures import explained
from ukg.stream.follower import Follower

SCHEMES = pytest.mark.parametrize("scheme", ["bolt", "neo4j"])


def failure(address, statement="MATCH (node) RETURN count(node)", **changes):
    with pytest.raises(UkgError) as raised, open_session(replace(address, **changes)) as session:
        session.run(statement).consume()
    assert changes.get("password", address.password) not in str(raised.value)
    return raised.value


def lasting(*arguments, **changes):
    error = failure(*arguments, **changes)
    assert not isinstance(error, TransientError) and "is down" not in str(error)
    return str(error)


def local(scheme, port):
    return Address(f"{scheme}://127.0.0.1:{port}", "neo4j", "not-the-secret")


@contextmanager
def listening(handle):
    def serve():
        with suppress(OSError):
            while True:
                with server.accept()[0] as connection, suppress(OSError):
                    handle(connection)

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=serve, daemon=True).start()
        yield server.getsockname()[1]


@pytest.fixture
def tls_port(tmp_path):
    key, name, now = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=me"), datetime.now(UTC)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (tmp_path / "server.pem").write_bytes(private + builder.sign(key, hashes.SHA256()).public_bytes(pem))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "server.pem")
    with listening(lambda connection: context.wrap_socket(connection, server_side=True).close()) as port:
        yield port


@SCHEMES
def test_wrong_settings_are_told_apart(neo4j, scheme):
    port = neo4j.server.bolt_port
    address = replace(neo4j.server.address, uri=f"{scheme}://127.0.0.1:{port}")
    assert "refused the user or password" in lasting(address, username=f"nobody-{scheme}")
    assert "has no such database" in lasting(address, database="missing")
    assert "refused a statement" in lasting(address, database="system")
    assert "did not accept TLS" in lasting(address, uri=f"{scheme}+s://127.0.0.1:{port}")
    assert "answers HTTP, not Bolt" in lasting(address, uri=f"{scheme}://127.0.0.1:{neo4j.server.http_port}")


def test_what_is_no_bolt_address_is_refused(neo4j):
    port = neo4j.server.bolt_port
    for uri in (
        f"http://127.0.0.1:{neo4j.server.http_port}",
        f"bolt+x://127.0.0.1:{port}",
        f"bolt://127.0.0.1:{port + 2**16}",
        "bolt://127.0.0.1:port",
    ):
        assert "not a Neo4j address" in lasting(neo4j.server.address, uri=uri)


def test_an_expired_password_and_a_locked_user(neo4j):
    neo4j.query("CREATE OR REPLACE USER newcomer SET PASSWORD 'first-secret' CHANGE REQUIRED")
    address = replace(neo4j.server.address, username="newcomer", password="first-secret")
    assert "password changed" in lasting(address)
    said = [lasting(address, password="not-the-secret") for _ in range(4)]
    assert "refused the user or password" in said[0]
    assert "locked the user out" in said[-1]


def test_a_constraint_of_the_users_own_is_named(neo4j):
    neo4j.query("CREATE CONSTRAINT one_each FOR (it:Theirs) REQUIRE it.name IS UNIQUE")
    try:
        said = lasting(neo4j.server.address, "CREATE (:Theirs {name: 'a'}), (:Theirs {name: 'a'})")
    finally:
        neo4j.query("DROP CONSTRAINT one_each")
    assert "Drop that constraint" in said and "Theirs" in said


@SCHEMES
def test_a_server_with_tls(scheme, tls_port):
    assert "certificate that is not trusted: self-signed" in lasting(local(f"{scheme}+s", tls_port))
    assert "If it requires TLS" in str(failure(local(scheme, tls_port)))


@SCHEMES
def test_a_server_of_another_protocol(scheme):
    with listening(lambda connection: (connection.recv(20), connection.sendall(bytes(4)))) as port:
        assert "Use Neo4j 5.26 or later" in lasting(local(scheme, port))


@SCHEMES
def test_a_closed_port_and_an_unknown_host_may_pass(scheme, monkeypatch):
    def unknown(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = local(scheme, closed.getsockname()[1])
        down = failure(address)
        monkeypatch.setattr(socket, "getaddrinfo", unknown)
        nameless = failure(address)
    assert isinstance(down, TransientError) and "is down" in str(down)
    assert isinstance(nameless, TransientError) and "host name that was not found" in str(nameless)


# Community has no roles or clusters, so these answers are made up from their documented codes.
@pytest.mark.parametrize(
    ("code", "words", "may_pass"),
    [
        ("ClientError.Security.Forbidden", "Let the user write", False),
        ("ClientError.General.ForbiddenOnReadOnlyDatabase", "is read-only", False),
        ("ClientError.Cluster.NotALeader", "not its cluster's leader", True),
        ("TransientError.Transaction.DeadlockDetected", "just now", True),
        ("TransientError.General.OutOfMemoryError", "larger heap", False),
        ("DatabaseError.General.UnknownError", "debug.log", False),
    ],
)
def test_other_answers(code, words, may_pass):
    error = explained(Neo4jError._hydrate_neo4j(code=f"Neo.{code}", message="No."), local("bolt", 7687))
    assert words in str(error)
    assert isinstance(error, TransientError) == may_pass


def test_a_stream_names_each_cause_once_and_does_not_repeat_a_refused_sync(published, monkeypatch):
    said, tries, settings = [], [], published.project.env_file.read_text()
    monkeypatch.setattr("ukg.publish.neo4j.sync", lambda project: tries.append(1) or sync(project))
    follower = Follower(published.project, said.append)

    def batches(setting):
        published.write({".env": f"{settings}{setting}\n"})
        tries.clear()
        for _ in range(3):
            follower.wake()
            follower.wait()
        return len(tries)

    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert batches(f"NEO4J_URI=bolt://127.0.0.1:{closed.getsockname()[1]}") == 3
    assert batches("NEO4J_USERNAME=streamer") == 1
    assert follower.is_behind
    assert batches("") == 3
    down, refused, caught_up = said
    assert "is down" in down and "refused the user or password" in refused and "caught up" in caught_up
    assert not follower.is_behind
