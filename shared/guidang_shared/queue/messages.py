"""Celery tasks as they lie in a Redis list: protocol 2, in kombu's envelope.

They are written here and not by `send_task`, so that one Redis script can change a lot's state and
queue its task. That is atomic, and takes an eighth off a lone document's way.
"""

import secrets

import msgspec

TASK = "guidang.work"


def task_message(queue: str, token: str | None) -> bytes:
    """A task with a lot's token, or with None to have a role claim work from the register."""
    task_id = token or secrets.token_hex(8)
    return msgspec.json.encode(
        {
            "body": msgspec.json.encode(([token], {}, None)).decode(),
            "content-type": "application/json",
            "content-encoding": "utf-8",
            "headers": {"lang": "py", "task": TASK, "id": task_id},
            "properties": {
                "correlation_id": task_id,
                "delivery_tag": task_id,
                "delivery_info": {"exchange": "", "routing_key": queue},
            },
        }
    )


def task_id_of(message: bytes) -> str:
    return msgspec.json.decode(message)["headers"]["id"]
