"""Derivatives of prod and cumprod, against their definition in mpmath, whose exponents have no limit."""

import itertools
import operator

import mpmath
import numpy as np
from scripts import ScriptTest

RNG = np.random.default_rng(19)
FUNCTIONS = "def whole(x): return prod(x)\ndef running(x): return sum(w * cumprod(x))"


def derivative(x, w, *places):
    """Of sum(w * cumprod(x)), once in the factor at each place."""
    if len(set(places)) < len(places):
        return 0.0
    with mpmath.workprec(100):
        factors = [mpmath.mpf(1 if k in places else float(factor)) for k, factor in enumerate(x)]
        terms = map(operator.mul, itertools.accumulate(factors, operator.mul), map(float, w))
        return float(mpmath.fsum(itertools.islice(terms, max(places), None)))


def weights_of(x):
    """Those of each of the functions."""
    return {"whole": np.arange(len(x)) == len(x) - 1, "running": (1 + RNG.random(len(x))).astype(x.dtype)}


class ProductsTest(ScriptTest):
    def check_each(self, ours, theirs, roundings):
        """Each element is right to its own size, and is 0 or infinite only if its true value rounds so."""
        limits = np.finfo(ours.dtype)
        with np.errstate(over="ignore"):
            theirs = np.asarray(theirs).astype(ours.dtype)
        np.testing.assert_allclose(ours, theirs, rtol=roundings * limits.eps, atol=limits.smallest_subnormal)

    def check_gradients(self, x):
        n = len(x)
        places = sorted({0, 1 % n, n // 2, max(n - 2, 0), n - 1, *RNG.integers(0, n, 3), int(np.argmin(x))})
        weights = weights_of(x)
        theirs = {f: [derivative(x, w, k) for k in places] for f, w in weights.items()}
        # Complex factors go the way that all factors go on a GPU.
        for form in ("grad({})(x)", "grad(lambda y: real({}(y + 0j)))(x)"):
            found = self.values(list(map(form.format, weights)), FUNCTIONS, x=x, w=weights["running"])
            for f, ours in zip(weights, found, strict=True):
                with self.subTest(form.format(f), length=n, first=x[0], dtype=x.dtype):
                    self.check_each(ours[places], theirs[f], 2 * n)

    def test_every_short_length(self):
        for n in (1, 2, 3, 4, 5, 6, 7, 11):
            self.check_gradients(0.5 + RNG.random(n))

    def test_parts_that_leave_the_range(self):
        for dtype, size in ((np.float64, 300), (np.float32, 30)):
            down_and_up = np.array([0.1] * size + [10] * (size + size // 3), dtype)
            self.check_gradients(down_and_up)
            self.check_gradients(1 / down_and_up)
            self.check_gradients(np.arange(5000, dtype=dtype))
        self.check_gradients(np.array([1e-200, 1e-200, 1e200, 1e200, 1e-310, 1e250]))

    def test_long_lines(self):
        x = np.exp(RNG.standard_normal(5001) / 10)
        self.check_gradients(x)
        for place, factors in ((4000, [0]), (7, [1e-160, 1e-160, 1e160, 1e160]), (0, [1e-300, 1e300, 1e100])):
            changed = x.copy()
            changed[place : place + len(factors)] = factors
            self.check_gradients(changed)

    def test_a_cotangent_counts_before_the_range_does(self):
        x = np.concatenate([[1e-20, 1e160, 1e160], np.ones(5000)])
        scripts = ["grad(lambda y: log(prod(y)))(x)", "grad(lambda y: log(prod(y)))(x[:3])"]
        for ours in self.values(scripts, x=x):
            self.check_each(ours, 1 / x[: len(ours)], 8)

    def test_an_infinite_factor_has_the_product_of_the_others(self):
        x = np.array([2, np.inf, 3, 5, 7])
        found = self.values(["grad(whole)(x)", "grad(running)(x)"], FUNCTIONS, x=x, w=np.ones(5))
        np.testing.assert_array_equal(found, [np.where(np.isinf(x), k, np.inf) for k in (210, 248)])

    def test_higher_orders(self):
        for x in (np.array([1e-200, 1e-190, 1e200, 1e180, 3, 1e150]), np.array([0, 1e200, 1e200, 0, 1e-250])):
            weights = weights_of(x)
            for order, transform in ((2, "hessian({})(x)"), (3, "jacobian(hessian({}))(x)")):
                found = self.values(
                    list(map(transform.format, weights)), FUNCTIONS, x=x, w=weights["running"]
                )
                for (f, w), ours in zip(weights.items(), found, strict=True):
                    with self.subTest(f, order=order, first=x[0]):
                        theirs = [derivative(x, w, *places) for places in np.ndindex(ours.shape)]
                        self.check_each(ours.ravel(), theirs, 4 * len(x))

    def test_a_jacobian_of_more_results_than_factors(self):
        x = np.array([1e-200, 1e-200, 1e200, 1e200])
        script = "jacobian(lambda y: concatenate([cumprod(y), [prod(y)]]))(x)"
        theirs = [[derivative(x, w, k) for k in range(4)] for w in np.eye(4)[[0, 1, 2, 3, 3]]]
        self.check_each(self.values([script], x=x)[0], theirs, 8)
