"""The commands of ../shared/reference: reports/cases.json follows public bug reports, engine.json JAX, and
maps.json high-precision arithmetic."""

import json
import os
import subprocess
import unittest
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).resolve().parents[3] / "shared/reference/reports"


def numbers_of(value):
    """Flat, with "nan" and "inf" as numbers."""
    return [x for item in value for x in numbers_of(item)] if isinstance(value, list) else [float(value)]


def field_of(document, path):
    for key in path.split("."):
        document = document[int(key) if isinstance(document, list) else key]
    return document


@unittest.skipUnless(FOLDER.is_dir(), "../shared/reference is absent")
class ReportsTest(unittest.TestCase):
    def check(self, case, device):
        command = [os.environ["TESSERA_PROGRAM"], *case["args"], "--device", device]
        done = subprocess.run(command, cwd=FOLDER, capture_output=True, text=True)
        if done.returncode == 1 and "or_error" in case:
            return self.assertIn(case["or_error"], done.stderr)
        self.assertEqual(done.returncode, 0, done.stderr)
        if "or_note" in case and case["or_note"] in done.stderr:
            return
        actual = numbers_of(field_of(json.loads(done.stdout), case["field"]))
        expected = numbers_of(case["expected"])
        self.assertEqual(len(actual), len(expected))
        if case.get("by_largest"):
            np.testing.assert_allclose(actual, expected, 0, case["rtol"] * np.abs(expected).max())
        else:
            np.testing.assert_allclose(actual, expected, case["rtol"])

    def test_every_case(self):
        cases = json.loads((FOLDER / "cases.json").read_text())
        self.assertTrue(cases)
        for case in cases:
            with self.subTest(case["name"]):
                self.check(case, "cpu")

    def test_the_transforms_on_every_device(self):
        cases = json.loads((FOLDER.parent / "engine.json").read_text())
        self.assertTrue(cases)
        for case in cases:
            for device in ("cpu", "opencl", "reference"):
                with self.subTest(case["name"], device=device):
                    self.check(case, device)

    def test_the_maps(self):
        cases = json.loads((FOLDER.parent / "maps.json").read_text())
        self.assertTrue(cases)
        for case in cases:
            for device in ("cpu", "opencl"):
                with self.subTest(case["name"], device=device):
                    self.check(case, device)


if __name__ == "__main__":
    unittest.main()
