"""The kinds of worker, in the order that a document meets them."""

MAIN_ROLES = ("segmenter", "classifier", "retention")
ROLES = ("reader", "ocr", *MAIN_ROLES, "encoder", "trainer")
