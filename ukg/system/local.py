"""This machine: its addresses and ports, and files that only their owner may read."""

import os
import socket
import tempfile
from ipaddress import ip_address
from pathlib import Path

LOOPBACK = "127.0.0.1"


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def free_port(usual: int = 0) -> int:
    """The usual port if nothing holds it, or else any."""
    try:
        with socket.create_server((LOOPBACK, usual)) as probe:
            return int(probe.getsockname()[1])
    except OSError:
        if not usual:
            raise
        return free_port()


def write_private(file: Path, content: str) -> None:
    """Replace the file at once with one that only its owner can read."""
    file = file.resolve()
    descriptor, draft = tempfile.mkstemp(dir=file.parent, prefix=f"{file.name}.")
    try:
        with os.fdopen(descriptor, "wb") as stream:
            stream.write(content.encode())
        os.replace(draft, file)
    finally:
        Path(draft).unlink(missing_ok=True)


def flush(path: Path) -> None:
    """Put a file, or a folder's list of files, on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
