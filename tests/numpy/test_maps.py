"""What is done with series, against exact fractions and closed forms."""

import itertools
import math
from fractions import Fraction

import numpy as np
from scripts import ScriptTest

RANDOM = np.random.default_rng(16)


def monomials(variables, order):
    """Their powers, in the order of the coefficients."""
    chosen = (itertools.combinations_with_replacement(range(variables), k) for k in range(order + 1))
    return [tuple(map(m.count, range(variables))) for m in itertools.chain(*chosen)]


def composed(outer, inner, variables, order):
    """Term by term, in exact arithmetic."""
    powers = monomials(variables, order)

    def product(a, b):
        c = dict.fromkeys(powers, 0)
        for (p, x), (q, y) in itertools.product(a.items(), b.items()):
            if x and y and sum(p) + sum(q) <= order:
                c[tuple(np.add(p, q))] += x * y
        return c

    offsets = [dict(zip(powers[1:], map(Fraction, row[1:]), strict=True)) for row in inner]
    terms = []
    for monomial in monomials(len(inner), order):
        term = dict.fromkeys(powers, 0) | {powers[0]: 1}
        for offset, power in zip(offsets, monomial, strict=True):
            for _ in range(power):
                term = product(term, offset)
        terms.append(list(term.values()))
    return np.array([[Fraction(x) for x in row] for row in outer]) @ np.array(terms)


def inverted(c):
    """In one variable: each degree is what leaves none in the composition."""
    inverse = [0, 1 / Fraction(c[1])]
    for k in range(2, len(c)):
        inverse.append(-composed([c[: k + 1]], [[*inverse, 0]], 1, k)[0, k] / Fraction(c[1]))
    return np.array(inverse, float)


