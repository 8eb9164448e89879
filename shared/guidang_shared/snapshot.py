"""A scheme and everything trained from examples, in one immutable file named by its hash."""

import hashlib
import struct
from collections import Counter
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from guidang_shared.errors import BadInput, TooLarge
from guidang_shared.learned.content import Example
from guidang_shared.learned.matcher import Matcher
from guidang_shared.learned.model import LabelModel, Method, Model
from guidang_shared.learned.outcomes import Outcomes
from guidang_shared.learned.packing import Keep, pack, unpack
from guidang_shared.messages import say
from guidang_shared.scheme.check import check_scheme
from guidang_shared.scheme.dictionary import Dictionary, dictionary_of
from guidang_shared.scheme.parts import Scheme
from guidang_shared.scheme.standings import Standings

T = TypeVar("T")

FORMAT = 1
# Names the way texts become features. A snapshot's keys mean nothing under another.
SEGMENTER_VERSION = 1
# The most that Redis holds under one key.
MAX_SNAPSHOT_BYTES = 512 * 1024 * 1024
# Unless the user chooses one for both: for learned answers, and for those of prose clauses.
USUAL_PRECISION = 0.98
CLAUSE_PRECISION = 0.95

_MAGIC = b"GUIDANG\x00"
# The magic, the two versions, and the SHA-256 of all that follows.
_HEADER = struct.Struct("<8sII32s")
_VERSION_DIGITS = 16


class Contents(Struct, frozen=True, eq=False):
    """What a snapshot holds. A field added in a later release needs a default."""

    scheme: Scheme
    method: Method
    precision: Annotated[float, Meta(gt=0, lt=1)]
    # The user's own; the scheme lists its examples itself.
    examples: list[Example]
    model: Model | None
    # Under the first release's rules the longest clause won, and one without terms fitted all.
    first_rules: bool = True
    matcher: Matcher | None = None
    # Those whose picks, by the archive's own decisions, meet the precision: see `Pick.adviser`.
    trusted_advisers: tuple[str, ...] = ()


