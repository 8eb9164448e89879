import click


@click.command("gateway")
def command() -> None:
    """Run the HTTP gateway alone."""
    from guidang.stack.start import run_gateway
    from guidang_shared.settings import load_settings

    run_gateway(load_settings())
