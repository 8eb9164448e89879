"""What `serve` leaves in its data folder for the commands: its address, and a token it made."""

import os
from pathlib import Path


def token_path(data: str) -> Path:
    return Path(data) / "admin-token"


def stored_token(data: str) -> str | None:
    return _stored(token_path(data))


def stored_address(data: str) -> str | None:
    return _stored(Path(data) / "address")


def store_address(data: str, url: str) -> None:
    (Path(data) / "address").write_text(url + "\n")


def _stored(path: Path) -> str | None:
    return path.read_text().strip() or None if path.is_file() else None


def make_token(data: str) -> str:
    from guidang_shared.register.tokens import new_secret

    token = new_secret()
    descriptor = os.open(token_path(data), os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
    with os.fdopen(descriptor, "w") as file:
        file.write(token + "\n")
    return token
