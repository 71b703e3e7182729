"""Encrypted network cameras, and trusting one camera's own certificate.

FFmpeg cannot be told to trust a single certificate, and each build of it checks them differently.
So FaceDesk makes the encrypted connection itself, and FFmpeg plays through it on the loopback.
"""

import hashlib
import re
import select
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread
from typing import Final
from urllib.parse import urlsplit

from facedesk.core.faces.vision.camera_feed import CameraError, CameraStatus
from facedesk.core.system.language import tr

TIMEOUT_SECONDS: Final = 8
_PORTS: Final = {"https": 443, "rtsps": 322, "rtmps": 443}
_MARK: Final = "#sha256="
_GLANCE_SECONDS: Final = 0.1


class UntrustedCertificate(CameraError):
    """`trusting` is the address that trusts this certificate and no other."""

    def __init__(self, address: str, fingerprint: str) -> None:
        cause = tr(
            "The camera's certificate is not trusted. If the camera's own settings show this "
            "SHA-256 fingerprint, trust it by ending the address with {}"
        )
        super().__init__(address, CameraStatus.UNTRUSTED, cause.format(_MARK + fingerprint))
        self.fingerprint = fingerprint
        self.changed = _MARK in address
        self.trusting = f"{address.partition(_MARK)[0]}{_MARK}{fingerprint}"


def is_encrypted(address: str) -> bool:
    return address.partition("://")[0].lower() in _PORTS and "://" in address


def check_certificate(address: str) -> None:
    """Raise `UntrustedCertificate`, or `CameraError` if there is no answer. No login is sent."""
    _connect(address).close()


@contextmanager
def decrypted(address: str) -> Iterator[str]:
    """Yield an unencrypted address on this computer that leads to the camera, within the block."""
    if not is_encrypted(address):
        yield address
        return
    check_certificate(address)
    parts, done = urlsplit(address), Event()
    login, at, place = parts.netloc.rpartition("@")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        here = f"127.0.0.1:{listener.getsockname()[1]}"
        hosts = (f"Host: {here}\r\n".encode(), f"Host: {place}\r\n".encode())

        def serve() -> None:
            while not done.is_set():
                if select.select([listener], [], [], _GLANCE_SECONDS)[0]:
                    work = (listener.accept()[0], address, hosts, done)
                    Thread(target=_relay, args=work, name="camera relay", daemon=True).start()

        (server := Thread(target=serve, name="camera relay", daemon=True)).start()
        try:
            local = parts._replace(scheme=parts.scheme[:-1], netloc=login + at + here, fragment="")
            yield local.geturl()
        finally:
            done.set()
            server.join()


def _relay(player: socket.socket, address: str, hosts: tuple[bytes, bytes], done: Event) -> None:
    """Every connection is checked afresh, so the password reaches only the trusted camera."""
    with suppress(OSError, CameraError), player, _connect(address) as camera:
        while not done.is_set():
            for side in select.select([player, camera], [], [], _GLANCE_SECONDS)[0]:
                side.settimeout(0)
                try:
                    data = side.recv(1 << 16)
                except ssl.SSLWantReadError:  # Only part of an encrypted record has come.
                    continue
                finally:
                    side.settimeout(TIMEOUT_SECONDS)
                if not data:
                    return
                if side is player:
                    camera.sendall(data.replace(*hosts))
                else:
                    player.sendall(data)


def _connect(address: str) -> ssl.SSLSocket:
    """With no fingerprint in the address, the system's own certificate store decides."""
    import truststore

    _, pinned, trusted = address.partition(_MARK)
    try:
        if not pinned:
            with suppress(ssl.SSLError):
                return _handshake(address, truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT))
        # The fingerprint takes the place of the usual checks: a camera's own certificate seldom
        # has the right name or dates.
        by_fingerprint = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        by_fingerprint.check_hostname, by_fingerprint.verify_mode = False, ssl.CERT_NONE
        camera = _handshake(address, by_fingerprint)
    except ssl.SSLError:
        cause = tr("No encrypted connection could be made. Check the address and its port.")
        raise CameraError(address, CameraStatus.UNREACHABLE, cause) from None
    except (OSError, ValueError):
        raise CameraError(address, CameraStatus.UNREACHABLE) from None
    digest = hashlib.sha256(camera.getpeercert(binary_form=True) or b"").digest()
    if digest.hex() != re.sub(r"[: ]", "", trusted).lower():
        camera.close()
        raise UntrustedCertificate(address, digest.hex(":").upper())
    return camera


def _handshake(address: str, context: ssl.SSLContext) -> ssl.SSLSocket:
    parts = urlsplit(address)
    place = (parts.hostname or "", parts.port or _PORTS[parts.scheme])
    with socket.create_connection(place, TIMEOUT_SECONDS) as connection:
        return context.wrap_socket(connection, server_hostname=parts.hostname)
