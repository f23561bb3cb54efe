"""`gofer doctor`."""

import asyncio

import typer

from gofer.server.cli.common import show

app = typer.Typer()


@app.command()
def doctor() -> None:
    """Try the data, disk, browser, model, mail, embedding model and address. Exits 1 if one is broken."""
    from gofer.server.cli.checks import findings

    async def report() -> bool:
        broken = False
        async for finding in findings():
            show(f"{finding.verdict:<4}  {finding.part}: {finding.text}")
            broken = broken or finding.verdict == "FAIL"
        return broken

    raise typer.Exit(1 if asyncio.run(report()) else 0)
