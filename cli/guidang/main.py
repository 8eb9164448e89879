"""The `guidang` command."""

import importlib
import pkgutil
from typing import Any

import click

from guidang import commands
from guidang_shared.errors import BadInput, GuidangError


class _Commands(click.Group):
    """Each public module of `guidang.commands` defines the command that bears its name."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = pkgutil.iter_modules(commands.__path__)
        return sorted(module.name for module in modules if not module.name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return importlib.import_module(f"guidang.commands.{cmd_name}").command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except UnicodeEncodeError as error:
            if error.reason != "surrogates not allowed":
                raise
            # Python keeps the bytes of such an argument as surrogates.
            raise click.UsageError("An argument is not in the system's encoding.") from None
        except (GuidangError, OSError) as error:
            failure = click.ClickException(str(error))
            failure.exit_code = 2 if isinstance(error, BadInput) else 1  # type: ignore[misc]
            raise failure from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="guidang")
def main() -> None:
    """归档: a category and a retention period for each archive document, with the reasons."""
