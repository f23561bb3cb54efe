"""MiniWoB++ through the whole product, one episode for each task of a seeded draw.

    GOFER_MODEL_URL=http://127.0.0.1:8080/v1 python -m benchmarks.miniwob --seed 1 [--slice 0:10]

Each episode is one thread of a real `gofer serve`, with approvals granted and pictures on. The model is told only
to do what the page asks. An episode is solved if its first raw reward is above 0.
"""

import argparse
import json
import os
import random
import tempfile
from pathlib import Path

from tests.support.browser import serving_site
from tests.support.packages import from_pypi
from tests.support.server import serving

REQUEST = (
    "Go to {url} and do the task that is stated at the top of that page. It can be tried only once: "
    'when the page shows "Over", you are finished. Do not ask me anything.'
)
DRAWN = 30
ROUNDS = 25


def pages():
    return from_pypi("miniwob", "--no-deps", "miniwob==1.1.0") / "miniwob/html"


def all_tasks():
    return sorted(page.stem for page in (pages() / "miniwob").glob("*.html"))


def serve_tasks(site, seed):
    """Returns the first reward of each task, filled in as episodes end."""
    rewards = {}
    episode = Path(__file__).with_name("miniwob_episode.js").read_text()

    def report(request):
        rewards.setdefault(request.query["task"], float(request.query["reward"]))
        return ""

    site.folders["/"], site.routes["/report"] = pages(), report
    for task in all_tasks():
        html = (site.folders["/"] / f"miniwob/{task}.html").read_text()
        script = f"<script>const TASK = {json.dumps(task)}, SEED = {json.dumps(f'{seed} {task}')};\n{episode}</script>"
        site.routes[f"/miniwob/{task}.html"] = html.removeprefix("<!DOCTYPE html>") + script
    return rewards


def play(gofer, url, task):
    thread = gofer.thread(task)
    thread.say(REQUEST.format(url=url))
    while True:
        try:
            frame = thread.next()
        except TimeoutError:
            continue  # A model may think for longer than a test waits.
        if frame["type"] == "approval" and not frame["standing"]:
            thread.decide(frame)
        elif frame["type"] == "question":
            thread.say("Decide for yourself.")
        elif frame["type"] == "turn_ended":
            return frame["outcome"], sum(call["purpose"] == "acting" for call in thread.all("model_call"))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--slice", default=":", help="a part of the draw, such as 10:20")
    parser.add_argument("--home", type=Path, help="keep the record here, for `gofer log TASK`")
    options = parser.parse_args()
    if not (model_url := os.environ.get("GOFER_MODEL_URL")):
        parser.error("set GOFER_MODEL_URL to a Chat Completions server")
    part = slice(*(int(end) if end else None for end in options.slice.split(":")))
    tasks = random.Random(options.seed).sample(all_tasks(), DRAWN)[part]
    settings = {"model_url": model_url, "model_sees": "true", "max_rounds": ROUNDS, "max_minutes": 60}
    os.environ.setdefault("GOFER_MODEL", "player")
    with (
        tempfile.TemporaryDirectory() as folder,
        serving_site() as site,
        serving(options.home or Path(folder, "home"), **settings) as gofer,
    ):
        rewards = serve_tasks(site, options.seed)
        for task in tasks:
            outcome, rounds = play(gofer, f"{site.url}/miniwob/{task}.html", task)
            verdict = "solved" if rewards.get(task, 0) > 0 else "FAILED"
            print(f"{task:32} {verdict} reward={rewards.get(task)} rounds={rounds} turn={outcome}", flush=True)
    solved = [rewards[task] for task in tasks if rewards.get(task, 0) > 0]
    print(f"seed {options.seed}: {len(solved)} of {len(tasks)} solved, {solved.count(1)} with the full reward")


if __name__ == "__main__":
    main()
