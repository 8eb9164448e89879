"""Putting what a user has typed into a URL."""

from urllib.parse import quote

from guidang_shared.errors import NotFound


def path_segment(name: str) -> str:
    """Refuses what would lead to another route. Escaping a slash does not stop that."""
    if name in ("", ".", "..") or "/" in name:
        raise NotFound("no_such_name", 'Nothing has the id or name "{name}"', name=name)
    return quote(name)
