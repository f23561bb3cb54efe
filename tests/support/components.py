"""Small applications made of other people's components, bundled once into the cache."""

import hashlib
import shutil

from tests.support.outside import ROOT
from tests.support.packages import from_npm, installed

SOURCES = ROOT / "tests/browser_tools/steps/components"
PACKAGES = [
    "esbuild@0.28.2", "react@19.3.1", "react-dom@19.3.1", "dayjs@1.11.23", "vue@3.5.48",
    "@mui/material@9.6.0", "@mui/x-data-grid@9.19.0", "@mui/x-date-pickers@9.19.0", "@emotion/react@11.14.0",
    "@emotion/styled@11.14.1", "antd@6.7.4", "element-plus@2.14.9", "ag-grid-community@36.3.0", "codemirror@6.0.2",
    "@codemirror/lang-javascript@6.2.5", "codemirror5@npm:codemirror@5.65.20", "monaco-editor@0.58.0",
]  # fmt: skip


def bundled(folder=SOURCES):
    """The folder that has NAME.js, and perhaps NAME.css, for each application."""
    modules = from_npm("components", *PACKAGES)
    sources = sorted(folder.iterdir())
    version = hashlib.sha256(repr([PACKAGES, *(each.read_bytes() for each in sources)]).encode()).hexdigest()[:12]
    # Packages are looked for in the folders above a source.
    copy = shutil.copytree(folder, modules.parent / folder.name, dirs_exist_ok=True)
    options = ["--bundle", "--minify", "--jsx=automatic", "--loader:.ttf=dataurl", f"--outdir={version}"]
    return (
        installed(
            f"bundled-{folder.name}",
            [str(modules / ".bin/esbuild"), *(str(copy / each.name) for each in sources), *options],
        )
        / version
    )


def page_of(library, part):
    return f"""<link rel=stylesheet href=/bundles/{library}.css><div id=app data-part={part}></div>
        <script src=/bundles/{library}.js charset=utf-8></script>"""
