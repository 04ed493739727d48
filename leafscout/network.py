"""The socket that the web server listens on, and the names that it answers to."""

import ipaddress
import os
import socket
import struct

import psutil

from mlcore.errors import Refusal

BACKLOG = 2048
RECEIVE_SECONDS = 120
SEND_SECONDS = 600
"""Long, since a proxy takes a download in large steps, and then nothing while a slow phone catches up."""


def listen(host: str, port: int) -> socket.socket:
    """The supervisor keeps the socket, so requests wait out a restart of the web server."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=BACKLOG)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise Refusal(f"Cannot listen on {host}, port {port}: {cause}.") from None
    _drop_stalled_connections(listener)
    return listener


def _drop_stalled_connections(listener: socket.socket) -> None:
    """Each connection inherits these. Any progress starts the time again, so a slow link is never cut."""
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, struct.pack("ll", RECEIVE_SECONDS, 0))
    if hasattr(socket, "TCP_USER_TIMEOUT"):
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, SEND_SECONDS * 1000)


def host_names(host: str, listener: socket.socket) -> list[str]:
    """How browsers may address the server, the likeliest first."""
    if not ipaddress.ip_address(listener.getsockname()[0]).is_unspecified:
        return [f"[{host}]" if ":" in host else host]
    addresses = [
        address.address
        for interface in psutil.net_if_addrs().values()
        for address in interface
        if address.family == socket.AF_INET
    ]
    name = socket.gethostname()
    return [*sorted(addresses, key=lambda address: address.startswith("127.")), name, f"{name}.local"]
