"""A connection to PostgreSQL that gives up on a silent server, and says why it failed."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Final

import psycopg
from psycopg.abc import PQGen
from psycopg.conninfo import conninfo_to_dict

from facedesk.core.sync.errors import HubRefused, HubUnreachable
from facedesk.core.system.errors import Cancelled
from facedesk.core.system.language import tr

PATIENCE = 30.0
"""How many seconds the server may stay silent while it owes an answer."""

_DEFAULTS: Final = {
    "connect_timeout": 10,
    "application_name": "FaceDesk",
    "client_encoding": "utf8",
    "keepalives_idle": 60,
    "keepalives_interval": 10,
    "keepalives_count": 3,
}
# So that the server frees the locks of a desk that lost its power or its network.
_SESSION: Final = """SET idle_in_transaction_session_timeout = '2min';
SET default_transaction_isolation = 'read committed'; SET tcp_keepalives_idle = 60;
SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3"""


class Connection(psycopg.Connection[tuple[Any, ...]]):
    stopped: Callable[[], bool]

    def wait(self, gen: PQGen[Any], *args: Any, **options: Any) -> Any:
        return super().wait(self._watched(gen), *args, **options)

    def _watched(self, steps: PQGen[Any]) -> PQGen[Any]:
        # libpq has no timeout for a server that holds the connection open and says nothing.
        heard = time.monotonic()
        try:
            wanted = next(steps)
            while True:
                if ready := (yield wanted):
                    heard = time.monotonic()
                elif self.stopped():
                    self.pgconn.finish()
                    raise Cancelled
                elif time.monotonic() - heard > PATIENCE:
                    self.pgconn.finish()
                    raise psycopg.OperationalError(tr("it does not answer"))
                wanted = steps.send(ready)
        except StopIteration as end:
            return end.value


@contextmanager
def connected(url: str, stopped: Callable[[], bool]) -> Iterator[Connection]:
    """Within the block, the server's failures become `HubUnreachable` or `HubRefused`."""
    place, options = address(url), _DEFAULTS | _parsed(url)
    try:
        connection = Connection.connect(autocommit=True, **options)  # type: ignore[arg-type]
        connection.stopped = stopped
        try:
            connection.execute(_SESSION)
            yield connection
        finally:
            connection.close()
    except (psycopg.Error, UnicodeError) as error:
        cause = str(error).partition("\n")[0].rpartition("failed: ")[2].removeprefix("FATAL:")
        if isinstance(error, psycopg.OperationalError) and "password" not in cause:
            message = tr("The hub at {address} cannot be reached: {cause}")
            raise HubUnreachable(message.format(address=place, cause=cause.strip())) from error
        message = tr("The hub at {address} refused this desk: {cause}")
        raise HubRefused(message.format(address=place, cause=cause.strip())) from error


def address(url: str) -> str:
    """Return where a URL leads, without its user and password."""
    parts = _parsed(url)
    host = ":".join(str(parts[name]) for name in ("host", "port") if parts.get(name))
    return f"{host or 'localhost'}/{parts.get('dbname', '')}"


def _parsed(url: str) -> dict[str, Any]:
    try:
        parts = conninfo_to_dict(url) if url.startswith(("postgresql://", "postgres://")) else {}
    except (psycopg.Error, UnicodeError):
        parts = {}  # Its message would quote the password.
    # An @ or a / in the password shifts part of it into the host, port or database.
    is_shifted = any("@" in str(parts.get(name, "")) for name in ("host", "port", "dbname"))
    if not parts or is_shifted:
        raise HubRefused(
            tr(
                "A hub's address looks like postgresql://user:password@computer/database. "
                "In the password, write @ as %40, / as %2F and % as %25."
            )
        )
    return parts
