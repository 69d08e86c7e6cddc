"""`morelike serve`, `worker` and `migrate`."""

import signal
import sys
from pathlib import Path

import click

data_dir_option = click.option(
    "--data-dir", type=click.Path(file_okay=False, path_type=Path), help="Where the SQLite database and the cache live."
)


@click.command()
@click.option("--host", help="The address to listen on. Any but loopback needs API keys.  [default: 127.0.0.1]")
@click.option("--port", type=click.IntRange(0, 65535), help="The port to listen on.  [default: 8000]")
@data_dir_option
def serve(host: str | None, port: int | None, data_dir: Path | None) -> None:
    """Run the API and the web page.

    With no settings it needs nothing else: the data goes into SQLite, and it runs its own jobs.

    \b
    Example:
      morelike serve --port 8080 --data-dir ./data
    """
    from app import logs
    from app.api.gate import is_loopback
    from app.api.server import Server, listen
    from app.cli.startup import open_backend
    from workers.runner import Runner

    backend = open_backend(host=host, port=port, data_dir=data_dir)
    settings, runner = backend.settings, Runner(backend)
    logs.configure(settings.log_level)
    # uvicorn raises the signal again once it has drained, and the default would skip the runner's stop.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with listen(settings.host, settings.port) as listener:
        if settings.broker_url:
            from app.broker import Broker

            backend.signals = Broker(settings.broker_url)
        else:
            backend.signals.on_queued = runner.wake
            runner.start()
        shown_host = f"[{settings.host}]" if ":" in settings.host else settings.host
        click.echo(f"morelike is at http://{shown_host}:{listener.getsockname()[1]}")
        if not is_loopback(settings.host):
            click.echo("On this address every call needs a key: morelike keys create")
        try:
            Server(backend).run([listener])
        except KeyboardInterrupt:
            pass
        finally:
            runner.stop()


@click.command()
@click.option("--slots", type=click.IntRange(1), help="How many jobs to run at once.  [default: 2]")
@data_dir_option
def worker(slots: int | None, data_dir: Path | None) -> None:
    """Run jobs for a service that has a broker.

    It needs the same MORELIKE_DATABASE_URL and MORELIKE_BROKER_URL as the API. Start as many as you like.
    """
    from app import logs
    from app.broker import Broker
    from app.cli.startup import open_backend
    from workers.celery_worker import work

    backend = open_backend(job_slots=slots, data_dir=data_dir)
    if not backend.settings.broker_url:
        raise click.ClickException("Set MORELIKE_BROKER_URL. Without a broker, `morelike serve` runs the jobs itself.")
    logs.configure(backend.settings.log_level)
    backend.signals = broker = Broker(backend.settings.broker_url)
    work(backend, broker)


@click.command()
@data_dir_option
def migrate(data_dir: Path | None) -> None:
    """Bring the database to the current schema."""
    from app.cli.startup import open_backend

    open_backend(data_dir=data_dir)
    click.echo("The database is up to date.")
