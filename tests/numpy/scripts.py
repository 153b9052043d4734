"""Runs whole scripts on arrays, for the checks that one expression cannot make."""

import functools
import json
import operator
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
from originals import ORIGINALS

TYPES = {name: ORIGINALS[name] for name in ("bool", "i32", "i64", "f32", "f64", "c64", "c128")}


def array_of(value, kind):
    dtype = np.dtype(TYPES[kind["dtype"]])
    if dtype.kind != "c":
        return np.array(value, dtype).reshape(kind["shape"])
    return np.array(value, np.finfo(dtype).dtype).view(dtype).reshape(kind["shape"])


def results_in(output, count):
    """For each of the first items of a ragged list that was printed as JSON, a list of its arrays."""
    printed = json.loads(output)
    results = [[] for _ in range(count)]
    for part in printed["parts"]:
        if part["place"][0] < count:
            value = functools.reduce(operator.getitem, part["place"], printed["value"])
            results[part["place"][0]].append(array_of(value, part))
    return results


class ScriptTest(unittest.TestCase):
    program = device = None  # compare.py sets them

    def start(self, script, arrays, device=None):
        """Arrays are loaded under their names, and numbers are parameters."""
        command = [
            self.program,
            "eval",
            script,
            "--json",
            "--device",
            device or self.device,
            "--threads",
            "1",
        ]
        with tempfile.TemporaryDirectory() as folder:
            for name, x in arrays.items():
                if np.isscalar(x):
                    command += ["--param", f"{name}={x}"]
                else:
                    np.save(Path(folder, name), x)
                    command += ["--load", f"{name}={Path(folder, name)}.npy"]
            return subprocess.run(command, capture_output=True, text=True, check=False)

    def values(self, expressions, after="", device=None, **arrays):
        """The array that each expression gives, after some statements."""
        # The last item keeps the others from being stacked.
        done = self.start(f"{after}\n[{', '.join(expressions)}, [0, [0]]]", arrays, device)
        self.assertEqual(done.returncode, 0, done.stderr)
        return [parts[0] for parts in results_in(done.stdout, len(expressions))]

    def check(self, expected, after="", device=None, tolerance=1e-13, **arrays):
        """Each expression must give its array, to within the tolerance times the largest element."""
        found = self.values(list(expected), after, device, **arrays)
        for (expression, theirs), ours in zip(expected.items(), found, strict=True):
            with self.subTest(expression):
                self.assertEqual(ours.shape, np.shape(theirs))
                bound = tolerance * np.nanmax(np.abs(theirs), initial=0) if ours.dtype.kind in "fc" else 0
                np.testing.assert_allclose(ours, theirs, rtol=0, atol=bound)

    def check_refusals(self, remedies):
        """Each script must end with an error that says this."""
        for script, remedy in remedies.items():
            with self.subTest(script):
                self.assertRegex(self.start(script, {}).stderr, f"^error: script:.*{remedy}")
