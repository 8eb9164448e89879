import click

from guidang_shared.roles import ROLES


@click.command("worker")
@click.argument("role", type=click.Choice(ROLES))
@click.option("--check", is_flag=True, help="Only check that this host's worker is alive.")
def command(role: str, check: bool) -> None:
    """Run one worker. Add more at any time."""
    from guidang.stack.start import check_worker, run_worker
    from guidang_shared.settings import load_settings

    if check:
        check_worker(role, load_settings())
    else:
        raise SystemExit(run_worker(role, load_settings()))
