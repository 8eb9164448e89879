"""Background upkeep that outlives outages."""

import logging
import threading
from collections.abc import Callable

from guidang_shared.errors import Unavailable

log = logging.getLogger("guidang.upkeep")


def repeat(action: Callable[[], object], seconds: float, stop: threading.Event) -> None:
    """Run `action` on a daemon thread, now and then every `seconds`, until `stop` is set."""

    def loop() -> None:
        outage = False
        while not stop.is_set():
            try:
                action()
                outage = False
            except Unavailable as error:
                if not outage:
                    log.warning("outage", extra={"task": action.__name__, "cause": str(error)})
                outage = True
            except Exception:
                log.exception("upkeep failed", extra={"task": action.__name__})
            stop.wait(seconds)

    threading.Thread(target=loop, name=action.__name__, daemon=True).start()
