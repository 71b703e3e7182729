"""Stand-ins for cameras: a network camera on this machine, and webcams that misbehave."""

import time
from base64 import b64encode
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from types import SimpleNamespace

import cv2
import numpy as np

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
    """Serves MJPEG on 127.0.0.1. Set `behaviour` to live, frozen, silent or off."""

    daemon_threads = False

    def __init__(self, login=""):
        super().__init__(("127.0.0.1", 0), _Mjpeg)
        self.address = f"127.0.0.1:{self.server_port}"
        self.behaviour = "live"
        self.login = b64encode(login.encode()).decode()
        self.requests = []
        self._thread = Thread(target=self.serve_forever, args=(0.01,))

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
        if camera.login and self.headers["Authorization"] != f"Basic {camera.login}":
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="camera"')
            self.end_headers()
            return
        if camera.behaviour == "off":
            self.send_error(503)
            return
        self.send_response(200)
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
    """Set `behaviour` to live, black, frozen, busy, hung or unplugged."""

    def __init__(self, name, index, path=None):
        self.name, self.index, self.path = name, index, path or f"/dev/video{index}"
        self.behaviour = "live"
        self.opened = self.released = self.number = 0
        self.woken = Event()

    def read(self):
        time.sleep(0.005)
        if self.behaviour == "hung":
            self.woken.wait()
        if self.behaviour in ("busy", "unplugged"):
            return False, None
        self.number += self.behaviour == "live"
        return True, moving(self.number) * np.uint8(self.behaviour != "black")

    def set(self, setting, value):
        pass

    def release(self):
        self.released += 1


def plug_in(monkeypatch, webcams):
    """Put a list of `Webcam`s, which may change later, in place of the system's."""
    real = cv2.VideoCapture

    def plugged(backend=None):
        return [webcam for webcam in webcams if webcam.behaviour != "unplugged"]

    def video_capture(target, *options):
        if not isinstance(target, int):
            return real(target, *options)
        [webcam] = [webcam for webcam in plugged() if webcam.index == target]
        webcam.opened += 1
        return SimpleNamespace(read=webcam.read, set=webcam.set, release=webcam.release)

    monkeypatch.setattr("cv2_enumerate_cameras.enumerate_cameras", plugged)
    monkeypatch.setattr(cv2, "VideoCapture", video_capture)
