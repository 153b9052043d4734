"""Functions that were written for NumPy, under each transform."""

import collections
import functools
import math
import pickle
import unittest

import numpy as np
import scipy.special
import tessera as ts
from support import Case, coefficients, first_integrals, inverse_factorials, triangles

WEIGHTS = np.array([[2.0, 0.5, 0], [0.5, 3, 1], [0, 1, 4]])


def rosenbrock(x):
    return np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2)


def listed(x):
    a, b, c = x
    return np.array([b * c, -np.sin(a), a + 1])


def converted(x):
    x = np.asarray(x)
    return np.exp(-x @ x) + np.sqrt(x).sum()


def filled(x):
    out = np.zeros_like(x)
    for k in range(1, len(x)):
        out[k] = out[k - 1] + x[k] ** 2
    out[:2] *= x[0]
    return out


def accumulated(x):
    total = np.zeros(3)
    for row in WEIGHTS:
        total += row * np.cos(x)
    return total


def through_views(x):
    m = np.outer(x, x + 1)
    for row in m:
        row /= row.sum()
    column = m.T[1]
    m[0][1] = 7
    m.reshape(-1)[::4] += x
    return np.concatenate([column, m.ravel()])


def algebra(x):
    m = WEIGHTS + np.diag(x)
    return np.linalg.solve(m, x) * np.linalg.det(m) + np.linalg.norm(x) + np.trace(m.dot(m.T))


def special(x):
    return scipy.special.erf(x) + scipy.special.gammaln(x + 2) + scipy.special.expit(x) + np.hypot(x, 2)


def numpy_only(x):
    parts = np.split(np.append(x, 1.5), 2)
    table = np.column_stack([x, np.polyval([1, -2, 3], x)])
    return np.trapezoid(table, x, axis=0) + np.kron(*parts)[1:3] + np.average(table, 0, x) + np.inner(x, x)


def more_of_numpy(x):
    m = np.block([[np.fliplr(np.vander(x)), x[:, None]], [np.gradient(x**2, 0.5), 1.0]])
    a = np.select([x > 1, x > 0.5], [x**2, -x], 3) + np.fmod(-x, 0.45) + scipy.special.beta(x / 9 - 0.6, 2.5)
    return np.linalg.multi_dot([m, m, m[0]])[1:] + a + np.nansum(np.delete(x, 1)) + m.T.flat[1]


def masked(x):
    y = x - 0.9
    y[y > 0] = np.log(y[y > 0]) * x[y > 0]
    y[x < 0.6] *= x[0]
    return y + np.sum(x[x > 0.6] ** 2) + x[x > 0.2].mean()


def reductions(x):
    m = np.multiply.outer(x, x[::-1])
    return np.add.reduce(m) + m.mean(0) + np.std(m, 1, None, None, 1) + np.einsum("ij,j", m, x) + x.cumsum()


def chosen(x):
    return np.where(x > 0.6, x**2, np.clip(np.maximum(x, 0.1), None, 0.9)) * np.abs(np.exp(1j * x) + 2)


FUNCTIONS = [
    rosenbrock,
    listed,
    converted,
    filled,
    accumulated,
    through_views,
    algebra,
    special,
    numpy_only,
    more_of_numpy,
    masked,
    reductions,
    chosen,
]


def differences(f, x, h=1e-3):
    """The Jacobian by NumPy alone, with an error of the order of h^4."""
    columns = [
        (8 * (f(x + d) - f(x - d)) - f(x + 2 * d) + f(x - 2 * d)) / (12 * h) for d in h * np.eye(len(x))
    ]
    return np.stack(columns, -1)


