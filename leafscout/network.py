"""The socket that the web server listens on, and the names that it answers to."""

import ipaddress
import os
import socket

import psutil

from mlcore.errors import Refusal


def listen(host: str, port: int) -> socket.socket:
    """The supervisor keeps the socket, so requests wait out a restart of the web server."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise Refusal(f"Cannot listen on {host}, port {port}: {cause}.") from None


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
