"""Addresses that may hold a password."""

import re


def camera_label(source: str) -> str:
    """Return a source as it may be shown or logged. Of an address, only the host is kept."""
    scheme, is_address, rest = source.partition("://")
    if not is_address:
        return re.sub(r"^[^/\\]{2,}:.*@", "", source)
    # Cameras take passwords before the host, in the path and in the query. An @ after the host
    # leaves it unclear which part is which.
    parts = re.fullmatch(r"(?:[^/?#]*@)?((?:[\w.-]+|\[[\w:]+\])(?::\d+)?)(?:[/?#][^@]*)?", rest)
    return f"{scheme}://{parts[1] if parts else '…'}"
