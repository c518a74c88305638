"""Installs a built wheel with pip and with uv, and runs the program's commands on the demo's files.

Usage: try_wheel.py WHEEL. It needs `uv` on the path, and on Linux `objdump`. It uses no network.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import venv
import zipfile
from pathlib import Path
from typing import Any

DEMO = Path(__file__).resolve().parents[2] / "assets" / "demo"
PROGRAM = "trainscope.exe" if sys.platform == "win32" else "trainscope"
NEWEST_GLIBC = (2, 28)
# Every Linux has these. X11, Wayland, OpenGL and fontconfig are loaded only when the window opens.
BASE_LIBRARY = re.compile(r"(lib(c|m|dl|rt|util|pthread|gcc_s)|ld-linux[\w-]*)\.so\.\d+")


def require(is_true: bool, fault: str) -> None:
    if not is_true:
        sys.exit(f"try_wheel: {fault}")


def run(*command: str | Path) -> str:
    ran = subprocess.run(command, capture_output=True, encoding="utf-8")
    require(ran.returncode == 0, f"{command} ended with {ran.returncode}:\n{ran.stdout}{ran.stderr}")
    return ran.stdout


def check_contents(wheel: Path) -> None:
    require("-py3-none-" in wheel.name, "it is tied to one version of Python, as when a dependency names PyO3")
    with zipfile.ZipFile(wheel) as archive:
        installed = [name for name in archive.namelist() if ".dist-info/" not in name]
    require(len(installed) == 1 and installed[0].endswith(f"/scripts/{PROGRAM}"), f"the wheel holds {installed}")


def check_libraries(program: Path) -> None:
    headers = run("objdump", "--private-headers", program)
    needed = re.findall(r"NEEDED\s+(\S+)", headers)
    require(all(BASE_LIBRARY.fullmatch(name) for name in needed), f"it needs {needed}")
    glibc = max((int(major), int(minor)) for major, minor in re.findall(r"GLIBC_(\d+)\.(\d+)", headers))
    require(glibc <= NEWEST_GLIBC, f"it needs glibc {glibc}")
    print(f"needs glibc {glibc[0]}.{glibc[1]} and {', '.join(needed)}")


def check_commands(program: Path, version: str, demo: Path) -> None:
    def answer(*arguments: str | Path) -> Any:
        return json.loads(run(program, *arguments, "--json"))

    require(run(program, "--version").split() == ["trainscope", version], "its version is not the wheel's")
    newest = answer("check", demo / "outputs/train/v071_base")["checkpoints"][-1]
    require(newest["inference"] == newest["resume"] == "ok", f"the demo's sound run was judged {newest}")
    require(bool(answer("tokenize", demo / "text/notes-bpe.json", "Pick up the cube")["ids"]), "it gave no tokens")
    require(not run(program, "--help", "--lang", "zh-CN").isascii(), "its help is not in Chinese")


def main() -> None:
    wheel = Path(sys.argv[1]).resolve()
    check_contents(wheel)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        # Files that were written a moment ago would be taken for a save that is still going on.
        demo = Path(shutil.copytree(DEMO, scratch / "the demo 演示"))
        for file in demo.rglob("*"):
            os.utime(file, (1e9, 1e9))
        for variable in ["DISPLAY", "WAYLAND_DISPLAY"]:
            os.environ.pop(variable, None)
        for variable in ["UV_TOOL_DIR", "UV_TOOL_BIN_DIR", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"]:
            os.environ[variable] = str(scratch / variable)

        venv.create(scratch / "pip", with_pip=True)
        commands = scratch / "pip" / ("Scripts" if sys.platform == "win32" else "bin")
        run(commands / "python", "-m", "pip", "install", "--no-index", wheel)
        run("uv", "tool", "install", "--offline", "--python", sys.executable, wheel)
        if sys.platform == "linux":
            check_libraries(commands / PROGRAM)
        for installer, folder in [("pip", commands), ("uv", scratch / "UV_TOOL_BIN_DIR")]:
            check_commands(folder / PROGRAM, wheel.name.split("-")[1], demo)
            print(f"{installer}: installed, and the commands answer")


if __name__ == "__main__":
    main()
