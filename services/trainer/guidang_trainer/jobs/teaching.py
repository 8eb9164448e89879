"""A candidate from the active snapshot, past years and corrections. It runs in the sandbox."""

import queue
import threading
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import NamedTuple

from guidang_encoder.stage import installed
from guidang_shared.documents import Document
from guidang_shared.errors import BadInput, Unavailable
from guidang_shared.review.job_kinds import Candidate, EncoderOffer, Train
from guidang_shared.review.likeness import Shape
from guidang_shared.scheme.check import silenced_terms
from guidang_trainer.jobs.relabelling import Relabelling
from guidang_trainer.jobs.trials import Stored, compare, unseen

DEFAULT_ENCODER = "google-bert/bert-base-chinese"

_HELD_OUT_ONE_IN = 4
_TICK_SECONDS = 1


class Material(NamedTuple):
    """The ids of `reviewed` begin with `own_prefix`, as do those of earlier corrections."""

    request: Train
    base: Stored
    active: Stored
    uploaded: list[Document]
    reviewed: list[Document]
    own_prefix: str
    encoder_path: str | None


class Step(NamedTuple):
    name: str
    done: float


class Taught(NamedTuple):
    candidate: Candidate
    content: bytes


def encoder_offer(encoder_path: str | None) -> EncoderOffer:
    return EncoderOffer(installed(), None if encoder_path else DEFAULT_ENCODER)


def teach(material: Material) -> Iterator[Step | Taught]:
    """A step at least every second, so that the worker can stop it, and last the result."""
    steps: queue.SimpleQueue[Step] = queue.SimpleQueue()
    outcome: Future[Taught] = Future()

    def train() -> None:
        try:
            outcome.set_result(_teach(material, steps.put))
        except Unavailable as error:  # A model that is missing will not come by waiting.
            outcome.set_exception(BadInput(str(error)))
        except BaseException as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=train, daemon=True)
    thread.start()
    step = Step("Reading the examples", 0)
    while not outcome.done():
        thread.join(_TICK_SECONDS)
        while not steps.empty():
            step = steps.get()
        yield step
    yield outcome.result()


def _teach(material: Material, tell: Callable[[Step], None]) -> Taught:
    # Late, so that the worker itself, which only names `teach`, stays small.
    from guidang_trainer.build import Training, build_snapshot
    from guidang_trainer.learning.encoding import EncoderChoice
    from guidang_trainer.learning.examples import listed

    request, base, active = material.request, material.base.load(), material.active.load()
    scheme = None if request.fresh else request.scheme or base.scheme
    earlier = [] if request.fresh else base.examples
    if request.corrections:
        # Read afresh, so that an undone decision or a deleted batch is forgotten.
        earlier = [one for one in earlier if not (one.id or "").startswith(material.own_prefix)]
    relabelling = Relabelling(base.scheme, scheme, material.uploaded)
    kept, reviewed = relabelling.examples(earlier), relabelling.documents(material.reviewed)
    corrections, left_out = [], len(earlier) - len(kept)
    if request.corrections:
        corrections, left_out = reviewed, left_out + len(material.reviewed) - len(reviewed)
    # The starter's rules give way to the blend once there is something to learn from.
    is_first = not base.examples and (material.uploaded or corrections)
    method = request.method or ("blend" if is_first else base.method)
    precision = request.precision or base.precision

    encoder = None if request.encoder is False else EncoderChoice.like(base)
    if request.encoder and not encoder:
        encoder = EncoderChoice(material.encoder_path or DEFAULT_ENCODER)

    def build(taught: list[Document], start: float, share: float) -> Training:
        return build_snapshot(
            scheme, [*kept, *material.uploaded, *taught], method, precision,
            lambda step, done: tell(Step(step, start + share * done)), encoder=encoder,
        )  # fmt: skip

    held_out = [one for one in unseen(reviewed, [active]) if _is_held_out(one)]
    if corrections and 0 < len(held_out) < len(corrections):
        # Measured on a twin that lacks these records, so that the candidate can learn them all.
        withheld = {one.id for one in held_out}
        measured = build([one for one in corrections if one.id not in withheld], 0, 0.5).snapshot
        encoder = EncoderChoice.like(measured)  # Its vectors are not worked out again.
        training = build(corrections, 0.5, 0.5)
    else:
        training = build(corrections, 0, 1)
        measured, held_out = training.snapshot, reviewed
    snapshot = training.snapshot
    notes = [f"Examples left out, since their category is gone: {left_out:,}."] if left_out else []
    if silenced := silenced_terms(snapshot.scheme):
        notes.append(f"Terms that never match, being stop or outside words: {listed(silenced)}.")
    candidate = Candidate(
        snapshot.version, base.version, snapshot.summary(), len(corrections),
        compare(measured, active, unseen(held_out, [measured, active])),
        notes + training.notes, training.suggested_terms,
    )  # fmt: skip
    return Taught(candidate, snapshot.to_bytes())


def _is_held_out(document: Document) -> bool:
    """By the title's shape, so that a group settled by one decision falls on one side."""
    key = Shape(document.title).key if document.title else document.id or ""
    return zlib.crc32(key.encode()) % _HELD_OUT_ONE_IN == 0