class NumpyFunctionsTest(Case):
    def test_they_work_unchanged(self):
        x = np.array([0.3, 0.7, 1.1])
        batch = x + np.random.default_rng(2).random((5, 3))
        for f in FUNCTIONS:
            with self.subTest(f.__name__):
                compiled = ts.jit(f)
                for row in batch:
                    self.close(compiled(row), f(row))
                self.close(f(ts.asarray(x)), f(x))
                self.close(ts.vmap(f)(batch), [f(row) for row in batch])
                self.close(ts.jacobian(f)(x), differences(f, x), 1e-8)
                self.close(
                    ts.taylor(f, x, 2)[..., :4],
                    np.concatenate([f(x)[..., None], differences(f, x)], -1),
                    1e-8,
                )

    def test_series(self):
        self.close(ts.taylor(lambda x: np.exp(np.sin(x)), 0.0, 5), [1, 1, 1 / 2, 0, -1 / 8, -1 / 15])
        self.close(ts.taylor(np.exp, 0, 6), inverse_factorials(6))
        self.close(ts.taylor(lambda x: x if x > 0 else -x * x, -1.0, 2), [-1, 2, -1])

    def test_flows_and_roots_take_them(self):
        def slope(y, t, rate):
            return np.array([y[1], -(rate["w"] ** 2) * y[0]])

        self.close(
            ts.odeint(slope, [1.0, 0.0], [0, 1], args=({"w": 2.0},))[-1], [np.cos(2), -2 * np.sin(2)], 1e-10
        )
        self.close(ts.grad(lambda a: ts.root(lambda x: x * x - a, 1.0))(4.0), 0.25)

    def test_a_branch_on_a_batch_names_where(self):
        for transform in (ts.vmap, ts.jit):
            with self.assertRaisesRegex(ts.TracingError, r"where\("):
                transform(lambda x: x if x.sum() > 0 else -x)(np.ones((2, 2)))

    def test_a_mask_that_is_not_known_has_no_length(self):
        def unlike_masks(x):
            x[x > 0] = x[x < 0]
            return x

        for f in (
            unlike_masks,
            lambda x: x[x > 0],
            lambda x: x[x > 0] + x,
            lambda x: np.sort(x[x > 0]),
            lambda x: len(x[x > 0]),
        ):
            with self.assertRaisesRegex(ts.TracingError, r"where\("):
                ts.jit(f)(np.array([1.0, -1]))

    def test_what_would_lose_the_trace_is_refused(self):
        def into_numpy(x):
            out = np.zeros(2)
            out[0] = x[0]
            return out

        def into_an_alias(x):
            total = np.zeros(2)
            alias = total
            total += x
            return alias

        def by_out(x):
            total = np.zeros(2)
            np.add(total, x, out=total)
            return total

        for f in (
            into_numpy,
            into_an_alias,
            by_out,
            lambda x: math.sin(x[0]),
            lambda x: np.unwrap(x),
            lambda x: np.asarray(x, dtype=float),
            lambda x: (np.array([x[0], x[1]]) * 1j).real,
            lambda x: np.linalg.det(np.array([x, x])),
        ):
            with self.subTest(f), self.assertRaises((TypeError, ValueError)) as caught:
                ts.jacobian(f)(np.ones(2))
            self.assertIn(
                "traced", str(caught.exception) + "".join(getattr(caught.exception, "__notes__", []))
            )

    def test_an_array_that_escapes_its_trace_is_refused(self):
        kept = []
        ts.vmap(lambda x: kept.append(x + 1) or x)(np.ones(3))
        for use in (np.asarray, np.sin, float, lambda x: x.evaluate()):
            with self.assertRaisesRegex(ts.InputError, "no value outside"):
                use(kept[0])

    def test_the_functions_own_exception_comes_through(self):
        with self.assertRaises(KeyError):
            ts.jit(ts.grad(lambda x: {}["absent"]))(1.0)
        self.close(ts.grad(np.sin)(0.0), 1)


class StructuresTest(Case):
    def test_dicts_tuples_and_other_objects(self):
        Pair = collections.namedtuple("Pair", "first second")
        slopes = ts.grad(lambda p: p["a"] * np.sum(p["rest"][0].first ** 2) + p["rest"][0].second)(
            {"a": 2.0, "rest": [Pair(np.array([1.0, 3]), 5.0)]}
        )
        self.close(slopes["a"], 10)
        self.close(slopes["rest"][0].first, [4, 12])
        self.close(slopes["rest"][0].second, 1)

        found = ts.jit(
            ts.vmap(lambda x, how: {"y": how.imag * x["p"], "z": (x["q"], x["q"] + 1)}, (0, None))
        )({"p": np.arange(3.0), "q": np.array([0, 1, 255], np.uint8)}, 2j)
        self.close(found["y"], [0, 2, 4])
        self.same(found["z"][1], np.array([1, 2, 0], np.uint8))

    def test_a_method_sees_its_object_change(self):
        class Scaler:
            factor = 2

            @ts.jit
            def scaled(self, x):
                return self.factor * x

        scaler = Scaler()
        self.close(scaler.scaled(np.ones(2)), [2, 2])
        scaler.factor = 3
        self.close(scaler.scaled(np.ones(2)), [3, 3])


