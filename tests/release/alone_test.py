"""Each source and header compiles alone. The build compiles them in groups, which hides a missing include."""

import json
import os
import re
import shlex
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import BUILD, SOURCE


def commands():
    """The compiler's words for each source, from those of its group."""
    found = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        unit = Path(entry["file"])
        if "UnifiedSource" not in unit.name:
            continue
        words = shlex.split(entry["command"])
        for source in re.findall(r'#include "(.*)"', unit.read_text()):
            if Path(source).is_relative_to(SOURCE) and not Path(source).is_relative_to(BUILD):
                found[Path(source)] = words[: words.index("-o")]
    return found


def errors_of(item):
    source, words = item
    command = [*words, "-fsyntax-only", "-w", "-x", "c++", source]
    return subprocess.run(command, cwd=BUILD, capture_output=True, text=True, check=False).stderr


class AloneTest(unittest.TestCase):
    maxDiff = None  # a second run would take a quarter of an hour

    def test_each_file_compiles_alone(self):
        files = commands()
        self.assertGreater(len(files), 300)
        # A header that its own source includes first has been seen already.
        firsts = {SOURCE / name for f in files for name in re.findall(r'#include "(.*)"', f.read_text())[:1]}
        # Of a folder's sources, one with widgets has the most paths to search.
        for source, words in sorted(files.items(), key=lambda item: -len(item[1])):
            files |= {header: words for header in set(source.parent.glob("*.h")) - firsts - set(files)}
        # This one is for programs that bring their own Eigen.
        files[SOURCE / "core/sparse/eigen.h"] = files[SOURCE / "tests/core/sparse_test.cpp"]
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            errors = "".join(pool.map(errors_of, files.items()))
        self.assertEqual(re.findall(r".*error.*", errors), [])


if __name__ == "__main__":
    unittest.main()
