"""A stand-in on 127.0.0.1 for the sites of the models' makers."""

from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

from facedesk.core.faces.networks.catalogue import CATALOGUE


class _Files(SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        self.server.open.wait(30)
        if self.server.online:
            super().do_GET()

    def log_message(self, *arguments):
        pass


@contextmanager
def makers_site(monkeypatch, folder):
    """Serve `folder`, and point every download at it. Clear `open` to hold replies back."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Files, directory=folder)) as site:
        site.daemon_threads, site.requests, site.online, site.open = False, [], True, Event()
        site.handle_error = lambda *request: None
        site.open.set()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        for name, model in list(CATALOGUE.items()):
            if model.url:
                url = f"http://127.0.0.1:{site.server_port}/"
                monkeypatch.setitem(CATALOGUE, name, replace(model, url=url))
        thread = Thread(target=site.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield site
        finally:
            site.open.set()
            site.shutdown()
            thread.join()