class JitTest(Case):
    def test_it_traces_once_for_each_shape_type_and_integer(self):
        traced = []

        @ts.jit
        def f(x, scale, power=2, act=np.negative):
            traced.append((x.shape, x.dtype.name, power))
            return act(scale * x**power), None

        for k in range(7):
            self.close(f(np.full(3, k + 0.5), k / 3)[0], np.full(3, -k / 3 * (k + 0.5) ** 2))
            self.same(
                f(np.full(2, k, np.float32), 2.0, power=3, act=np.positive)[0],
                np.full(2, 2 * k**3, np.float32),
            )
        self.assertEqual(traced, [((3,), "float64", 2), ((2,), "float32", 3)])

    def test_earlier_results_stay(self):
        f = ts.jit(lambda x: (np.sort(x) * 2, x))
        results = [f(np.array([k, -k], float)) for k in range(8)]
        for k, (doubled, given) in enumerate(results):
            self.close(doubled, [-2 * k, 2 * k])
            self.close(given, [k, -k])

    def test_a_batch_of_series(self):
        batch = ts.jit(ts.vmap(coefficients))
        for seed in range(6):
            v = triangles(300, seed)
            self.close(batch(v)[:, :3], first_integrals(v))
        self.assertEqual(batch(triangles(0)).shape, (0, 36))

    def test_a_series_follows_its_point_and_parameters(self):
        f = ts.jit(lambda x, a: ts.taylor(lambda t: np.exp(a * t), x, 4))
        shared = ts.jit(lambda x, w: ts.vmap(lambda y: ts.taylor(lambda t: np.exp(t * np.sum(w)), y, 4))(x))
        for x, a in [(0.0, 1.0), (0.5, 2.0), (0.0, -0.3), (1.0, 0.0), (0.25, 0.7), (0.25, 0.7)]:
            expected = np.exp(a * x) * a ** np.arange(5) * inverse_factorials(4)
            self.close(f(x, a), expected)
            for length in (2, 40):
                self.close(shared(np.array([x, x]), np.full(length, a / length)), [expected] * 2)

    def test_digits_are_checked_and_failures_named(self):
        f = ts.jit(ts.vmap(lambda x: ts.taylor(lambda t: np.sqrt(1 + t * t) - t + 0 * np.log(t), x, 1)))
        with self.assertWarnsRegex(ts.ResultWarning, "member 1"):
            rows = np.asarray(f(np.array([1e7, -1.0])))
        np.testing.assert_allclose(rows[0], [0.5e-7, -0.5e-14], rtol=1e-8)
        self.assertTrue(np.isnan(rows[1]).all())
        with self.assertRaisesRegex(ts.InputError, "not analytic"):
            f(np.array([-2.0, -1.0]))

    def test_it_nests(self):
        inner = ts.jit(np.sin)
        self.close(ts.vmap(ts.grad(inner))(np.arange(3.0)), np.cos(np.arange(3.0)))
        self.close(
            ts.iterate(20, np.ones(3), lambda k, x: ts.jit(lambda y: y + x)(np.ones(3))), np.full(3, 21)
        )

    def test_prepared_functions_pickle(self):
        scale = np.array([2.0, 3.0])
        for f in (
            ts.jit(ts.vmap(ts.grad(lambda x: np.sum(scale * x**2)))),
            ts.jit(functools.partial(np.multiply, 2 * scale)),
        ):
            self.close(pickle.loads(pickle.dumps(f))(np.ones((1, 2))), [[4, 6]])
        self.same(pickle.loads(pickle.dumps(ts.arange(3, dtype=ts.uint8))), np.arange(3, dtype=np.uint8))


class IterateTest(Case):
    def test_the_body_is_not_called_for_each_step(self):
        calls = []

        def step(k, state):
            calls.append(k)
            return {"x": (state["x"] + a / state["x"]) / 2, "total": state["total"] + k}

        a = np.linspace(1, 9, 500)
        last = ts.iterate(1000, {"x": np.ones(500), "total": np.zeros(500)}, step)
        self.close(last["x"], np.sqrt(a))
        self.close(last["total"], np.full(500, 999 * 500))
        self.assertLess(len(calls), 5)

    def test_under_transforms(self):
        def power(x):
            return ts.iterate(30, x * 0 + 1, lambda k, y: y * x)

        self.close(ts.jit(ts.vmap(ts.grad(power)))(np.array([1.0, 1.1])), 30 * np.array([1, 1.1]) ** 29)
        self.close(ts.taylor(power, 1.0, 2), [1, 30, 435])

    def test_the_index_picks_elements(self):
        def step(k, x):
            x[k + 1] = 2 * x[k]
            return x

        self.close(ts.jit(lambda x: ts.iterate(39, x, step))(np.ones(40)), 2.0 ** np.arange(40))


class NotebookTest(Case):
    def test_a_series_shows_as_a_polynomial(self):
        self.assertEqual(ts.taylor(np.sin, 0.0, 3)._repr_latex_(), r"$h - 0.166667\,h^{3} + O(h^{4})$")
        shown = ts.taylor(
            lambda u: 2 - u[0] * u[1] ** 2 * 1e-7, np.zeros(2), 3, derivatives=True
        )._repr_latex_()
        self.assertEqual(shown, r"$2 - 1 \times 10^{-7}\,h_{0} h_{1}^{2} + O(h^{4})$")
        self.assertEqual(ts.jit(ts.vmap(coefficients))(triangles(3))._repr_latex_().count(r"\cdots"), 3)
        self.assertNotIsInstance(ts.taylor(np.sin, 0.0, 3) * 2, ts.Series)


if __name__ == "__main__":
    unittest.main()
