"""Seeded random formulas at awkward points, against series in mpmath.

With two numbers as its arguments, it tries that range of seeds on the device in TESSERA_TEST_DEVICES, or cpu.
"""

import itertools
import math
import os
import random
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
from mpmath import mp, mpf
from precise_series import FUNCTIONS, Series, mgf

NUMBERS = [1, 1, 2, 3, 0.5, 0.1, 0.25, 0.75, 1e-3, 1e-9, 30, 1000]
POINTS = [0, 0, 0, 1e-3, 2.0**-20, 1e-12, 0.5, 1, -1, 1.5707963267948966, 5, -8, 20, -40]
EXPONENTS = [2, 3, 7, -1, -2, 0.5, 1.5, -0.5, 0.1, 40, 1e6]
BITS = 1600


def random_formula(rng, depth, dimension):
    """Its text, with each number as N(number)."""

    def number(choices=NUMBERS):
        return f"N({rng.choice(choices)!r})"

    def another():
        return random_formula(rng, rng.randrange(depth), dimension)

    if depth == 0:
        axis = rng.randrange(dimension)
        leaves = [
            f"u[{axis}]",
            f"u[{axis}]",
            "dot(u, v[0])",
            "dot(u, v[1])",
            f"v[1][{axis}]",
            "mgf(u)",
            number(),
        ]
        return rng.choice(leaves)
    a = random_formula(rng, depth - 1, dimension)
    f, g = rng.choices(list(FUNCTIONS), k=2)
    forms = [
        f"{f}({a})",
        f"{f}({number()} * {a})",
        f"({a} {rng.choice('+-*/')} {another()})",
        f"({number()} {rng.choice('+-/')} {a})",
        f"({a})**{number(EXPONENTS)}",
        f"({number()} + {a})**v[0][0]",
        f"log({number()} + {number()} * exp({a}))",
        f"({f}({a}) - {g}({a}))",
        f"({f}({a}) / {a})",
    ]
    return rng.choices(forms, [4, 2, 5, 2, 1, 0.5, 1, 1, 1])[0]


def random_simplex(rng, dimension):
    offset = rng.choice([0, 0, 0, 3, 1000])
    size = rng.choice([1, 1, 1, 1e-3, 10])
    whole = rng.random() < 0.2
    draw = (lambda: rng.randint(1, 6)) if whole else (lambda: offset + size * rng.uniform(-1, 1))
    return [[draw() for _ in range(dimension)] for _ in range(2)]


def series_of(text, at, simplex, order, bits):
    with mp.workprec(bits):
        origin = (0,) * len(at)
        units = [tuple(int(i == j) for i in range(len(at))) for j in range(len(at))]
        u = [Series({origin: mpf(x), unit: mpf(1)}, order) for x, unit in zip(at, units, strict=True)]
        names = FUNCTIONS | {
            "u": u,
            "v": [[u[0].like(x) for x in vertex] for vertex in simplex],
            "N": u[0].like,
            "mgf": lambda w: mgf(w, simplex),
            "dot": lambda a, b: sum((x * y for x, y in zip(a, b, strict=True)), u[0].like(0)),
        }
        return eval(text, names).terms


def expected_of(text, at, simplex, order):
    """The coefficients to one degree more. One that shrinks with more bits is zero."""
    rough, fine = (series_of(text, at, simplex, order + 1, bits) for bits in (BITS, BITS + 400))
    terms = {}
    for powers, c in fine.items():
        before = rough.get(powers, 0)
        settled = abs(c - before) <= abs(c) * 1e-20
        if not settled and max(abs(c), abs(before)) > mpf("1e-350"):
            raise OverflowError
        terms[powers] = c if settled else mpf(0)
    return terms


def worst_error(row, expected, order, smallest):
    """As a share of each degree's scale."""
    largest = [max([0] + [abs(c) for p, c in expected.items() if sum(p) == k]) for k in range(order + 2)]
    errors = [0]
    for powers, c in row.items():
        k = sum(powers)
        scale = max(largest[k], mp.sqrt(largest[k - 1] * largest[k + 1]) if k else 0) or max(largest)
        errors.append(
            abs(c - expected.get(powers, 0)) / max(scale, smallest) if math.isfinite(c) else math.inf
        )
    return max(errors)


