"""Stand-ins for cameras: a network camera on this machine, and webcams that misbehave."""

import ssl
import time
from base64 import b64encode
from contextlib import nullcontext, suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import cv2
import numpy as np
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from facedesk.core.faces.vision import camera_webcams
from support.photos import portrait_pixels


def moving(number):
    """The portrait, in a different place on each frame."""
    return np.roll(portrait_pixels(), number % 40, axis=1)


def wait_until(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)


class NetworkCamera(ThreadingHTTPServer):
    """Serves MJPEG, or the MPEG transport stream `video`, on 127.0.0.1.

    Set `behaviour` to live, frozen, silent or off.
    """

    daemon_threads = False

    def __init__(self, login="", video=b""):
        super().__init__(("127.0.0.1", 0), _Mjpeg)
        self.address = f"127.0.0.1:{self.server_port}"
        self.behaviour = "live"
        self.login = b64encode(login.encode()).decode()
        self.video = video
        self.requests, self.hosts = [], set()
        self._tls = None
        self._thread = Thread(target=self.serve_forever, args=(0.01,))

    def new_certificate(self, path, name="IP Camera"):
        """Serve HTTPS under a new self-signed certificate, and return its fingerprint."""
        key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
        subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
        days = (now - timedelta(days=1), now + timedelta(days=1))
        certificate = x509.CertificateBuilder(subject, subject, key.public_key(), 1, *days).sign(
            key, hashes.SHA256()
        )
        secret = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
        path.write_bytes(certificate.public_bytes(Encoding.PEM) + secret)
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._tls.load_cert_chain(path)
        return certificate.fingerprint(hashes.SHA256()).hex(":").upper()

    def finish_request(self, request, client):
        wrap = partial(self._tls.wrap_socket, server_side=True) if self._tls else nullcontext
        with suppress(OSError), wrap(request) as connection:
            super().finish_request(connection, client)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *error):
        self.behaviour = "off"
        self.shutdown()
        self.server_close()
        self._thread.join()


class _Mjpeg(BaseHTTPRequestHandler):
    def do_GET(self):
        camera, number = self.server, 0
        camera.requests.append(self.path)
        camera.hosts.add(self.headers["Host"])
        if camera.login and self.headers["Authorization"] != f"Basic {camera.login}":
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="camera"')
            self.end_headers()
            return
        if camera.behaviour == "off":
            self.send_error(503)
            return
        self.send_response(200)
        if camera.video:
            self.end_headers()
            for start in range(0, len(camera.video), 1880):
                self.wfile.write(camera.video[start : start + 1880])
                time.sleep(0.005)
            return
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        with suppress(ConnectionError):
            while camera.behaviour != "off":
                time.sleep(0.01)
                if camera.behaviour != "silent":
                    number += camera.behaviour == "live"
                    jpeg = cv2.imencode(".jpg", moving(number))[1].tobytes()
                    head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}"
                    self.wfile.write(head.encode() + b"\r\n\r\n" + jpeg + b"\r\n")

    def log_message(self, *arguments):
        pass


class Webcam:
    """Set `behaviour` to live, black, grey, raw, frozen, busy, hung or unplugged.

    The next `failing` reads fail.
    """

    def __init__(self, name, index, path=None, behaviour="live"):
        self.name, self.index, self.path = name, index, path or f"/dev/video{index}"
        self.behaviour = behaviour
        self.opened = self.released = self.number = self.failing = 0
        self.woken = Event()

    def read(self):
        time.sleep(0.005)
        if self.behaviour == "hung":
            self.woken.wait()
        if self.behaviour in ("busy", "unplugged") or self.failing:
            self.failing = max(0, self.failing - 1)
            return False, None
        self.number += self.behaviour != "frozen"
        image = moving(self.number) * np.uint8(self.behaviour != "black")
        channels = {"grey": [1, 1, 1], "raw": 1}.get(self.behaviour, slice(None))
        return True, np.ascontiguousarray(image[..., channels])

    def isOpened(self):
        return self.behaviour not in ("busy", "unplugged")

    def set(self, setting, value):
        pass

    def release(self):
        self.released += 1


def plug_in(monkeypatch, webcams, warm_up=0.3):
    """Put a list of `Webcam`s, which may change later, in place of the system's."""
    real = cv2.VideoCapture

    def plugged(backend=None):
        return [webcam for webcam in webcams if webcam.behaviour != "unplugged"]

    def video_capture(target, *options):
        if not isinstance(target, int):
            return real(target, *options)
        [webcam] = [webcam for webcam in plugged() if webcam.index == target]
        webcam.opened += 1
        return webcam

    monkeypatch.setattr("cv2_enumerate_cameras.enumerate_cameras", plugged)
    monkeypatch.setattr(camera_webcams, "WARM_UP_SECONDS", warm_up)
    monkeypatch.setattr(cv2, "VideoCapture", video_capture)
