"""uv.lock can be installed, with no compiler, on every supported machine."""

import re
import tomllib

import pytest
from packaging.markers import Marker
from packaging.specifiers import SpecifierSet
from packaging.tags import compatible_tags, cpython_tags, mac_platforms
from packaging.utils import parse_wheel_filename

from tests.support.outside import ROOT

TEXT = (ROOT / "uv.lock").read_text()
LOCK = tomllib.loads(TEXT)
PURE_PYTHON_WITHOUT_WHEEL = {"http-ece"}
ON_MACS = re.search(r"PYTHON_RANGE := --python '(.*)'", (ROOT / "Makefile").read_text())[1]


def pythons(also=""):
    allowed = SpecifierSet(LOCK["requires-python"]) & SpecifierSet(also)
    return [minor for minor in range(8, 30) if f"3.{minor}" in allowed]


def linux_platforms(processor):
    return [f"manylinux_2_{glibc}_{processor}" for glibc in range(5, 29)] + [f"manylinux1_{processor}"]


MACHINES = [
    *(("linux", processor, minor) for processor in ("x86_64", "aarch64") for minor in pythons()),
    *(("darwin", processor, minor) for processor in ("x86_64", "arm64") for minor in pythons(ON_MACS)),
]


def installed(environment):
    """The packages that `uv sync --all-groups` takes there."""
    found, seen, wanted = {}, set(), [{"name": "gofer"}]
    while wanted:
        need = wanted.pop()
        if str(need) in seen or ("marker" in need and not Marker(need["marker"]).evaluate(environment)):
            continue
        seen.add(str(need))
        named = (package for package in LOCK["package"] if package["name"] == need["name"])
        [package] = [each for each in named if need.get("version") in (None, each.get("version"))]
        found[package["name"]] = package
        extras = [package["optional-dependencies"][extra] for extra in need.get("extra", [])]
        for needs in (package.get("dependencies", []), *extras, *package.get("dev-dependencies", {}).values()):
            wanted += needs
    return found


@pytest.mark.parametrize(("system", "processor", "minor"), MACHINES)
def test_every_package_has_a_wheel_for_macos_13_and_glibc_2_28(system, processor, minor):
    platforms = list(mac_platforms((13, 0), processor)) if system == "darwin" else linux_platforms(processor)
    usable = {
        *cpython_tags((3, minor), [f"cp3{minor}"], platforms),
        *compatible_tags((3, minor), f"cp3{minor}", platforms),
    }
    versions = {"python_version": f"3.{minor}", "python_full_version": f"3.{minor}.0"}
    packages = installed(versions | {"sys_platform": system, "platform_machine": processor})

    def has_wheel(package):
        names = (wheel["url"].rpartition("/")[2] for wheel in package.get("wheels", []))
        return any(parse_wheel_filename(name)[3] & usable for name in names)

    assert {"onnxruntime", "cffi", "ruff"} <= packages.keys()
    lacking = {name for name, package in packages.items() if not has_wheel(package)}
    assert lacking - PURE_PYTHON_WITHOUT_WHEEL == {"gofer"}


def test_everything_comes_from_pypi():
    assert set(re.findall(r"\w+://([^/\"]*)", TEXT)) == {"pypi.org", "files.pythonhosted.org"}
