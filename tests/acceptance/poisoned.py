"""The `guidang` command, with a segmenter that some titles crash, hang or trip."""

import os
import time

from guidang.main import main
from guidang_segmenter import stage

segment = stage.segment


def poisoned(documents, *rest):
    titles = {document.title for document in documents}
    if os.path.exists(os.environ["GUIDANG_DATA"] + "/cured"):  # noqa: PTH110
        titles = set()
    if "crash" in titles:
        os._exit(1)
    if "hang" in titles:
        time.sleep(3600)
    if "raise" in titles:
        raise ValueError("机密")
    return segment(documents, *rest)


stage.segment = poisoned
main()