class Snapshot:
    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self.scheme = contents.scheme
        self.method = contents.method
        self.precision = contents.precision
        self.examples = contents.examples
        self.model = contents.model
        self.matcher = contents.matcher
        self.pretrained = contents.model.pretrained if contents.model else None
        # The model that doubtful records are sent to; None with the cheap tier alone.
        self.encoder = self.matcher.pin if self.matcher else None
        if self.model and self.pretrained and self.model.category.full_tier:
            self.encoder = self.pretrained.pin
        self._caches: dict[Callable[[Snapshot], Any], Any] = {}

    @classmethod
    def from_bytes(cls, data: bytes, keep: Keep | None = None) -> "Snapshot":
        """Raises BadInput unless the snapshot is whole, consistent and of a known format.

        With `keep`, which supplies its arrays, it does not hold on to `data`.
        """
        _check_size(len(data))
        if len(data) < _HEADER.size or not data.startswith(_MAGIC):
            raise BadInput(
                "not_a_snapshot", "This is not a guidang snapshot; `guidang train` makes one"
            )
        _, file_format, segmenter, digest = _HEADER.unpack_from(data)
        if (file_format, segmenter) != (FORMAT, SEGMENTER_VERSION):
            raise BadInput(
                "snapshot_format",
                "The snapshot has format {format} and segmenter version {segmenter}, and this "
                "release reads {own_format} and {own_segmenter}: upgrade guidang",
                format=file_format, segmenter=segmenter, own_format=FORMAT,
                own_segmenter=SEGMENTER_VERSION,
            )  # fmt: skip
        packed = memoryview(data)[_HEADER.size :]
        if hashlib.sha256(packed).digest() != digest:
            raise BadInput(
                "snapshot_corrupt",
                "The snapshot is corrupt or cut short: its checksum does not match",
            )
        try:
            contents = unpack(packed, Contents, keep)
            _check_labels(contents)
        except BadInput as error:
            raise BadInput(
                "snapshot_inconsistent", "The snapshot is inconsistent: {cause}",
                cause=error.message,
            ) from None  # fmt: skip
        snapshot = cls(contents)
        snapshot.version = digest.hex()[:_VERSION_DIGITS]
        if keep is None:
            snapshot._file = data
        return snapshot

    @classmethod
    def read(cls, path: str | Path) -> "Snapshot":
        try:
            _check_size(Path(path).stat().st_size)
            return cls.from_bytes(Path(path).read_bytes())
        except BadInput as error:
            raise type(error)(
                say("at", "{place}: {cause}", place=path, cause=error.message)
            ) from None

    def to_bytes(self) -> bytes:
        return self._file

    @cached_property
    def _file(self) -> bytes:
        packed = pack(self.contents)
        _check_size(_HEADER.size + len(packed))
        digest = hashlib.sha256(packed).digest()
        return _HEADER.pack(_MAGIC, FORMAT, SEGMENTER_VERSION, digest) + packed

    @cached_property
    def version(self) -> str:
        digest: bytes = _HEADER.unpack_from(self._file)[-1]
        return digest.hex()[:_VERSION_DIGITS]

    @property
    def learns_periods(self) -> bool:
        return bool(self.model and self.model.period)

    @property
    def chosen_precision(self) -> float | None:
        """What to ask for in order to get the same again. None stands for the defaults."""
        for_clauses = self.matcher.precision if self.matcher else CLAUSE_PRECISION
        is_usual = (self.precision, for_clauses) == (USUAL_PRECISION, CLAUSE_PRECISION)
        return None if is_usual else self.precision

    @cached_property
    def outcomes(self) -> Outcomes:
        return Outcomes(self.scheme)

    @cached_property
    def standings(self) -> Standings:
        return Standings(self.scheme.organisations)

    @cached_property
    def dictionary(self) -> Dictionary | None:
        return dictionary_of(self.scheme)

    def cached(self, make: Callable[["Snapshot"], T]) -> T:
        """`make(self)`, worked out once. Pass a module's function, since it is the key."""
        if make not in self._caches:
            self._caches[make] = make(self)
        made: T = self._caches[make]
        return made

    def summary(self) -> dict[str, Any]:
        """Counts and settings only, and no example's text."""
        scheme, model = self.scheme, self.model
        per_category = Counter(example.category for example in self.examples)
        return {
            "version": self.version,
            "format": FORMAT,
            "method": self.method,
            "precision": self.precision,
            "clause_precision": self.matcher.precision if self.matcher else None,
            "scheme": scheme.name,
            "categories": scheme.category_names,
            "periods": [period.code for period in scheme.periods],
            "terms": len(scheme.terms) + len(scheme.variants),
            "clauses": len(scheme.clauses),
            "prose_clauses": len(self.outcomes.clauses) if self.matcher else 0,
            "examples": len(self.examples) + len(scheme.examples),
            "own_examples": {name: per_category[name] for name in scheme.category_names},
            "encoder": self._encoder_summary(),
            "trusted_advisers": list(self.contents.trusted_advisers),
            "category_acceptance": _acceptance(model.category if model else None),
            "retention_acceptance": _acceptance(model.period if model else None),
        }

    def _encoder_summary(self) -> dict[str, Any] | None:
        pin = self.pretrained.pin if self.pretrained else self.encoder
        if pin is None:
            return None
        return {
            # Where a folder lies is the server's own business.
            "model": pin.model if pin.revision else Path(pin.model).name,
            "fingerprint": pin.fingerprint,
            "cheap_only": self.encoder is None,
        }


def _acceptance(head: LabelModel | None) -> dict[str, Any] | None:
    return msgspec.structs.asdict(head.acceptance) if head else None


def _check_size(size: int) -> None:
    if size > MAX_SNAPSHOT_BYTES:
        raise TooLarge(
            "snapshot_too_large", "The snapshot is larger than {limit} MiB",
            limit=MAX_SNAPSHOT_BYTES >> 20,
        )  # fmt: skip


def _check_labels(contents: Contents) -> None:
    check_scheme(contents.scheme)
    categories = contents.scheme.category_names
    periods = {example.period for example in contents.examples}
    if model := contents.model:
        if model.category.labels != categories:
            raise BadInput("model_categories", "its model and its scheme have different categories")
        periods.update(model.period.labels if model.period else ())
    if matcher := contents.matcher:
        outcomes = Outcomes(contents.scheme)
        sizes = matcher.bias.size, matcher.by_feature.width
        if not outcomes.clauses or sizes != (outcomes.count, outcomes.labels):
            raise BadInput("matcher_clauses", "its matcher and its scheme have different clauses")
    if {example.category for example in contents.examples} - {None, *categories}:
        raise BadInput("example_category", "an example has a category that the scheme lacks")
    if periods - {None, *(period.code for period in contents.scheme.periods)}:
        raise BadInput("model_period", "it uses a period that the scheme lacks")
