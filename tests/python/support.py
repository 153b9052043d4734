"""What the tests of the Python package share."""

import math
import subprocess
import sys
import tempfile
import textwrap
import unittest
from pathlib import Path

import numpy as np
import tessera as ts

SOURCE = Path(__file__).resolve().parents[2]


def coefficients(v):
    return ts.taylor(lambda u: ts.simplex_volume(v) * ts.mgf(u, v), np.zeros(2), 7)


def triangles(count, seed=1):
    return np.random.default_rng(seed).random((count, 3, 2))


def first_integrals(v):
    """Of 1, x and y over each triangle."""
    area = abs(np.linalg.det(v[:, 1:] - v[:, :1])) / 2
    return np.column_stack([area, area[:, None] * v.mean(axis=1)])


def inverse_factorials(order):
    return np.array([1 / math.factorial(k) for k in range(order + 1)])


def in_new_process(program, env=None):
    done = subprocess.run(
        [sys.executable, "-B", "-c", textwrap.dedent(program)],
        capture_output=True,
        text=True,
        env=env,
        timeout=600,
        cwd=Path(__file__).parent,
    )
    if done.returncode != 0:
        raise AssertionError(f"status {done.returncode}:\n{done.stdout}{done.stderr}")
    return done


class Case(unittest.TestCase):
    def setUp(self):
        ts.configure(device="cpu", threads=0)
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.enterContext(np.errstate(all="ignore"))

    def close(self, found, expected, tolerance=1e-12):
        self.assertEqual(np.shape(found), np.shape(expected))
        np.testing.assert_allclose(np.asarray(found), expected, rtol=tolerance, atol=tolerance)

    def same(self, found, expected):
        np.testing.assert_array_equal(np.asarray(found), expected, strict=True)
