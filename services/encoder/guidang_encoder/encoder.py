"""Texts to vectors. Changing what is computed here means raising `pretrained.RECIPE`."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from guidang_encoder.checkpoint import Checkpoint
from guidang_encoder.graph import TOKENS, build_graph
from guidang_encoder.runtime import start_session

# Each text is read as "[MASK][MASK]类：text", so that the model guesses at its kind.
_BLANKS = 2
_PROMPT = "类："
_BATCH_TOKENS = 256
_MOST_THREADS = 8
# Archives repeat their titles, and cross-validation reads each example once for every fold.
_REMEMBERED = 20_000


class Encoder:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self.width = checkpoint.architecture.hidden_size
        self._session = start_session(build_graph(checkpoint))
        vocabulary = checkpoint.vocabulary
        tokenizer = Tokenizer(models.WordPiece(vocabulary))
        # Chinese vocabularies have no capital letters, whatever their settings say.
        tokenizer.normalizer = normalizers.BertNormalizer(lowercase=True)
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        self._tokenizer = tokenizer.compile()
        self._start = [vocabulary["[CLS]"], *[vocabulary["[MASK]"]] * _BLANKS]
        self._end = vocabulary["[SEP]"]
        self._room = checkpoint.architecture.max_position_embeddings - len(self._start) - 1
        self._remembered: dict[str, np.ndarray] = {}

    def encode(
        self, texts: Sequence[str], advance: Callable[[float], None] = lambda part: None
    ) -> np.ndarray:
        """One float16 row for each text, which depends on no other. An empty text gives zeros."""
        if len(self._remembered) > _REMEMBERED:
            self._remembered = {}
        vectors = self._remembered
        vectors[""] = np.zeros(self.width, np.float16)
        new = [text for text in dict.fromkeys(texts) if text not in vectors]
        # Whole batches side by side use the cores better than one batch spread over them.
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as threads:
            for batch in threads.map(self._read, self._batches(new)):
                vectors.update(batch)
                advance(len(batch) / len(new))
        return np.array([vectors[text] for text in texts], np.float16).reshape(-1, self.width)

    def _batches(self, texts: list[str]) -> Iterator[dict[str, list[int]]]:
        """Texts of one length with their tokens, so that none is padded."""
        by_length: defaultdict[int, list[tuple[str, list[int]]]] = defaultdict(list)
        for text in texts:
            tokens = self._tokenizer.encode(_PROMPT + text).ids[: self._room]
            tokens = [*self._start, *tokens, self._end]
            by_length[len(tokens)].append((text, tokens))
        for length, alike in sorted(by_length.items(), reverse=True):
            size = max(1, _BATCH_TOKENS // length)
            for start in range(0, len(alike), size):
                yield dict(alike[start : start + size])

    def _read(self, batch: dict[str, list[int]]) -> dict[str, np.ndarray]:
        """The last layer's mean over the text, plus its mean over the blanks."""
        (states,) = self._session.run(None, {TOKENS: np.array(list(batch.values()), np.int64)})
        pooled = states[:, 1:-1].mean(axis=1) + states[:, 1 : 1 + _BLANKS].mean(axis=1)
        return dict(zip(batch, pooled.astype(np.float16), strict=True))
