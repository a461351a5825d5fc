"""Which account of this machine is at the other end of a connection."""

import os
import socket
import struct
import sys
from contextlib import suppress

Endpoint = tuple[str, int]

# From sock_diag(7). Reading /proc/net/tcp instead would add milliseconds to every request.
NETLINK_SOCK_DIAG, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST, ANY = 4, 20, 1, 0xFFFFFFFF
REQUEST = struct.Struct("=IHH8x BB2xI 4s16s16s4xII")  # header; family, protocol, states; ports, addresses, cookie
REPLY = struct.Struct("=4xH10x 4x 4s44x 12xII")  # kind; ports; uid, inode


def is_own_account(peer: Endpoint, server: Endpoint) -> bool:
    """Asks Linux whose the peer's socket is. False whenever that cannot be told."""
    if sys.platform != "linux":
        return False
    family, ports = socket.AF_INET6 if ":" in peer[0] else socket.AF_INET, struct.pack("!HH", peer[1], server[1])
    with suppress(OSError, struct.error), socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, NETLINK_SOCK_DIAG) as table:
        ends = ports, socket.inet_pton(family, peer[0]), socket.inet_pton(family, server[0]), ANY, ANY
        table.send(
            REQUEST.pack(REQUEST.size, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST, family, socket.IPPROTO_TCP, ANY, *ends)
        )
        kind, found, uid, inode = REPLY.unpack_from(table.recv(4096, socket.MSG_DONTWAIT))
        # With no such connection Linux may give a listener. A closed socket has no inode, and passes for root's.
        return bool((kind, found, uid) == (SOCK_DIAG_BY_FAMILY, ports, os.geteuid()) and inode)
    return False
