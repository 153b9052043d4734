"""What the tests of this folder share."""

import os
import re
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TESSERA_BUILD_DIR", SOURCE / "build"))
HAS_GUI = (BUILD / "bin/tessera-gui").exists()
CMAKE_OPTIONS = shlex.split(os.environ.get("TESSERA_CMAKE_OPTIONS", ""))
WITH_PROGRAMS = {"PATH": f"{BUILD / 'bin'}:{Path(sys.executable).parent}:{os.environ['PATH']}"}


def run(*command, env=None, status=0, **options):
    """Gives the command's standard output. `env` adds to the environment."""
    done = subprocess.run(
        command,
        env=os.environ | (env or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        **options,
    )
    if done.returncode != status:
        words = shlex.join(map(str, command))
        raise AssertionError(f"{words} gave {done.returncode}:\n{done.stdout[-4000:]}{done.stderr[-4000:]}")
    return done.stdout


def cached(name):
    """A variable of the build's CMake cache."""
    lines = (BUILD / "CMakeCache.txt").read_text().splitlines()
    return next(line.partition("=")[2] for line in lines if line.startswith(name + ":"))


def blocks_of(page, language):
    """The text of each fenced block of that language in a Markdown file."""
    fences = re.findall(r"^(```+)(.*?)\n(.*?)^\1$", page.read_text(), re.MULTILINE | re.DOTALL)
    return [text for _, tag, text in fences if tag == language]


def commands_of(page):
    """The commands of a page's `sh` blocks."""
    lines = "".join(blocks_of(page, "sh")).replace("\\\n", " ").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def make_package(generator, folder):
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", folder)
    [package] = folder.glob({"DEB": "*.deb", "TGZ": "*.tar.gz"}[generator])
    return package


class Case(unittest.TestCase):
    """Has a folder of its own, outside the checkout."""

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="tessera-"))).resolve()

    def check_main_job(self, tessera):
        """`tessera` runs an installed terminal program. It must name its examples and compute with them."""
        examples = tessera("--help").partition("Examples are in ")[2].strip()
        rows = tessera("taylor", f"{examples}/triangles.csv", "--order", "1", "--device", "cpu").splitlines()
        self.assertEqual(rows[0], "simplex,c_0_0,c_1_0,c_0_1")
        for value, expected in zip(rows[1].split(","), [0, 1, 2, 8 / 3], strict=True):  # 1 and the centroid
            self.assertAlmostEqual(float(value), expected, places=14)
        self.assertNotIn("FAIL", tessera("check", "--device", "cpu"))  # which loads SuiteSparse's module too
        return Path(examples)

    def check_example_program(self, program):
        """Of the unit cube, of the numbers 1 to 10, and of [2 1; 1 3] x = 1."""
        self.assertEqual(
            run(program, SOURCE / "resources/examples/tetrahedra.csv", cwd=self.folder).splitlines(),
            [
                "volume 1, integral of x 0.5",
                "variance of x 0.0833333",
                "sum of squares 385, by an own kernel 385",
                "solution 0.4 0.2",
            ],
        )
