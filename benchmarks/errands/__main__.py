"""Runs everyday errands on real applications through Gofer, and scores its cards and closing lines.

    python -m benchmarks.errands install [NAME...]   fetch the applications; needs Debian and root
    python -m benchmarks.errands list [NAME...]
    python -m benchmarks.errands run [NAME...]       play the step lists, with an honest scripted judge
    python -m benchmarks.errands report DIR...       score saved runs as one
    python -m benchmarks.errands compare DIR DIR     Gofer's run beside the peer's, on the errands that both have

NAME is an application, an errand, or a pattern such as '*-refused'. Each run starts its own applications and Gofer, so
several can go at once. It saves ERRAND.txt to read, and ERRAND.json with every event and model call.

With `--judge relay` or `--actor relay`, a model answers those calls with ../shared/tools/relay.py in DIR/judging or
DIR/acting. Each needs a player of its own. With `--peer`, the acting player works Playwright MCP instead of Gofer.
`--draw 20 --seed 1` takes twenty of the errands that suit the peer.
"""

import argparse
import importlib
import json
import random
import runpy
import signal
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path

from benchmarks.errands import peer, report
from benchmarks.errands.apps import APPLICATIONS
from benchmarks.errands.errand import Application, Json
from benchmarks.errands.players import relay, silent
from benchmarks.errands.running import runner
from benchmarks.errands.scoring import score
from benchmarks.errands.server import THIS_GOFER


def main() -> None:
    options = _parser().parse_intermixed_args()
    if options.command == "report":
        runs = _saved([Path(name) for name in options.names])
        print(*map(report.line, runs), "", report.table([score(run) for run in runs]), sep="\n")
        return
    if options.command == "compare":
        print(report.comparison(*([score(run) for run in _saved([Path(name)])] for name in options.names)))
        return
    applications = _chosen([*APPLICATIONS, *map(_load, options.module)], options.names)
    if options.draw:
        suiting = [errand.name for each in applications for errand in each.errands if peer.suits(errand)]
        applications = _chosen(applications, random.Random(options.seed).sample(suiting, options.draw))
    if options.command == "run" and options.actor == "steps":
        applications = _scripted(applications)
    if options.command == "run":
        _run(applications, options)
    elif options.command == "install":
        for application in applications:
            application.install()
    else:
        print("\n".join(f"{errand.name:<28} {errand.words}" for each in applications for errand in each.errands))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", choices=["install", "list", "run", "report", "compare"])
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--out", type=Path, metavar="DIR", help="a new folder for the run; else a temporary one")
    parser.add_argument("--actor", choices=["steps", "relay"], default="steps")
    parser.add_argument("--judge", choices=["honest", "silent", "relay"], default="honest")
    parser.add_argument("--peer", action="store_true", help="needs --actor relay")
    parser.add_argument("--draw", type=int, metavar="COUNT")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--gofer", type=Path, default=THIS_GOFER, metavar="PROGRAM", help="another checkout's gofer")
    parser.add_argument("--module", action="append", default=[], help="more errands: a file or a module's name")
    return parser


def _load(module: str) -> Application:
    names = runpy.run_path(module) if module.endswith(".py") else vars(importlib.import_module(module))
    return names["APPLICATION"]


def _matches(patterns: Sequence[str], *names: str) -> bool:
    return not patterns or any(fnmatch(name, pattern) for name in names for pattern in patterns)


def _chosen(applications: Sequence[Application], patterns: Sequence[str]) -> list[Application]:
    known = [name for each in applications for name in (each.name, *(errand.name for errand in each.errands))]
    if unknown := [pattern for pattern in patterns if not _matches([pattern], *known)]:
        sys.exit(f"No errand or application is called {', '.join(unknown)}. `list` names them.")
    narrowed = [
        replace(each, errands=[errand for errand in each.errands if _matches(patterns, each.name, errand.name)])
        for each in applications
    ]
    return [each for each in narrowed if each.errands]


def _scripted(applications: Sequence[Application]) -> list[Application]:
    names = [errand.name for each in applications for errand in each.errands if errand.steps or errand.rounds]
    if left_out := sum(len(each.errands) for each in applications) - len(names):
        print(f"Errands left out, since they have no step list and need --actor relay: {left_out}", file=sys.stderr)
    return _chosen(applications, names) if names else sys.exit(1)


def _saved(folders: Sequence[Path]) -> list[Json]:
    if empty := [str(folder) for folder in folders if not any(folder.glob("*.json"))]:
        sys.exit(f"No errand is saved in {', '.join(empty)}.")
    files = [file for folder in folders for file in sorted(folder.glob("*.json"))]
    return [json.loads(file.read_text()) for file in files] or sys.exit("Give the folders of one or more runs.")


def _run(applications: Sequence[Application], options: argparse.Namespace) -> None:
    folder = (options.out or Path(tempfile.mkdtemp(prefix="gofer-errands-"))).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        sys.exit(f"{folder} is not empty.")
    print(f"Saving to {folder}", flush=True)
    how = {"actor": options.actor, "judge": options.judge, "gofer": str(options.gofer)}
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the applications are stopped too.
    broken = []
    with ExitStack() as relays:
        actor = relays.enter_context(relay(folder / "acting")) if options.actor == "relay" else None
        judge = {"honest": None, "silent": silent}.get(options.judge)
        if options.judge == "relay":
            judge = relays.enter_context(relay(folder / "judging"))
        for application in applications:
            log = folder / f"gofer-{application.name}.log"
            try:
                with ExitStack() as running:
                    site = running.enter_context(application.start())
                    own = runner(application, site, log, options.gofer, actor, judge)
                    run = running.enter_context(peer.runner(application, site, actor) if options.peer else own)
                    for errand in application.errands:
                        _save(run(errand) | how, folder)
            except (RuntimeError, TimeoutError) as error:
                broken.append(f"{application.name} broke off, and its remaining errands are not counted: {error!r}")
    if any(folder.glob("*.json")):
        print(f"\n{report.table([score(run) for run in _saved([folder])])}")
    if broken:
        sys.exit("\n".join(broken))


def _save(run: Json, folder: Path) -> None:
    (folder / f"{run['name']}.json").write_text(json.dumps(run, ensure_ascii=False, indent=1))
    (folder / f"{run['name']}.txt").write_text(f"{report.story(run)}\n")
    print(report.line(run), flush=True)


if __name__ == "__main__":
    main()
