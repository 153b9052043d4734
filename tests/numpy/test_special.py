"""Special functions in their tails and as series, and complex series."""

import math

import numpy as np
import scipy.linalg
import scipy.special
from originals import ORIGINALS
from scripts import ScriptTest


def by_cauchy(f, at, reach, order):
    """The coefficients times powers of `reach`, from the function's values on a circle of that radius."""
    return (np.fft.fft(f(at + reach * np.exp(2j * np.pi * np.arange(128) / 128))) / 128)[: order + 1]


def mgf(w, v):
    """A divided difference of exp is a corner of the exponential of a bidiagonal matrix."""
    return math.factorial(len(v) - 1) * scipy.linalg.expm(np.diag(v @ w) + np.eye(len(v), k=1))[0, -1]


COMPLEX = ORIGINALS | {
    "gammaln": scipy.special.loggamma,
    # SciPy's own wraps its angle around.
    "log_ndtr": lambda z: (
        np.log(scipy.special.erfcx(-z / 2**0.5) / 2) - z * z / 2 if z[0] < 0 else scipy.special.log_ndtr(z)
    ),
    "expit": lambda z: 1 / (1 + np.exp(-z)),
    **{f"i{n}": lambda z, n=n: scipy.special.iv(n, z) for n in (0, 1)},
    **{f"j{n}": lambda z, n=n: scipy.special.jv(n, z) for n in (0, 1)},
}


class Special(ScriptTest):
    def test_tails_keep_their_digits(self):
        points = {
            "erfc": [-6, 0.4, 0.6, 6.2, 6.4, 26],
            "erfcx": [-26, 0.4, 0.6, 30, 1e200],
            "erfinv": [1e-300, -0.4, 0.6, 1 - 1e-16],
            "ndtr": [-37, -1, 8],
            "log_ndtr": [-1e150, -40, -0.1, 9, 37],
            "gamma": [-169.5, -1e-200, 171],
            "gammaln": [-20.5, 1e-300, 1.25, 1e300],
            "digamma": [-1000.25, 1e-200, 1.4616321449683622, 1.47, 1e300],
            "expit": [-700, 40],
            "i0": [-700, 1e-9, 24.9, 25.1],
            "i1": [-700, 1e-200, 24.9, 25.1],
            "j0": [-1, 23, 26, 400],
            "j1": [1e-200, 24.9, -25.1, 400],
        }
        calls = [f"{name}({x})" for name, x in points.items()]
        for device in "cpu", "opencl":
            for (name, x), ours in zip(points.items(), self.values(calls, device=device), strict=True):
                np.testing.assert_allclose(ours, ORIGINALS[name](x), rtol=5e-13, err_msg=name)
        # B(a, 1) = 1 / a, and B(a, 2) = 1 / (a (a + 1)).
        large = np.array([0.001, 11, 1e5, 1e15, 1e300])
        calls = ["betaln(a, 1)", "betaln(2, a)", "vmap(grad(betaln), (0, None))(a, 1)", "sinc(1e15 + 0.5)"]
        exact = -np.log(large), -np.log(large) - np.log1p(large), -1 / large, 1 / (np.pi * (1e15 + 0.5))
        for ours, theirs in zip(self.values(calls, a=large), exact, strict=True):
            np.testing.assert_allclose(ours, theirs, rtol=1e-13)

    def check_series(self, cases, order, more=""):
        """Each has a function, a point, and a radius within which it is analytic."""
        calls = [f"taylor(lambda x: {name}(x + {at}{more}), 0, {order})" for name, at, _ in cases]
        for (name, at, reach), call, ours in zip(cases, calls, self.values(calls), strict=True):
            theirs = by_cauchy(COMPLEX[name], at, reach, order)
            scaled = ours * float(reach) ** np.arange(order + 1)
            np.testing.assert_allclose(scaled, theirs, rtol=0, atol=1e-11 * abs(theirs).max(), err_msg=call)

    def test_series(self):
        cases = [
            *(("erfc", x, 1) for x in (-1, 0, 5)),
            *(("erfcx", x, r) for x, r in ((-2, 1), (0.9, 2), (1.1, 2), (1000, 500))),
            *(("log_ndtr", x, r) for x, r in ((-30, 15), (0, 1.5), (4, 1))),
            *(("gamma", x, r) for x, r in ((-2.5, 0.3), (1, 0.6), (30, 3))),
            *(("digamma", x, r) for x, r in ((-7.25, 0.15), (1.46, 0.9), (1e6, 5e5))),
            *((f, x, 4) for f in ("sinc", "i0", "i1", "j0", "j1") for x in (0, 0.01, -3, 24, -26)),
            ("gammaln", 2, 1.2),
            ("ndtr", -3, 1),
            ("expit", -30, 2),
        ]
        self.check_series(cases, 12)
        self.check_series(cases, 3, " + (0.1 + 1e30) - 1e30 - 0.1")  # which only the host can settle
        expected = {
            "taylor(lambda x: erfinv(erf(x[0] + x[1]^2)), [1.5, 0], 2)": [1.5, 1, 0, 0, 0, 1],
            "taylor(lambda x: x * gamma(x), 0, 1)": [1, -np.euler_gamma],
            "taylor(lambda x: betaln(x, 1), 1e12, 2) * [1, 1e12, 1e24]": [-math.log(1e12), -1, 0.5],
            "taylor(lambda x: logsumexp([x, 0]), -50, 2) * exp(50)": [1, 1, 0.5],
        }
        self.check(expected, tolerance=1e-10)
        self.check_refusals(
            {"taylor(gamma, -2, 3)": "pole of the gamma", "taylor(erfinv, 1, 3)": "between -1 and 1"}
        )

    def test_complex_series(self):
        names = [
            "exp",
            "expm1",
            "log",
            "log1p",
            "log2",
            "log10",
            "sqrt",
            "sin",
            "cos",
            "tan",
            "sinh",
            "cosh",
            "tanh",
            "arcsin",
            "arccos",
            "arctan",
            "arcsinh",
            "arccosh",
            "arctanh",
        ]
        points = 0.6 + 0.5j, -1.5 - 0.7j, -0.4 + 2j
        self.check_series([(name, z, 0.25) for name in names for z in points], 5)
        powers = "taylor(lambda x: (x + 1j)^(0.5 + 2j) + 2^(1j * x), 0.5, 4)"
        self.check(
            {
                powers: by_cauchy(lambda z: (z + 1j) ** (0.5 + 2j) + 2 ** (1j * z), 0.5, 0.5, 4)
                * 2 ** np.arange(5)
            }
        )

    def test_characteristic_functions(self):
        v = np.array([[1.0, 1], [2, 5], [3, 2]])
        way = np.array([0.25 + 1j, -0.5j])
        expected = {"mgf([1j, 2 - 30j], v)": mgf(np.array([1j, 2 - 30j]), v)}
        for at in 0, 1e-3, 7:
            exact = by_cauchy(lambda z: np.array([mgf(x * way, v) for x in z]), at, 1, 6)
            expected[f"taylor(lambda t: mgf(t * way, v), {at}, 6)"] = exact
            expected[f"taylor(lambda t: mgf((t + (0.1 + 1e30) - 1e30 - 0.1) * way, v), {at}, 6)"] = exact
            expected[f"grad(lambda t: real(mgf(t * way, v)))({at})"] = exact[1].real
        # The cumulants of a segment far from the origin.
        expected["taylor(lambda t: log(mgf(1j * t, [[1024], [1025]])), 0, 4)[2:]"] = [-1 / 24, 0, -1 / 2880]
        self.check(expected, device="cpu", tolerance=1e-10, v=v, way=way)
