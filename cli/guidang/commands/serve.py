import os
import subprocess
import sys
import threading
from pathlib import Path

import click


@click.command("serve")
@click.option("--port", type=int, help="The gateway's port.  [default: 8000]")
@click.option("--data", help="The folder for the register.  [default: guidang-data]")
@click.option("--send", type=click.Path(exists=True), help="A file to classify once it is ready.")
def command(port: int | None, data: str | None, send: str | None) -> None:
    """Run the whole stack on this machine."""
    import msgspec

    from guidang.stack.admin_token import make_token, stored_token, token_path
    from guidang.stack.supervisor import supervise
    from guidang_shared.runtime.logs import start_logging
    from guidang_shared.settings import load_settings

    settings = load_settings(port=port, data=data)
    start_logging("serve", settings.log_level)
    Path(settings.data).mkdir(mode=0o700, parents=True, exist_ok=True)
    url = f"http://{settings.host}:{settings.port}"
    lines = [f"guidang is ready at {url} (open it in a browser; Ctrl-C stops it)"]
    if settings.token is None:
        token = stored_token(settings.data) or make_token(settings.data)
        settings = msgspec.structs.replace(settings, token=token)
        lines.append(f"The admin token is in {token_path(settings.data)}")
        if sys.stdout.isatty():
            lines.append(f"    {token}")

    def announce() -> None:
        if send:
            # The same key each time, so that a restart does not send the file twice.
            submit = ["submit", send, "--url", url, "--table", "--key", "serve"]
            environment = {**os.environ, **settings.as_environment()}
            subprocess.run([sys.executable, "-P", "-m", "guidang", *submit], env=environment)
        click.echo("\n".join(lines))

    supervise(settings, on_ready=threading.Thread(target=announce, daemon=True).start)
