"""A local page for work at the bench: `serve`."""

from importlib.util import find_spec
from typing import Annotated

import typer

from activelearn.cli.batches import open_study
from activelearn.cli.console import say
from activelearn.cli.looking import StudyPath
from activelearn.errors import ActiveLearnError

commands = typer.Typer()


@commands.command()
def serve(
    study: StudyPath,
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")
    ] = 8765,
    host: Annotated[
        str,
        typer.Option(metavar="ADDRESS", help="Where to listen. Any but loopback needs a token."),
    ] = "127.0.0.1",
    token: Annotated[
        str | None,
        typer.Option(
            metavar="TEXT",
            envvar="ACTIVELEARN_TOKEN",
            help="The secret that opens the page. Default: one is made if it is needed.",
        ),
    ] = None,
) -> None:
    """Serve a page to record results, ask for batches and see the map. It runs no oracle."""
    if missing := [name for name in ("flask", "waitress") if find_spec(name) is None]:
        raise ActiveLearnError(
            f"The page needs {' and '.join(missing)}, from the extra 'web'. In activelearn's "
            'folder, run: pip install ".[web]"'
        )
    from activelearn.web import server
    from activelearn.web.app import create_app
    from activelearn.web.guard import Guard, is_loopback, kept_token

    if not host.strip():
        raise ActiveLearnError("--host is empty. Give an address, or leave it out for loopback.")
    guard = Guard(host, kept_token(study) if token is None and not is_loopback(host) else token)
    with server.listen(host, port) as listener:
        opened, batch_size = open_study(study)
        app = create_app(opened, study.stem, guard, batch_size)
        say("Open this address in a browser. Each result is saved at once; Ctrl-C stops the page.")
        print(server.link(guard, listener.getsockname()[1]), flush=True)
        if not is_loopback(host):
            say("Whoever has it can change the study. It is not encrypted: use a trusted network.")
        server.serve(app, listener)
