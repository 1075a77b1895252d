"""The socket, and the server behind it."""

import errno
import logging
import os
import socket
from urllib.parse import urlencode

import waitress
from flask import Flask

from activelearn.errors import ActiveLearnError
from activelearn.web.guard import Guard, address_in


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise ActiveLearnError(
                f"Port {port} is taken, perhaps by another serve. Choose another with --port, "
                "or any free one with --port 0."
            ) from None
        why = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise ActiveLearnError(
            f"Cannot listen on {host}, port {port}: {why}. --host must be an address of this "
            "machine, and --port one that you may use."
        ) from None


def link(guard: Guard, port: int) -> str:
    address = address_in(guard.host)
    host = socket.gethostname() if address and address.is_unspecified else guard.host
    query = f"?{urlencode({'token': guard.token})}" if guard.token else ""
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/{query}"


def serve(app: Flask, listener: socket.socket) -> None:
    """Answer until Ctrl-C."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # waiting for a fit is no fault
    waitress.serve(app, sockets=[listener], max_request_body_size=app.config["MAX_CONTENT_LENGTH"])
