"""odeint and root, against closed forms and SciPy."""

import math

import numpy as np
import scipy.integrate
import scipy.linalg
import scipy.special
from scripts import ScriptTest

LOGISTIC = """
def followed(y0, rate, t): return odeint(lambda y, s: rate * y * (1 - y), y0, [0, t])[-1]
def exact(y0, rate, t): return y0 / (y0 + (1 - y0) * exp(-rate * t))
def both(way): return stack([way(followed), way(exact)])
"""

KEPLER = "def pull(s, t): return concatenate([s[2:], -s[:2] * sum(s[:2]**2)**-1.5])\n"


class Flows(ScriptTest):
    def check_pairs(self, expressions, after, tolerance=1e-9, device="cpu"):
        """Each gives two arrays, which must agree."""
        for expression, (ours, exact) in zip(
            expressions, self.values(expressions, after, device), strict=True
        ):
            with self.subTest(expression):
                np.testing.assert_allclose(ours, exact, rtol=0, atol=tolerance * np.abs(exact).max())

    def test_numbers(self):
        t = np.array([0, 0.5, 0.5, 3, -1, 20])
        a = np.array([[-0.5, 2], [-1, 0.1]])
        expected = {
            "odeint(lambda y, t: [y[1], -y[0]], [0, 1], t)": np.stack([np.sin(t), np.cos(t)], 1),
            "odeint(lambda y, t: cos(t) * y, 1, t)": np.exp(np.sin(t)),
            "odeint(lambda y, t: 1j * y, [1], t)": np.exp(1j * t)[:, None],
            "odeint(lambda y, t, m: m @ y, eye(2), t, args=(a,))": [scipy.linalg.expm(a * s) for s in t],
            "odeint(lambda y, t: y, [2.0], [7])": [[2]],
            # Jumps of the slope, one of them just before the end.
            "odeint(lambda y, t: 1000 if t < 0.99 else -1, 0, [0, 1])[1]": 990 - 0.01,
            "odeint(lambda y, t: floor(t), 0, [0, 1, 3, 1000])[1:3]": [0, 3],
            "odeint(lambda y, t: clip(t, 1, inf), 0, [0, 3])[1]": 5,
            "odeint(lambda y, t: interp(t, [0, 1, 2], [0, 2, 0]), 0, [0, 2])[1]": 2,
        }
        self.check(expected, device="cpu", tolerance=1e-10, t=t, a=a)

    def test_a_large_system_and_one_without_series(self):
        """The lowest mode of a heated rod, and a flow whose function sorts eigenvalues."""
        x = np.sin(np.linspace(0, np.pi, 5002)[1:-1])
        rate = 2 * math.cos(np.pi / 5001) - 2
        expected = {
            "odeint(lambda y, t: diff(pad(y, 1), 2), x, [0, 1, 3])": np.outer(
                np.exp(rate * np.array([0, 1, 3])), x
            ),
            "vmap(lambda k: odeint(lambda y, t: -k * eigvalsh(diag(y)), [1, 2], [0, 1])[1])"
            "([1, 3])": np.outer(np.exp([-1, -3]), [1, 2]),
            "grad(lambda k: odeint(lambda y, t: k * diff(pad(y, 1), 2), x, [0, 3])[1, 2500])(1)": 3
            * rate
            * math.exp(3 * rate)
            * x[2500],
        }
        self.check(expected, device="cpu", tolerance=1e-8, x=x)

    def test_it_agrees_with_scipy(self):
        def lorenz(_, y):
            return [10 * (y[1] - y[0]), y[0] * (28 - y[2]) - y[1], y[0] * y[1] - 8 / 3 * y[2]]

        t = np.linspace(0, 4, 500)
        theirs = scipy.integrate.solve_ivp(lorenz, (0, 4), [1, 1, 1], "DOP853", t, rtol=1e-13, atol=1e-13).y.T
        ours = (
            "odeint(lambda y, t: [10 * (y[1] - y[0]), y[0] * (28 - y[2]) - y[1], y[0] * y[1] - 8 / 3 * y[2]]"
        )
        self.check({ours + ", ones(3), t)": theirs}, device="cpu", tolerance=1e-10, t=t)
        self.check(
            {ours + ", ones(3), t[::499], rtol=1e-6)[1]": theirs[-1]}, device="cpu", tolerance=1e-5, t=t
        )

    def test_under_every_transform(self):
        ways = [
            "taylor(lambda p: f(p[0], p[1], p[2]), [0.25, 1, 2], 5)",
            "taylor(lambda t: f(0.25, 1, t), 0, 8, derivatives=True)",
            "taylor(lambda p: log(f(f(sin(p), 2, 1), p * p, 0.5)) * p, 0.5, 6)",
            "taylor(lambda p: p * f(0.25, 1, 2), 3, 2)",
            "taylor(lambda p: sum(vmap(lambda r: f(p, r, 1))([1, 2])), 0.5, 4)",
            "taylor(grad(lambda r: f(0.25, r, 2)), 1, 4)",
            "vmap(lambda p: taylor(lambda q: f(q, p[1], p[2]), p[0], 4))(rand([37, 3], seed=1) * [1, 9, 2])",
            "vmap(vmap(lambda p: f(p[0], p[1], p[2])))(rand([3, 5, 3], seed=2))",
            "vmap(grad(lambda p: f(p[0], p[1], p[2])))(rand([5, 3], seed=2))",
            "grad(lambda r: sum(vmap(lambda y: f(y, r, 1))([0.1, 0.2])))(2)",
            "hessian(lambda p: f(p[0], p[1], p[2]))([0.25, 1, 2])",
            "grad(lambda r: taylor(lambda y: f(y, r, 2), 0.25, 3)[3])(1)",
            "root(lambda r: f(0.25, r, 2) - 0.5, 1)",
            "taylor(lambda y: root(lambda r: f(y, r, 2) - 0.5, 1), 0.25, 3)",
            "taylor(lambda y: turns(f, y), 0.25, 3)",
        ]
        turns = "def turns(f, y):\n    for i in range(10): y = f(y, 1, 0.1)\n    return y"
        self.check_pairs([f"both(lambda f: {way})" for way in ways], LOGISTIC + turns)
        start = "lambda a: odeint(lambda y, t: t * y, 1, [a, 1, 2])"
        self.check({f"jacobian({start})(0.5)": -0.5 * np.exp([-np.inf, 0.375, 1.875])}, tolerance=1e-10)

    def test_the_tolerance_holds_for_every_degree(self):
        """The value rests at 0, so it alone would allow any step. The series is that of tanh's flow."""
        series = "taylor(lambda x: odeint(lambda y, t: 3 * sin(y), x, [0, 1])[1], 0, 9)"
        ours, exact = self.values(
            [series, "taylor(lambda x: 2 * atan(tan(x / 2) * exp(3)), 0, 9)"], device="cpu"
        )
        np.testing.assert_allclose(ours[1::2], exact[1::2], rtol=1e-10)

    def test_a_member_takes_its_own_steps(self):
        """So its bits do not depend on its neighbours."""
        flow = "lambda k: odeint(lambda y, t: [y[1], -k * y[0]], [0, 1], [0, 5])[1]"
        ours, others = self.values(
            [f"vmap({flow})([1.1, {rest}])[0]" for rest in ("1.2", "900")], device="cpu"
        )
        np.testing.assert_array_equal(ours, others)

    def test_a_hamiltonian_map_is_symplectic(self):
        """J' S J = S for the Jacobian as a series, at seeded starts."""
        script = (
            KEPLER
            + """
S = eye(4, k=2) - eye(4, k=-2)
def defect(start):
    c = taylor(lambda s: odeint(pull, s, [0, 3])[-1], start, 4)
    def form(dx):
        J = jacobian(lambda x: taylor_eval(c, x))(dx)
        return J.T @ S @ J
    series = taylor(form, zeros(4), 3)
    return max(abs(series - S[..., None] * eye(1, 35)[0])) / max(abs(c))^2
"""
        )
        defects = self.values(["vmap(defect)([1, 0, 0, 1] + 0.1 * randn([6, 4], seed=1))"], script, "cpu")[0]
        self.assertLess(defects.max(), 1e-11)

    def test_a_branch_that_moves_with_the_variable(self):
        """Its crossing is harmless while the degrees below the highest are continuous."""
        kink = "lambda x: odeint(lambda y, t: -1 - abs(y), x, [0, 2])[1]"
        smooth = "lambda x: odeint(lambda y, t: -sigmoid(y) - sigmoid(-y), x, [0, 2])[1]"
        expected = {
            f"taylor({kink}, 1, 1)": [1 - math.e**2 / 2, math.e**2 / 4],
            f"grad({kink})(1)": math.e**2 / 4,
            "taylor(lambda x: odeint(lambda y, t: where(y > 0, sqrt(y), y), x, [0, 1])[1], -1, 2)": [
                -math.e,
                math.e,
                0,
            ],
            f"taylor({smooth}, 1, 3)": [-1, 1, 0, 0],
        }
        self.check(expected, device="cpu", tolerance=1e-8)
        jump = "lambda x: odeint(lambda y, t: -1 if y > 0 else -2, x, [0, 2])[1]"
        crossing = "another branch at t = "
        self.check_refusals(
            {
                f"taylor({kink}, 1, 2)": crossing + "0.693",
                f"taylor({jump}, 1, 1)": crossing + "1",
                f"grad({jump})(1)": crossing + "1",
            }
        )

    def test_failures_say_where(self):
        self.check_refusals(
            {
                "odeint(lambda y, t: y * y, 0.5, [0, 3])": "blows up .* at t = 2",
                "odeint(lambda y, t: 1 / (t - 0.7), 0, [0, 1])": "at t = 0.7",
                "odeint(lambda y, t: y * eigvalsh([[y]])[0], 0.5, [0, 3], rtol=1e-5)": "at t = (2|1.999)",
                "taylor(lambda x: odeint(lambda y, t: y * y, x, [0, 3]), 0.5, 1)": (
                    "blows up .* at t = (2|1.999)"
                ),
                "odeint(lambda y, t: sqrt(1 - t), 0, [0, 2])": "not finite at t = 1",
                "odeint(lambda y, t: -1e9 * y + 1, 1, [0, 1], mxstep=50)": "runs out of its 50 steps at t = ",
                "odeint(lambda y, t: [1, 2], [0], [0, 1])": "gives shape \\(2,\\)",
                "odeint(lambda y, t: y, 1, 5)": "vector of times",
                "odeint(lambda y, t: y, 1, [0, 1], rtol=-1)": "no tolerances",
                "root(lambda x: x * x + 1, 3)": "no root was found, and the search ended at",
                "root(lambda x: exp(x), 0)": "no root was found",
                "root(lambda x: sqrt(x) + 1, 0)": "no root was found",
                "root(lambda x: x * x + 1, ones(9))": "no root was found",
                "taylor(lambda p: root(lambda x: x * x + p, 3), 1, 2)": "no root was found",
                "taylor(lambda p: root(lambda x: 1 - cos(x) - p, 1), 0, 2)": "multiple|not analytic",
            }
        )

    def test_in_a_batch_only_that_member_fails(self):
        flow = "odeint(lambda y, t: y * y, x, [0, 1])[1]"
        root = "root(lambda y: y * y - 1 / x + 0.5, 1)"
        cases = {
            flow: [1, np.nan, 1 / 3],
            f"taylor(lambda x: 2 * {flow}, x, 1)[1]": [8, np.nan, 32 / 9],
            f"grad(lambda x: {flow})(x)": [4, np.nan, 16 / 9],
            root: np.sqrt([1.5, np.nan, 3.5]),
            f"taylor(lambda x: {root}, x, 1)[0]": np.sqrt([1.5, np.nan, 3.5]),
            "root(lambda y: y * y - 1 / x + 0.5, ones(9))[0]": np.sqrt([1.5, np.nan, 3.5]),
        }
        for call, expected in cases.items():
            batch = f"vmap(lambda x: {call})([0.5, 4, 0.25])"
            self.check({batch: expected}, device="cpu", tolerance=1e-10)
            self.assertRegex(self.start(batch, {}, "cpu").stderr, "1 of 3 members failed.* member 1, where")

    def test_roots(self):
        a = np.random.default_rng(1).random((20, 20)) + 20 * np.eye(20)
        w = scipy.special.lambertw(2).real
        expected = {
            "root(lambda x: x * exp(x) - 2, 0)": w,
            "root(atan, 10)": 0,  # where plain Newton runs away
            "root(log, 10)": 1,  # and where it leaves the domain
            "abs(tan(root(tan, pi / 2))) < 1e-15": True,
            "abs(root(lambda x: cos(x + pi / 2), 0)) < 1e-15": True,
            "abs(root(lambda x: x * x, 1)) < 1e-15": True,
            "root(lambda x: x * x - 1e-60, 1)": 1e-30,
            "root(lambda z: z * z + 4, 1 + 1j)": 2j,
            "root(lambda p: [1e-9 * (p[0]^2 + p[1]^2 - 2), 1e9 * (p[0] - p[1])], [3, 0.5])": [1, 1],
            "root(lambda x: a @ exp(x) - 1, zeros(20))": np.log(np.linalg.solve(a, np.ones(20))),
            "root(lambda x: eigvalsh([[x, 1], [1, x]])[1] - 3, 0)": 2,
            "grad(lambda p: root(lambda x: x * exp(x) - p, 0))(2)": w / (2 * (1 + w)),
            "jacobian(lambda b: root(lambda x: a @ x - b, zeros(20)))(ones(20))": np.linalg.inv(a),
            "odeint(lambda y, t: root(lambda x: x^3 - t, 1), 0, [1, 8])[1]": 11.25,
        }
        self.check(expected, device="cpu", tolerance=1e-11, a=a)

    def test_series_of_roots(self):
        lambert = [0] + [(-k) ** (k - 1) / math.factorial(k) for k in range(1, 16)]
        w = "root(lambda x: x * exp(x) - p, 0.5)"
        found = self.values(
            [f"taylor(lambda p: {w}, 0, 15)", f"taylor(lambda p: ({w} - p) / p^2, 0, 6)"], device="cpu"
        )
        np.testing.assert_allclose(found[0], lambert, rtol=1e-8, atol=1e-300)
        np.testing.assert_allclose(found[1], lambert[2:9], rtol=1e-8)
        script = """
def polar(p): return root(lambda q: q[0] * array([cos(q[1]), sin(q[1])]) - p, [1, 1])
def exact(p): return [hypot(p[0], p[1]), atan2(p[1], p[0])]
def implicit(y):
    for i in range(50): y = root(lambda z: z - y + z / 50, y)
    return y
points = 1 + rand([9, 2], seed=1)
"""
        pairs = [
            "[vmap(lambda p: taylor(f, p, 5))(points) for f in (polar, exact)]",
            "[vmap(hessian(f))(points) for f in (polar, exact)]",
            "[taylor(implicit, 2, 2), array([2, 1, 0]) / 1.02^50]",
            "[taylor(f, 2, 4) for f in (lambda p: root(lambda z: z * z + p, 1j), lambda p: 1j * sqrt(p))]",
        ]
        self.check_pairs(pairs, script)