class Maps(ScriptTest):
    def test_evaluating(self):
        c, x = RANDOM.normal(size=(5, 2, 35)), RANDOM.normal(size=(5, 9, 3))
        values = np.einsum("aoc,bpc->abpo", c, np.prod(x[..., None, :] ** np.array(monomials(3, 4)), -1))
        expected = {
            "taylor_eval(c[0], x[0])": values[0, 0],
            "taylor_eval(c, x[0, 0])": values[:, 0, 0],
            "taylor_eval(c[0, 0], x)": values[0, ..., 0],
            "vmap(taylor_eval)(c, x)": np.einsum("aapo->apo", values),
            "vmap(taylor_eval, (0, None))(c, x[1])": values[:, 1],
            "vmap(taylor_eval, (None, 0))(c[1], x)": values[1],
            "taylor_eval([1, 2, 3], 2)": 17,
            "taylor_eval([1, 2j, 3], [[1j], [2], [0], [1]])": [-4, 13 + 4j, 1, 4 + 2j],
            "taylor_eval(c[0], zeros([0, 3]))": np.zeros((0, 2)),
            "taylor(lambda u: taylor_eval(c[0], u), zeros(3), 4)": c[0],
            "taylor_eval(taylor(lambda u: exp(sum(u)), zeros(4), 16), x[0, :, :1] * ones(4) / 20)": np.exp(
                x[0, :, 0] / 5
            ),
        }
        self.check(expected, device="cpu", c=c, x=x)

    def test_composing(self):
        for outputs, inputs, variables, order in (
            (2, 2, 2, 4),
            (1, 1, 3, 3),
            (3, 3, 1, 4),
            (40, 1, 1, 2),
            (2, 2, 2, 1),
        ):
            outer = RANDOM.normal(size=(outputs, len(monomials(inputs, order))))
            inner = RANDOM.normal(size=(inputs, len(monomials(variables, order))))
            exact = composed(outer, inner, variables, order).astype(float)
            expected = {
                "taylor_compose(f, g)": exact,
                "taylor_compose(f[0], g)": exact[0],
                "taylor_compose([f, 2 * f], [g, g])[1]": 2 * exact,
                "vmap(taylor_compose, (None, 0))(f, [g, g])[1]": exact,
                "taylor_compose(1j * f[:1], g)": 1j * exact[:1],
            }
            self.check(expected, device="cpu" if outputs == 2 else None, f=outer, g=inner)

    def test_a_map_after_its_inverse_is_the_identity(self):
        for variables, order in (1, 12), (2, 6), (4, 4), (3, 1):
            size = len(monomials(variables, order))
            identity = np.eye(variables, size, 1)
            maps = 0.2 * RANDOM.normal(size=(11, variables, size)) + identity[::-1]
            maps[..., 0] = 0
            ways = "taylor_compose(c, taylor_invert(c))", "taylor_compose(taylor_invert(c), c)"
            expected = {f"vmap(lambda c: {way})(maps)": [identity] * 11 for way in ways}
            self.check(expected, device="cpu", tolerance=1e-9, maps=maps)

    def test_ill_conditioned_maps_keep_their_digits(self):
        """The exact results for these doubles are what is left of terms up to 10^17 times as large."""
        logarithm = np.array([0] + [(-1) ** (k + 1) / k for k in range(1, 19)])
        exponential = np.array([0] + [1 / math.factorial(k) for k in range(1, 19)])
        exact = {
            "taylor_invert(g)": inverted(logarithm),
            "taylor_compose(f, g)": composed([exponential], [logarithm], 1, 18)[0].astype(float),
        }
        for call, expected in exact.items():
            batch = (
                f"vmap(lambda g: {call})(ones([4000, 1]) * g)[-1]"  # so many that they go in double-double
            )
            for found in self.values([call, batch], device="cpu", f=exponential, g=logarithm):
                np.testing.assert_allclose(found[3:], expected[3:], rtol=1e-8)
        near = np.array([[0, 1, 1, 1, 0, 0], [0, 1, 1 + 2.0**-40, 0, 0, 0]])
        self.check({"taylor_invert(c)[:, 1:3]": np.array([[2**40 + 1, -(2**40)], [-(2**40), 2**40]])}, c=near)

    def test_under_every_transform(self):
        script = """
def f(x, p): return [x[0] + p[0] * x[1]^2, sin(x[1]) + p[1] * x[0] * (1 + x[1])]
def g(x, p): return [expm1(p[0] * x[0]), x[1] / (1 + p[1] * x[0])]
def back(y, p): return [log1p(y[0]) / p[0], y[1] * (1 + p[1] * log1p(y[0]) / p[0])]
def of(h, p): return taylor(lambda x: h(x, p), zeros(2), 4)
pairs = [(lambda p: taylor_compose(of(f, p), of(g, p)), lambda p: of(lambda x, p: f(g(x, p), p), p)),
         (lambda p: taylor_invert(of(g, p)), lambda p: of(back, p)),
         (lambda p: taylor_eval(of(lambda x, p: (1 + p @ x)^3, p), p * p), lambda p: (1 + sum(p^3))^3),
         (lambda p: integrate(lambda x: exp(p[0] * x[0]), [[0], [p[1]]], 14),
          lambda p: expm1(prod(p)) / p[0])]
"""
        ways = (
            "jacobian(h)([0.7, 0.3])",
            "taylor(h, [0.7, 0.3], 2)",
            "vmap(jacobian(h))([[0.7, 0.3], [1, 2]])",
        )
        calls = [f"[{way} for h in pairs[{k}]]" for way in ways for k in range(4)]
        for call, (ours, exact) in zip(calls, self.values(calls, script), strict=True):
            with self.subTest(call):
                np.testing.assert_allclose(ours, exact, rtol=0, atol=1e-10 * np.abs(exact).max())

    def test_a_root_of_an_integral(self):
        """The integral of exp from 0 to b is p where b = log(1 + p)."""
        script = "def end(p): return root(lambda b: integrate(lambda x: exp(x[0]), [[0], [b]], 16) - p, 1)"
        expected = {"end(1)": math.log(2), "taylor(end, 1, 3)": [math.log(2), 1 / 2, -1 / 8, 1 / 24]}
        self.check(expected, script, tolerance=1e-12)

    def test_a_complex_inverse_and_one_in_f32(self):
        expected = {"taylor_invert(taylor(lambda x: exp(1j * x), 0, 4))": [0, -1j, 0.5j, -1j / 3, 0.25j]}
        self.check(expected)
        self.check({"taylor_invert(array([5, 1, 1, 0, 0], f32))": [0, 1, -1, 2, -5]}, tolerance=1e-6)

    def test_refusals(self):
        self.check_refusals(
            {
                "taylor_invert(taylor(cos, 0, 4))": "linear part is singular",
                "taylor_invert(pad(arange(1, 10).reshape(3, 3) / 10, [[0, 0], [1, 0]]))": (
                    "singular to working"
                ),
                "taylor_invert(ones([2, 5]))": "no series in 2 variables",
                "taylor_invert([[1]])": "order 1 or more",
                "taylor_compose(ones([2, 6]), ones([2, 7]))": "Give both one order",
                "taylor_eval(ones(6), [1, 2, 3])": "each point as a row",
                "integrate(sum, ones([4, 3, 2]), 2)": "vmap",
                "radius([1, 1])": "order 4 or more",
            }
        )
        batch = "taylor_invert([[[0, 2, 1]], [[0, 0, 1]], [[0, 1, 0]]])"
        self.check({batch: [[[0, 0.5, -0.125]], [[np.nan] * 3], [[0, 1, 0]]]})
        self.assertRegex(self.start(batch, {}).stderr, "member 1, where .* singular")

    def test_integrals_of_polynomials_are_exact(self):
        """Over the standard simplex, a monomial gives its powers' factorials over (degree + dimension)!."""
        script = "v = concatenate([zeros([1, 3]), eye(3)])"
        expected = {
            "integrate(lambda x: [x[0]^2 * x[1] * x[2]^2, 1, 1j * x[0]], v, 5)": [
                4 / math.factorial(8),
                1 / 6,
                1j / 24,
            ],
            "integrate(lambda x: (x[0] - 1e6)^2, v + 1e6, 2)": 1 / 60,
            "integrate(lambda x: x[1]^3, [[0, 0], [3, 4]], 3)": 5 * 16,
            "vmap(lambda s: integrate(lambda x: x[0], s * v, 1))([1, 2])": [1 / 24, 16 / 24],
            "grad(lambda s: integrate(lambda x: x[0], s * v, 1))(2)": 32 / 24,
        }
        self.check(expected, script, tolerance=1e-9)

    def test_radius(self):
        """To the figures in docs/maps.md."""
        poles_and_branches = {
            "1 / (1 + x * x), 0": 1,
            "1 / (1 + x * x), 0.7": math.hypot(1, 0.7),
            "1 / (1 - x^3), 0": 1,
            "1 / (2 - x)^5, 0": 2,
            "1 / ((1 - x) * (3 + x)), 0": 1,
            "1 / (1j + x), 1": math.sqrt(2),
            "log(x), 1000": 1000,
            "sqrt(x), 0.001": 0.001,
            "tan(x), 0": math.pi / 2,
            "tanh(x), 1": math.hypot(1, math.pi / 2),
            "atan(x), 0": 1,
            "atan(x), 0.5": math.hypot(1, 0.5),
            "x / expm1(x), 0": 2 * math.pi,
            "gamma(x), 1": 1,
        }
        for order, tolerance in (20, 0.05), (60, 0.005):
            expected = {f"radius(taylor(lambda x: {f}, {order}))": r for f, r in poles_and_branches.items()}
            self.check(expected, tolerance=tolerance)
        self.check({"radius(taylor(lambda x: 1 / (1 - x[0] - 3 * x[1]), [0, 0], 12), 2)": 0.25})
        entire = [
            "radius(taylor(lambda x: [x^3 + x, 1], 2, 9))",
            *(f"radius(taylor(sin, 0, {k}))" for k in (10, 40)),
        ]
        ended, low, high = self.values(entire)
        self.assertEqual(list(ended), [np.inf, np.inf])
        self.assertGreater(high, 3 * low)