def expand(text, at, simplices, copies, order, *options):
    """The rows of the first copy by their powers, and what was said. A refused formula has none."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "simplices.npy"
        np.save(path, np.tile(np.array(simplices, float), (copies, 1, 1)))
        command = [os.environ["TESSERA_PROGRAM"], "taylor", path, "--formula", text.replace("N(", "(")]
        command += [f"--order={order}", "--at=" + ",".join(map(repr, at)), "--threads=1"]
        command += [f"--shard=0/{copies}", *options]
        done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode not in (0, 1):
        raise AssertionError(f"{text} at {at} gave {done.returncode}: {done.stderr}")
    lines = [line.split(",")[1:] for line in done.stdout.splitlines()]
    powers = [tuple(map(int, name.split("_")[1:])) for name in lines[0]] if lines else []
    return [dict(zip(powers, map(float, line), strict=True)) for line in lines[1:]], done.stderr


def verdicts_of(seed, device):
    """For each simplex "right", "redone", "refused", or what went wrong. None where the oracle cannot say."""
    rng = random.Random(seed)
    dimension = rng.choice([1, 1, 2, 2, 3])
    order = rng.randint(0, [12, 6, 4][dimension - 1])
    text = random_formula(rng, rng.randint(1, 4), dimension)
    at = rng.choices(POINTS, k=dimension) if rng.random() < 0.7 else [0] * dimension
    simplices = [random_simplex(rng, dimension) for _ in range(3)]
    single = seed % 5 == 0
    tolerance, smallest, highest = (1e-3, 2.0**-126, 3e38) if single else (1e-8, 2.0**-1022, 1.7e308)
    options = ["--device", device, "--precision", "f32" if single else "f64"]
    # A long batch has its rows redone by kernels, and a short one by the host.
    rows, said = expand(text, at, simplices, 30_000 if seed % 2 else 1, order, *options)

    for simplex, row in itertools.zip_longest(simplices, rows):
        refused = row is None or all(map(math.isnan, row.values()))
        case = f"seed {seed}: {text.replace('N(', '(')} at {at} to order {order} for {simplex}: {said}"
        try:
            expected = expected_of(text, at, simplex, order)
        except ValueError:
            yield "refused" if refused else f"not refused, {case}"
        except (ZeroDivisionError, OverflowError):
            yield None
        else:
            if any(abs(c) > highest for c in expected.values()):
                yield None
            elif refused or (error := worst_error(row, expected, order, smallest)) > tolerance:
                yield f"{'refused' if refused else mp.nstr(error, 3)}, {case}"
            else:
                yield "redone" if "more precision" in said else "right"


class RandomFormulasTest(unittest.TestCase):
    def check(self, seeds, device):
        verdicts = [verdict for seed in seeds for verdict in verdicts_of(seed, device)]
        self.assertEqual([v for v in verdicts if v not in (None, "right", "redone", "refused")], [])
        return verdicts

    def test_every_row_is_right_or_refused(self):
        verdicts = self.check(range(120), "cpu")
        self.assertGreater(verdicts.count("right"), 100)
        self.assertGreater(verdicts.count("redone"), 20)
        self.assertGreater(verdicts.count("refused"), 5)

    def test_on_opencl(self):
        self.assertIn("redone", self.check(range(200, 212), "opencl"))

    def test_functions_in_double_double(self):
        """Each function less its nearest double. That leaves 16 more digits, of which 12 must be right."""
        rng = random.Random(1)
        for name in sorted(FUNCTIONS.keys() - {"abs"}):
            inside = {
                "log": (0.01, 50),
                "sqrt": (0.01, 50),
                "log1p": (-0.9, 3),
                "asin": (-1, 1),
                "acos": (-1, 1),
            }
            points = [rng.uniform(*inside.get(name, (-4, 4))) * rng.choice([1, 1, 1e-3]) for _ in range(40)]
            with mp.workprec(200):
                exact = [getattr(mp, name)(x) for x in points]
                simplices = [[[x], [float(y)]] for x, y in zip(points, exact, strict=True)]
                rows, _ = expand(f"{name}(v[0][0]) - v[1][0]", [0], simplices, 5000, 0, "--device=cpu")
                errors = [abs((row[0,] + mpf(float(y))) / y - 1) for row, y in zip(rows, exact, strict=True)]
            self.assertLess(max(errors), 1e-28, name)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        unittest.main()
    for seed in range(int(sys.argv[1]), int(sys.argv[2])):
        print(*verdicts_of(seed, os.environ.get("TESSERA_TEST_DEVICES", "cpu")), sep="\n", flush=True)
