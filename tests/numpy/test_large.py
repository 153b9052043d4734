"""Arrays that are large enough for the host's own passes, and for kernels that go in bands."""

import numpy as np
from scipy.signal import correlate
from scripts import ScriptTest

RNG = np.random.default_rng(8)


class LargeTest(ScriptTest):
    def check_differences(self, expected, tolerance=0.0, **arrays):
        """The script compares, so that no large array is printed."""
        wanted = {f"wanted{k}": np.asarray(x) for k, x in enumerate(expected.values())}
        tests = [
            f"all(isclose({ours}, {name}, 0, {tolerance}, True))"
            for ours, name in zip(expected, wanted, strict=True)
        ]
        self.check(dict.fromkeys(tests, True), device="cpu", **arrays, **wanted)

    def test_long_lines_sort(self):
        x = RNG.standard_normal((2, 250_000)) ** 5
        x[0, ::1000], x[1, ::7], x[1, 5], x[1, 6] = np.nan, 0.25, np.inf, -np.inf
        n = RNG.integers(-(2**62), 2**62, 300_000) >> RNG.integers(0, 62, 300_000)
        self.check_differences({"sort(x)": np.sort(x), "sort(n) == m": True, "x": x}, x=x, n=n, m=np.sort(n))

    def test_medians(self):
        x = RNG.standard_normal(200_001)
        cases = {"x": x, "x[1:]": x[1:], "sort(x)[1:]": np.sort(x)[1:], "floor(x)": np.floor(x)}
        cases |= {"astype(x, f32)[1:]": x.astype(np.float32)[1:], "where(x == x[7], nan, x)": np.nan}
        # The sample takes these places, and so is misled.
        misleading = x.copy()
        misleading[np.arange(16384) * 0x9E3779B1 % len(x)] = 100
        cases["misleading"] = misleading
        self.check_differences(
            {f"median({k})": np.median(v) for k, v in cases.items()}, x=x, misleading=misleading
        )

    def test_histograms_and_counts(self):
        x = np.round(RNG.standard_normal(600_000), 1)
        edges = np.array([-np.inf, -1, -1, 0.1, 0.3, 2])
        n = RNG.integers(0, 5, len(x))
        expected = {
            "histogram(x, 40, [-2, 2])[0]": np.histogram(x, 40, (-2.0, 2.0))[0],
            "histogram(x, edges)[0]": np.histogram(x, edges)[0],
            "bincount(n, x)": np.bincount(n, x),
            "unique(astype(x * 7, i32))": np.unique((x * 7).astype(np.int32)),
            "unique(n * 2^60 - 2^62) // 2^60": np.unique(n) - 4,
            "cumsum(n)": np.cumsum(n),
            "nonzero(x > 1)[0]": np.nonzero(x > 1)[0],
        }
        self.check_differences(expected, 1e-9, x=x, edges=edges, n=n)

    def test_work_down_columns(self):
        x = RNG.standard_normal((2, 259, 2101))
        z = x[0, :90, :150] + 1j * x[1, :90, :150]
        expected = {
            "sum(x, axis=1)": x.sum(axis=1),
            "cumsum(x, axis=1)": np.cumsum(x, axis=1),
            "cumprod(x[:, :5], axis=1)": np.cumprod(x[:, :5], axis=1),
            "ravel(swapaxes(x, 1, 2) + 1)": np.ravel(np.swapaxes(x, 1, 2) + 1),
            "fft2(z)": np.fft.fft2(z),
            "ifft(stack([z, z]), axis=1)": np.fft.ifft(np.stack([z, z]), axis=1),
        }
        self.check_differences(expected, 1e-10, x=x, z=z)
        self.check(
            {"x[:, :40, :130].swapaxes(1, 2)": x[:, :40, :130].swapaxes(1, 2), "z.T": z.T},
            device="cpu",
            x=x,
            z=z,
        )

    def test_long_products(self):
        x = 1 + RNG.standard_normal(300_000) / 1000
        # Every 16th factor goes to one part. The first part dips among the subnormal numbers and returns,
        # and no part overflows.
        y = x.copy()
        y[[0, 1, 16, 18, 32, 33, 48, 50]] *= 2.0 ** (535 * np.array([-1, 1, -1, 1, 1, -1, 1, -1]))
        expected = {"prod(x)": x.prod(), "prod(y)": y.prod(), "prod(reshape(y, [2, -1]))": y.prod()}
        self.check(expected, device="cpu", tolerance=1e-11, x=x, y=y)

    def test_a_sum_down_columns_is_that_of_a_kernel(self):
        self.check_differences({"sum(x, axis=0) - sum(x * 1, axis=0)": 0}, x=RNG.standard_normal((515, 2101)))

    def test_products_of_slices(self):
        arrays = {"a": RNG.random((3, 40, 50)), "z": RNG.random((30, 30)) + 1j * RNG.random((30, 30))}
        products = [
            "a[1, 3:, 2:30] @ a[2, :28, 5:]",
            "a[0, ::2].T @ a[1, 20:, :9]",
            "a[:, :10, 1:21] @ a[::-1, 2:22]",
            "a[1:, :, :12].swapaxes(1, 2) @ a[:2, :, ::2]",
            "a[0, :, 7] @ a[1, :, 3:]",
            "a[0].T[4:] @ a[2, :, 9]",
            "a[0, ::-1] @ a[1, 0]",
            "a[:, :1] @ a[0].T",
            "z.T[2:] @ z[:, 5:].T.T",
            "z[3] @ z.T",
        ]
        self.check({text: eval(text, dict(arrays)) for text in products}, device="cpu", **arrays)

    def test_many_filters(self):
        x, w = RNG.random((2, 3, 9, 11)), RNG.random((8, 3, 2, 3))
        padded = np.pad(x, [(0, 0), (0, 0), (1, 1), (1, 1)])
        wanted = [[correlate(image, kernel, "valid")[0, ::2, ::2] for kernel in w] for image in padded]
        self.check({"conv2d(x, w, stride=2, padding=1)": np.array(wanted)}, device="cpu", x=x, w=w)
