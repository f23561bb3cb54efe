"""Gofer as others install it, far from this checkout."""

import shutil
import subprocess

import httpx2
import pytest

from tests.support import server
from tests.support.outside import ROOT, need


def uv(*arguments):
    done = subprocess.run(["uv", "--quiet", *map(str, arguments)], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def from_a_wheel(folder):
    uv("build", "--out-dir", folder)  # By way of the sdist, so that both are tried.
    return next(folder.glob("*.whl"))


def from_a_git_url(folder):
    need((ROOT / ".git").exists(), "this is no git clone")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [from_a_wheel, pytest.param(from_a_git_url, marks=pytest.mark.slow)])
def test_the_demo_files_its_claim_with_no_key(source, tmp_path, monkeypatch):
    need(shutil.which("uv"), "uv is not on PATH; `make test` fetches it")
    uv("venv", tmp_path / "env")
    uv("export", "--frozen", "--no-dev", "--no-emit-project", "--no-hashes", "--output-file", tmp_path / "pins.txt")
    install = ["--python", tmp_path / "env", "--no-compile-bytecode", "--constraints", tmp_path / "pins.txt"]
    uv("pip", "install", *install, source(tmp_path / "dist"))
    monkeypatch.setattr(server, "GOFER", [tmp_path / "env/bin/gofer"])
    monkeypatch.chdir(tmp_path)

    with server.serving(tmp_path / "home", demo=True) as gofer:
        assert "<script" in gofer.api.get("/").text
        ran = gofer.command("run", gofer.api.get("/api/me").json()["offer"], "--yes")
        assert ran.returncode == 0, ran.stdout + ran.stderr
        sites = gofer.output.partition("practice sites are at ")[2].partition(",")[0]
        assert len(httpx2.get(f"{sites}/filed.json", trust_env=False).json()["claims"]) == 1
    [package] = (tmp_path / "env").glob("lib/*/site-packages/gofer")
    assert {file.name for file in package.rglob("*.onnx")} == {file.name for file in (ROOT / "models").rglob("*.onnx")}
