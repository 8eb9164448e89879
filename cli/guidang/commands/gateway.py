import click


@click.command("gateway")
def command() -> None:
    """Run the gateway alone, as one of several machines.

    Needs GUIDANG_TOKEN, GUIDANG_REDIS_URL, and the same register as its workers.
    """
    from guidang.stack.start import run_gateway
    from guidang_shared.settings import load_settings

    run_gateway(load_settings())
