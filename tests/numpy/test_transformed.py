"""Functions without a namesake in NumPy, and others under vmap, under grad and in loops."""

import numpy as np
from scripts import ScriptTest
from test_pictures import scene

RANDOM = np.random.default_rng(1)


class Transformed(ScriptTest):
    def test_topk_is_the_start_of_a_stable_sort(self):
        x = RANDOM.integers(0, 5, (3, 7)).astype(float)
        x[1, [2, 5]] = np.nan
        expected = {}
        for k, axis, largest in (3, -1, True), (7, 1, False), (2, 0, True), (0, 1, True):
            lines = np.moveaxis(x, axis, -1)
            keys = [[(np.isnan(v), np.nan_to_num(v)) for v in line] for line in lines]
            ranks = [sorted(range(len(line)), key=line.__getitem__, reverse=largest) for line in keys]
            indices = np.moveaxis(np.array(ranks)[:, :k], -1, axis)
            expected[f"topk(x, {k}, dim={axis}, largest={largest})[1]"] = indices
            expected[f"topk(x, {k}, {axis}, {largest})[0]"] = np.take_along_axis(x, indices, axis)
        expected["topk([-2**63, 5], 1)[0]"] = [5]
        self.check(expected, tolerance=0, x=x)
        self.check_refusals({"topk([1, 2], 3)": "from 0 to 2", "topk([1j], 1)": "real numbers"})

    def test_einsum_keeps_its_products_small(self):
        """Taken from the left, the first three factors would have 10^12 elements."""
        script = 'v = ones(10000)\nx = einsum("a,b,c,a,b,c", v, v, v, v, v, v)'
        many = f'einsum("{",".join("i" * 40)}->i", {", ".join(["[1, 2]"] * 40)})'
        self.check({"x": 1e12, many: [1, 2**40]}, script)

    def test_vmap_is_a_loop(self):
        calls = """
            bincount(floor(4 * ravel(x)), ravel(x), 4); bincount(floor(4 * ravel(x)), minlength=5)
            topk(x, 2, 0)[0]; isin(floor(9 * x), floor(9 * x[0, :2])); einsum("ij,kj,kk->i", x, x, x[:, :12])
            tensordot(x, x, (0, 0)); pinv(x); slogdet(x[:, :12])[1]; irfftn(rfftn(x)); label(x > 0.5)[0]
            label(x > 0.5)[1]; map_coordinates(x, 12 * x[:2]); canny(x); denoise_bilateral(x, 3)
            equalize_hist(x, 9); rgb2hsv(x[:, :3]); hsv2rgb(x[:, :3]); corner_fast(x, 9)
        """
        calls = [call.strip() for line in calls.strip().splitlines() for call in line.split(";")]
        batch = np.stack([scene((12, 13), seed) for seed in range(3)])
        looped = self.values([f"stack([{call} for x in batch])" for call in calls], batch=batch)
        self.check(
            {f"vmap(lambda x: {c})(batch)": y for c, y in zip(calls, looped, strict=True)}, batch=batch
        )
        self.check_refusals({"vmap(bincount)([[1], [2]])": "Raise minlength"})

    def test_a_loop_is_its_steps(self):
        """The work of each step depends on the values, so no launches may be replayed."""
        start = "y = x\ntotal = array(0)\n"
        step = ["y = roll(y, 1, 0) * 0.9 + x", "total += label(y > mean(y))[1] + sum(canny(y))"]
        x = scene((10, 11))
        written_out = self.values(["total"], start + "\n".join(step * 20), x=x)[0]
        self.check({"total": written_out}, start + "\n    ".join(["for i in range(20):", *step]), x=x)

    def test_grad_is_a_difference_quotient(self):
        """Along one direction, and of a sum with uneven weights."""
        calls = [
            "bincount([2, 0, 2, 1], x[0])",
            "topk(x, 2)[0]",
            'einsum("ij,kj,kk->i", x, x, x[:, :3])',
            "tensordot(x, x, (0, 0))",
            "pinv(x)",
            "pinv(x.T + 1j * x.T**2)",
            "pinv(outer(x[0], x[1]), 1e-9)",
            "pinv(eye(3, 4) + x - at)",  # whose singular values are equal
            "slogdet(x[:, :3])[1]",
            "slogdet(x[:, :3] + 1j * x[:, 1:])[0]",
            "irfftn(rfftn(x) ** 2)",
            'map_coordinates(x, 5 * x[:2], mode="reflect")',
            "map_coordinates(x, 3 * x[:2], order=1)",
            "denoise_bilateral(x, 3, bins=None)",
            "rgb2hsv(x.T)",
            "hsv2rgb(x.T)",
            "corner_fast(tile(x, [3, 2]), 3)",
        ]
        script = """
def weighed(y):
    return sum(real(ravel(y) * exp(1j * arange(size(y)))))
def slopes(f):
    quotient = (weighed(f(at + 1e-6 * way)) - weighed(f(at - 1e-6 * way))) / 2e-6
    return [sum(grad(lambda x: weighed(f(x)))(at) * way), quotient]
"""
        at, way = np.random.default_rng(2).random((2, 3, 4))
        found = self.values([f"slopes(lambda x: {call})" for call in calls], script, at=at, way=way)
        for call, (slope, quotient) in zip(calls, found, strict=True):
            with self.subTest(call):
                self.assertAlmostEqual(slope / quotient, 1, delta=1e-6)

    def test_slogdet_has_a_series(self):
        """That of log(2 + t) + log(1 + t)."""
        series = "taylor(lambda t: slogdet([[-2 - t, 0], [t, 1 + t]])[1], 0, 2)"
        self.check({series: [np.log(2), 3 / 2, -5 / 8]})
