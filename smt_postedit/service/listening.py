"""Running the service on an address."""

import gc
import socket
import sys

import uvicorn

from smt_postedit.service.app import create_app
from smt_postedit.service.gate import Limits
from smt_postedit.service.state import State, log
from smt_postedit.text.errors import InputError
from smt_postedit.text.hosts import is_loopback

SHORTEST_TOKEN = 16


def check_exposure(host: str, token: str | None) -> None:
    """Refuse an address that others can reach, unless a token guards it."""
    if token is None and not is_loopback(host):
        raise InputError(
            f"Other machines could reach {host or 'every address'}, so the service needs a token. "
            "Put one in POSTEDIT_TOKEN or in a file for --token-file, or listen on 127.0.0.1."
        )
    if token is not None and (len(token) < SHORTEST_TOKEN or not token.isascii() or len(token.split()) != 1):
        raise InputError(f"The token is too weak or cannot be sent. Use {SHORTEST_TOKEN} or more letters and digits.")


def serve(state: State, host: str = "127.0.0.1", port: int = 8000, limits: Limits | None = None) -> None:
    """Answer requests until the process is interrupted. Port 0 takes a free one."""
    check_exposure(host, limits.token if limits else None)
    app = create_app(state, limits)
    try:
        family, _, _, _, address = socket.getaddrinfo(host or None, port, 0, socket.SOCK_STREAM, 0, socket.AI_PASSIVE)[
            0
        ]
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or "not a host name"
        raise InputError(f"Cannot listen on {host}, port {port}: {cause}. Choose another --host or --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    gc.freeze()  # full collections would walk the libraries' objects, and show in the slowest answers
    sys.setswitchinterval(0.0005)  # so that a long job in a thread holds up short ones less
    bound, port = listener.getsockname()[:2]
    log.info("Listening on http://%s:%d", f"[{bound}]" if ":" in bound else bound, port)
    settings = uvicorn.Config(
        app, access_log=False, log_level="error", ws="none", proxy_headers=False, timeout_graceful_shutdown=30
    )
    with listener:
        uvicorn.Server(settings).run([listener])
