"""A real PostgreSQL on loopback, and desks that share a site through it."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import psycopg

PASSWORD = "hub-secret-7391"
PASSPHRASE = "seven green herons"
_numbers = count()


def postgres_programs():
    """Return the folder of PostgreSQL's programs, or None."""
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))]
    return next((Path(path).parent for path in found if path), None)


@dataclass
class Server:
    folder: Path
    port: int

    def run(self, program, *arguments):
        # PostgreSQL refuses to run as root.
        user = "nobody" if sys.platform != "win32" and os.geteuid() == 0 else None
        if user:
            shutil.chown(self.folder, user)
        command = [postgres_programs() / program, "-D", self.folder / "data", *arguments]
        subprocess.run(command, check=True, user=user, cwd=self.folder, stdout=subprocess.DEVNULL)

    def start(self):
        self.run("pg_ctl", "-l", self.folder / "log", "-w", "start")

    def stop(self):
        self.run("pg_ctl", "-m", "immediate", "-w", "stop")

    def url(self, database):
        return f"postgresql://facedesk:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_hub(self):
        name = f"hub{next(_numbers)}"
        sql(self.url("postgres"), f"CREATE DATABASE {name}")
        return self.url(name)


@contextmanager
def postgres(*, durable=False):
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(folder), free_port())
        (server.folder / "password").write_text(PASSWORD, "ascii")
        (server.folder / "password").chmod(0o644)
        server.run("initdb", "-U", "facedesk", "-A", "scram-sha-256", "--pwfile=password", "-N")
        with (server.folder / "data/postgresql.conf").open("a", encoding="ascii") as settings:
            settings.write(f"port = {server.port}\nlisten_addresses = '127.0.0.1'\n")
            settings.write(f"unix_socket_directories = ''\nfsync = {durable}\n")
        server.start()
        try:
            yield server
        finally:
            server.stop()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def sql(url, statement, *values):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement, values or None)
        return cursor.fetchall() if cursor.description else None


def lose_hub(url):
    sql(url, "DROP TABLE IF EXISTS facedesk_site, facedesk_desks, facedesk_entries")
