"""Fetching a model's file from its makers."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import pooch
import requests
import truststore

from facedesk.core.faces.networks.catalogue import Model, WeightsFile
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr
from facedesk.core.system.progress import Progress

pooch.get_logger().disabled = True


def download(model: Model, file: WeightsFile, folder: Path, progress: Progress) -> None:
    """The file appears in `folder` only if it is whole and has the catalogue's checksum."""
    meter, replies = _Meter(progress, model.size), ExitStack()
    # Pooch leaves the connection open when a download is stopped.
    hooks = {"response": lambda reply, **_: replies.enter_context(reply)}
    fetch = pooch.HTTPDownloader(meter, chunk_size=1 << 16, timeout=15, hooks=hooks)
    # An office's proxy signs with a certificate that only the system's own store knows.
    truststore.inject_into_ssl()
    try:
        pooch.retrieve(model.url + file.name, file.sha256, file.name, folder, downloader=fetch)
    except requests.RequestException as error:
        message = tr(
            "Could not download {model}. {cause} FaceDesk works without it, on its built-in "
            "models. You can also add it from the file {file}."
        )
        cause = _cause(error)
        raise UserError(message.format(model=model.name, cause=cause, file=file.name)) from error
    except ValueError as error:
        message = tr("The download of {} has the wrong checksum, and was discarded.")
        raise UserError(message.format(file.name)) from error
    finally:
        replies.close()
        truststore.extract_from_ssl()


def _cause(error: requests.RequestException) -> str:
    status = None if error.response is None else error.response.status_code
    if isinstance(error, requests.exceptions.ProxyError) or status == 407:
        return tr("The network's proxy did not answer, or refused. Check the proxy settings.")
    if isinstance(error, requests.exceptions.SSLError):
        return tr(
            "The secure (TLS) connection failed, or its certificate is not trusted. Check this "
            "computer's date, and ask whether your network inspects secure traffic."
        )
    if status:
        return tr("Its makers' site answered with the error {}.").format(status)
    return tr("There is no connection to its makers' site.")


@dataclass(slots=True)
class _Meter:
    """A progress bar as pooch wants one. It also stops a file that is too large to be right."""

    progress: Progress
    largest: int
    total: int = 0
    done: int = 0

    def update(self, size: int) -> None:
        if self.done > 2 * self.largest:
            raise ValueError
        self.done += size
        total = self.total or self.largest
        self.progress(min(self.done, total), total)

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        pass
