"""The options that add a pretrained encoder to a training."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from guidang_shared.errors import BadInput

if TYPE_CHECKING:
    from guidang_trainer.encoding import EncoderChoice

_Command = TypeVar("_Command", bound=Callable[..., Any])

_model_option = click.option(
    "--encoder",
    metavar="MODEL",
    help="A pretrained BERT model for a second opinion: a folder, or a Hugging Face name to "
    "download, such as google-bert/bert-base-chinese.",
)
_cheap_option = click.option(
    "--cheap-only",
    is_flag=True,
    help="Keep only the encoder's character table, so that classifying needs no model.",
)


def encoder_options(command: _Command) -> _Command:
    return _model_option(_cheap_option(command))


def encoder_choice(
    model: str | None, cheap_only: bool, output: Path | None = None
) -> "EncoderChoice | None":
    """A snapshot that `output` is about to replace lends its examples' vectors."""
    from guidang_shared.snapshot import Snapshot
    from guidang_trainer.encoding import EncoderChoice

    if model is None:
        if cheap_only:
            raise click.UsageError("--cheap-only needs an --encoder")
        return None
    earlier = None
    if output and output.is_file():
        with suppress(BadInput):
            earlier = Snapshot.read(output)
    return EncoderChoice(model, cheap_only, earlier)
