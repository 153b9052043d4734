"""The array API standard, with array-api-strict as the judge of names, arguments, types and values."""

import inspect
import itertools
import operator
import unittest
import warnings

import array_api_strict as strict
import numpy as np
import tessera as ts
from support import Case

strict.set_array_api_strict_flags(api_version="2024.12")
LATER = {"broadcast_shapes", "isin", "Device", "ArrayAPIStrictFlags", "eig", "eigvals"}
TYPES = list(strict.__array_namespace_info__().dtypes())
SOME_TYPES = ["bool", "int8", "uint16", "int32", "uint64", "float32", "complex128"]


def functions_of(module):
    names = [name for name in module.__all__ if name not in LATER and "array_api_strict" not in name]
    return {name: getattr(module, name) for name in names}


def sample(name, shape, seed=0):
    """Integers span their type, and some elements repeat."""
    rng, dtype = np.random.default_rng(seed), np.dtype(name)
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        pool = np.array([0, 1, 2, 3, limits.max, limits.max - 1, limits.min, limits.max // 2 + 1], dtype)
        return rng.choice(np.concatenate([pool, rng.integers(limits.min, limits.max, 4, dtype)]), shape)
    reals = rng.choice(rng.normal(size=30), (2, *shape))
    return np.asarray(
        reals[0] > 0 if dtype.kind == "b" else reals[0] + 1j * reals[1] if dtype.kind == "c" else reals[0]
    ).astype(dtype)


def special_reals(name):
    limits = np.finfo(name)
    sizes = [
        0,
        limits.smallest_subnormal,
        limits.tiny,
        2 * limits.tiny,
        3 * limits.tiny,
        1e-20,
        0.5,
        1,
        2,
        2.5,
        limits.max,
        np.inf,
    ]
    return np.array([*sizes, *np.negative(sizes), np.nan], name)


def flattened(result):
    return [x for item in result for x in flattened(item)] if isinstance(result, tuple | list) else [result]


class StandardCase(Case):
    def agree(self, expression, *arrays, signed_zeros=False):
        """Calls expression(xp, *arrays) for both. Returns False if the standard leaves that case open."""
        try:
            with warnings.catch_warnings(action="ignore"):
                expected = expression(strict, *(strict.asarray(x, copy=True) for x in arrays))
        except TypeError:
            return False
        found = expression(ts, *map(ts.asarray, arrays))
        self.assertEqual(getattr(found, "_fields", None), getattr(expected, "_fields", None))
        self.assertEqual(
            (isinstance(found, tuple), isinstance(found, list)),
            (isinstance(expected, tuple), isinstance(expected, list)),
        )
        for own, theirs in zip(flattened(found), flattened(expected), strict=True):
            self.assertIsInstance(own, ts.Array)
            own, theirs = np.from_dlpack(own), np.from_dlpack(theirs)
            if theirs.dtype.kind not in "fc":
                self.same(own, theirs)
                continue
            slack = 200 * np.finfo(theirs.dtype).eps
            last_place = np.finfo(theirs.dtype).smallest_subnormal
            np.testing.assert_allclose(
                own, theirs, rtol=slack, atol=last_place if signed_zeros else slack, strict=True
            )
            if signed_zeros:
                self.same(np.signbit(own)[theirs == 0], np.signbit(theirs)[theirs == 0])
        return True

    def check(self, texts, types, *shapes):
        for text in texts:
            expression = eval(f"lambda xp, {', '.join('xyz'[: len(shapes)])}: {text}")
            defined = []
            for name in types:
                with self.subTest(text, dtype=name):
                    defined.append(True)
                    defined[-1] = self.agree(
                        expression, *(sample(name, shape, k) for k, shape in enumerate(shapes))
                    )
            self.assertTrue(any(defined), text)


class NamesTest(StandardCase):
    def test_each_name_and_keyword_is_there(self):
        for theirs, own in [(strict, ts), (strict.linalg, ts.linalg), (strict.fft, ts.fft)]:
            for name, original in functions_of(theirs).items():
                with self.subTest(name):
                    function = getattr(own, name)
                    if inspect.isfunction(original):
                        parameters = inspect.signature(original).parameters.values()
                        positional = [0 for p in parameters if p.kind is p.POSITIONAL_ONLY]
                        named = {
                            p.name: 0
                            for p in parameters
                            if p.kind in (p.KEYWORD_ONLY, p.POSITIONAL_OR_KEYWORD)
                        }
                        inspect.signature(function).bind(*positional, **named)
                        self.assertTrue(function.__doc__)

    def test_the_array_has_each_member(self):
        members = [
            name
            for name in vars(type(strict.asarray(0)))
            if name.startswith("__") or not name.startswith("_")
        ]
        self.assertEqual(
            [
                name
                for name in members
                if not hasattr(ts.Array, name)
                and name not in ("__dict__", "__buffer__", "__release_buffer__", "__array_priority__")
            ],
            [],
        )
        self.assertIs(ts.ones(2).__array_namespace__(api_version="2024.12"), ts)
        self.assertRaises(ValueError, ts.ones(2).__array_namespace__, api_version="2099.12")

    def test_types_and_inspection(self):
        info = ts.__array_namespace_info__()
        self.assertCountEqual(info.dtypes(), TYPES)
        self.assertEqual(list(info.dtypes(kind="complex floating")), ["complex64", "complex128"])
        self.assertIn(info.default_device(), info.devices())
        self.assertEqual(ts.result_type(ts.ones(1, ts.uint8), ts.int8, 3), ts.int16)
        self.assertEqual((ts.iinfo(ts.uint16).max, ts.finfo(ts.ones(1, ts.complex64)).bits), (65535, 32))
        self.assertEqual(
            (ts.can_cast(ts.uint8, ts.int16), ts.can_cast(ts.ones(1), ts.float32)), (True, False)
        )


ELEMENTWISE = {
    name: len(inspect.signature(f).parameters)
    for name, f in functions_of(strict).items()
    if getattr(f, "__module__", "").endswith("_elementwise_functions") and name != "clip"
}
SHIFTS = ("bitwise_left_shift", "bitwise_right_shift")


class ElementwiseTest(StandardCase):
    def test_each_function_on_each_type(self):
        self.assertGreater(len(ELEMENTWISE), 60)
        for (name, count), dtype in itertools.product(ELEMENTWISE.items(), TYPES):
            arrays = [sample(dtype, shape, k) for k, shape in enumerate([(20, 1), (20,)][:count])]
            if name in SHIFTS or (name == "pow" and arrays[1].dtype.kind in "iu"):
                arrays[1] = np.array([0, 1, 2, 7, 8, 31, 32, 63, 64], dtype)
            with self.subTest(name, dtype=dtype):
                self.agree(lambda xp, *given, name=name: getattr(xp, name)(*given), *arrays)

    def test_special_reals(self):
        for (name, count), dtype in itertools.product(ELEMENTWISE.items(), ["float32", "float64"]):
            x = abs(special_reals(dtype)) if name in SHIFTS else special_reals(dtype)
            if name == "pow":  # SLEEF's overflows within a millionth of the largest real
                x = x[abs(x) != np.finfo(dtype).max]
            with self.subTest(name, dtype=dtype):
                self.agree(
                    lambda xp, *given, name=name: getattr(xp, name)(*given),
                    *[x[:, None], x][:count],
                    signed_zeros=name not in ("minimum", "maximum", "sign"),
                )

    def test_nextafter_is_exact(self):
        for dtype, whole in [(np.float32, np.int32), (np.float64, np.int64)]:
            x = np.concatenate(
                [
                    special_reals(dtype),
                    np.random.default_rng(1).integers(0, np.iinfo(whole).max, 50_000, whole).view(dtype),
                    np.ldexp(dtype(1), np.arange(-1080, 1030)),
                ]
            )
            for goal in (np.inf, -np.inf):
                self.same(ts.nextafter(x, goal), np.nextafter(x, dtype(goal)))

    def test_promotion_and_conversion(self):
        for first, second in itertools.permutations(TYPES, 2):
            with self.subTest(first=first, second=second):
                x, y = sample(first, (30,)), sample(second, (30,), 1)
                self.agree(lambda xp, a, b: (a * b, a == b), x, y)
                if x.dtype.kind != "c" or y.dtype.kind == "c":
                    x = abs(x) * 40 if x.dtype.kind == "f" else x
                    self.same(ts.astype(ts.asarray(x), y.dtype), x.astype(y.dtype))
        self.same(ts.astype(ts.asarray([1.5e19, 3.9]), ts.uint64), np.array([15 * 10**18, 3], np.uint64))

    def test_plain_numbers(self):
        self.check(
            [
                "(x + 100, 3 - x, x * 7, x // 3, x % 5, x >> 2, x & 6, x < 9, xp.maximum(x, 5), "
                "xp.where(x > 2, x, 1))",
                "(xp.clip(x, 2, 90), xp.clip(x, max=3), x ** 2)",
            ],
            TYPES,
            (20,),
        )
        huge = ts.asarray([2**64 - 1, 5], dtype=ts.uint64)
        self.assertEqual(
            ((huge - (2**64 - 2)).tolist(), (huge > 2**63).tolist(), (huge > -1).tolist()),
            ([1, 7], [True, False], [True, True]),
        )
        self.assertRaises(OverflowError, operator.add, ts.ones(1, ts.uint8), 300)

    def test_in_place(self):
        def updated(xp, x, y):
            x += y
            x[1:] *= y[:-1]
            x[x > y] = 3
            x[0] = y[-1]
            return x

        for dtype in TYPES:
            self.agree(updated, sample(dtype, (9,)), sample(dtype, (9,), 1))
        self.assertRaises(TypeError, operator.iadd, ts.arange(3), 0.5)
        self.assertRaises(ValueError, operator.iadd, ts.ones(3), ts.ones((2, 3)))


class OtherFunctionsTest(StandardCase):
    def test_creation(self):
        self.check(
            [
                "xp.arange(2, 9, 3, dtype=x.dtype if x.dtype != xp.bool else None)",
                "xp.eye(2, 3, k=1, dtype=x.dtype)",
                "(xp.zeros((2, 0), dtype=x.dtype), xp.ones(2, dtype=x.dtype), xp.zeros_like(x), "
                "xp.ones_like(x, dtype=xp.uint8))",
                "(xp.full(2, True, dtype=x.dtype), xp.full_like(x, True), xp.full((), 2), xp.full(1, 2j))",
                "xp.meshgrid(x[0, :], x[:, 0], indexing='ij')",
                "(xp.tril(x, k=-1), xp.triu(x))",
                "(xp.linspace(0, 1j, 4, endpoint=False), xp.linspace(1, 2, 3, dtype=xp.float32))",
                "(xp.asarray([[1, 2]]), xp.asarray(True), xp.asarray([1, 2.5]), xp.from_dlpack(x))",
            ],
            SOME_TYPES,
            (3, 4),
        )

    def test_arranging(self):
        self.check(
            [
                "(xp.concat([x, y], axis=1), xp.concat((x, y), axis=None), xp.stack([x, y], axis=-1))",
                "xp.broadcast_arrays(x[:1, ...], y[..., :1])",
                "xp.unstack(x, axis=1)",
                "(xp.permute_dims(x, (2, 0, 1)), x.mT, xp.moveaxis(x, (0, 1), (2, 0)), xp.flip(x, "
                "axis=(0, 2)))",
                "(xp.reshape(x, (-1, 2)), xp.squeeze(xp.expand_dims(x, axis=-1), axis=3), "
                "xp.broadcast_to(x, (2, 2, 3, 4)))",
                "(xp.roll(x, (1, -2), axis=(0, 2)), xp.tile(x, (2, 1)), xp.repeat(x, xp.asarray([2, 0, "
                "1]), axis=1))",
                "(x[1, ::-2, None, 1:], x[..., 0], x[1, 2, 3], x[x == y], x[xp.asarray([1, 0]), "
                "xp.asarray([[2], [0]]), xp.asarray(1)])",
                "(xp.take(x, xp.asarray([2, 0], dtype=xp.uint8), axis=1), xp.take_along_axis(x, "
                "xp.astype(x == y, xp.int64) - 1, axis=1))",
            ],
            SOME_TYPES,
            (2, 3, 4),
            (2, 3, 4),
        )

    def test_reducing_sorting_and_searching(self):
        self.check(
            [
                *(
                    f"(xp.{name}(x), xp.{name}(x, axis=-1, keepdims=True))"
                    for name in [
                        "sum",
                        "prod",
                        "min",
                        "max",
                        "mean",
                        "argmin",
                        "argmax",
                        "any",
                        "all",
                        "count_nonzero",
                    ]
                ),
                "(xp.var(x, axis=0, correction=1), xp.std(x), xp.sum(x, dtype=xp.float32))",
                "xp.sum(x, axis=(0, 1), dtype=x.dtype)",
                "(xp.cumulative_sum(x, axis=1, include_initial=True), xp.cumulative_prod(x[0, :]))",
                "(xp.diff(x, axis=0, n=2, prepend=y), xp.nonzero(x), xp.where(x == y, y, x))",
                "(xp.sort(x, axis=0), xp.sort(x, descending=True), xp.argsort(x), xp.argsort(x, "
                "descending=True))",
                "xp.searchsorted(x[0, :], y, side='right', sorter=xp.argsort(x[0, :]))",
                "(xp.unique_all(x), xp.unique_counts(x), xp.unique_inverse(x), xp.unique_values(x[:0, :]))",
                "(x @ y.T, xp.tensordot(x, y, axes=([0], [0])), xp.vecdot(x, y, axis=-2))",
            ],
            SOME_TYPES + ["float64"],
            (3, 7),
            (3, 7),
        )
        self.assertTrue(self.agree(lambda xp, x: xp.unique_all(x), np.array([np.nan, 1, np.nan, 1, 0])))

    def test_linalg(self):
        positive = "(x @ xp.conj(x.mT) + 3 * xp.eye(3, dtype=x.dtype))"
        calls = [
            "det(P)",
            "inv(P)",
            "slogdet(P)",
            "solve(P, x)",
            "solve(P, x[0, :, 0])",
            "cholesky(P)",
            "cholesky(P, upper=True)",
            "eigvalsh(P)",
            "svdvals(x)",
            "pinv(x)",
            "pinv(x, rtol=xp.asarray([0.01, 0.9], dtype=xp.float32))",
            "matrix_rank(x)",
            "matrix_rank(x, rtol=0.7)",
            "matrix_power(P / 9, 5)",
            "matrix_power(P, -2)",
            "matrix_power(P, 0)",
            "diagonal(x, offset=1)",
            "trace(x, offset=-1)",
            "cross(x, xp.flip(x), axis=-2)",
            "outer(x[0, 0, :], x[1, :, 0])",
            "vector_norm(x)",
            "vector_norm(x, axis=(0, 2), ord=3, keepdims=True)",
            "vector_norm(x, axis=1, ord=-xp.inf)",
            *(f"matrix_norm(x, ord={order})" for order in ("'fro'", "'nuc'", 1, -2, "xp.inf")),
        ]
        self.check(
            [f"xp.linalg.{call.replace('P', positive)}" for call in calls],
            ["float32", "float64", "complex128"],
            (2, 3, 5),
        )

    def test_factors_whose_signs_are_free(self):
        x = sample("complex128", (2, 5, 3))
        for mode, columns in [("reduced", 3), ("complete", 5)]:
            found = ts.linalg.qr(x, mode=mode)
            self.close(found.Q @ found.R, x)
            self.close(ts.conj(found.Q.mT) @ found.Q, [np.eye(columns)] * 2)
            self.close(ts.tril(found.R, k=-1), np.zeros((2, columns, 3)))
        found = ts.linalg.svd(x, full_matrices=False)
        self.close(found.U * found.S[:, None] @ found.Vh, x)
        square = x.conj().mT @ x
        found = ts.linalg.eigh(square)
        self.close(square @ found.eigenvectors, found.eigenvectors * found.eigenvalues[:, None])

    def test_fft(self):
        calls = [
            f"{name}(x, n=6, axis=0, norm='{norm}')"
            for name in ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
            for norm in ("backward", "ortho", "forward")
        ]
        calls += [f"{name}(x, s=(3, 4), axes=(1, 0))" for name in ["fftn", "ifftn", "rfftn", "irfftn"]]
        calls += [
            "fftshift(x, axes=1)",
            "ifftshift(x)",
            "fftfreq(5, d=0.5)",
            "rfftfreq(6, d=2.0, dtype=xp.float32)",
        ]
        self.check([f"xp.fft.{call}" for call in calls], ["float32", "complex128"], (4, 5))
        self.close(ts.fft(np.ones(2)), [2, 0])


if __name__ == "__main__":
    unittest.main()
