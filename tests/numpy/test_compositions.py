"""Random chains of views, assignments, scans and reductions, against the same text in NumPy.

Each function is right alone, so these look for faults where fusion, rewrites and transforms join them. All
numbers are whole and small, which makes any order of summing exact.
"""

import random

import numpy as np
from originals import ORIGINALS
from scripts import ScriptTest

# On both sides of the widths of vectors, warps and partial sums.
LENGTHS = [1, 2, 3, 4, 5, 7, 8, 9, 16, 17, 31, 33, 64, 127, 129, 257, 1025, 4097]


class Writer:
    """Writes steps that replace y. Writers of one seed differ only in what a kernel takes as arguments."""

    def __init__(self, seed, variant):
        self.form = random.Random(seed)
        self.offsets = random.Random(f"{seed} {variant}")

    def stretch(self, n, length):
        """A slice of that length, anywhere along an axis of n."""
        step = self.form.choice([s for s in (1, 1, 1, 2, 3, -1, -2) if abs(s) * (length - 1) < n])
        span = abs(step) * (length - 1) + 1
        low = self.offsets.randint(0, n - span)
        if step > 0:
            return f"{low}:{low + span}:{step}"
        return f"{low + span - 1}:{low - 1 if low else ''}:{step}"

    def boxes(self, shape):
        """Two indices that pick parts of one shape, which may overlap."""
        lengths = [self.form.choice([n, max(n - 1, 1), self.form.randint(1, n)]) for n in shape]
        return [", ".join(map(self.stretch, shape, lengths)) for _ in range(2)]

    def linear(self, shape):
        pick = self.form.choice
        axis = self.form.randrange(len(shape))
        n, before = shape[axis], ":, " * axis
        one, other = self.boxes(shape)
        shift, place = self.offsets.randint(-2 * n, 2 * n), self.offsets.randrange(-n, n)
        order = self.form.sample(range(len(shape)), len(shape))
        mode = pick(["constant", "edge", "wrap", "reflect", "symmetric"])
        # NumPy 1.24 is wrong where a margin wraps round more than once.
        margins = [[pick([0, 1]), min(pick([0, 2, 5]), k if mode == "wrap" else 5)] for k in shape]
        picks = f"(arange({pick(LENGTHS[:12])}) * {pick([1, 2, 7])} + {abs(shift)}) % {n}"
        return pick(
            [
                f"y = y[{one}]",
                f"y = y[{one}] - 2 * y[{other}]",
                f"y = y[{before}{place}]",
                f"y = y - y[{before}{place}, None]",
                f"y = copy(y); y[{one}] = -y[{other}]",
                f"y = copy(y); y[{one}] += y[{other}]",
                f"y = copy(y); y[{before}{place}] = sum(y, axis={axis})",
                f"y = y + roll(y, {shift}, {axis})",
                f"y = roll(y, {shift})",
                f"y = flip(y, {axis})",
                f"y = transpose(y, {order})",
                f"y = reshape(y, {[shape[k] for k in order]})",
                f"y = reshape(y, [{n}, -1])",
                f"y = expand_dims(y, {axis}) * expand_dims(y * 0 + 1, {axis + 1})" if n < 40 else "y = -y",
                f"y = pad(y, {margins}, mode='{mode}')",
                f"y = repeat(y, {pick([2, 3])}, axis={axis})",
                f"y = tile(y, {[pick([1, 2]) for _ in shape]})",
                f"y = concatenate([y, -flip(y, {axis}), y[{before}:1]], axis={axis})",
                f"y = stack([y, roll(y, {shift}, {axis})], axis={axis})",
                f"y = take(y, {picks}, axis={axis})",
                f"y = y[{before}{picks}]",
                f"y = sum(y, axis={axis})",
                f"y = y - sum(y, axis={tuple(order[:2])}, keepdims=True)",
                f"y = cumsum(y, axis={axis})",
                f"y = diff(y, axis={axis})",
                f"y = {pick(['tril', 'triu'])}(y, {shift // 2})",
                f"y = y @ (reshape(arange({shape[-1] * 5}), [-1, 5]) % 3 - 1)",
                f"y = tensordot(arange({n}) % 3 - 1, y, [[0], [{axis}]])",
                f"y = where(arange({shape[-1]}) % 3 == {shift % 3}, y, -roll(y, 1, {axis}))",
            ]
        )

    def any(self, shape):
        pick = self.form.choice
        if pick([True, True, False]):
            return self.linear(shape)
        axis = self.form.randrange(len(shape))
        level = self.offsets.randint(-3, 3)
        return pick(
            [
                f"y = sort(y, axis={axis})",
                f"y = y + argsort(y, axis={axis}, kind='stable')",
                f"y = y - {pick(['min', 'max'])}(y, axis={axis}, keepdims=True)",
                f"y = {pick(['argmin', 'argmax'])}(y, axis={axis}) * 1.0",
                f"y = y * cumprod(where(y > {level}, 1.0, -1.0), axis={axis})",
                f"y = prod(where(y > {level}, -1.0, 1.0), axis={axis})",
                f"y = copy(y); y[y > {level}] = {level} - y[y > {level}]",
                f"y = maximum(y, flip(y, {axis})) % 7 - 3",
                f"y = y * (y // 3 % 3 - 1) + sum(y > {level}, axis={axis}, keepdims=True)",
            ]
        )


def by_numpy(steps, x):
    names = ORIGINALS | {"y": x}
    exec("\n".join(steps), names)
    return np.asarray(names["y"])


def chains(seed, kind, variants, most=12_000):
    """An input, and for each variant its steps. A step that would empty or swell the array is drawn again."""
    writers = [Writer(seed, variant) for variant in range(variants)]
    rng = np.random.default_rng(seed)
    shape = [most]
    while np.prod(shape) > most // 2:
        shape = rng.choice(LENGTHS, rng.integers(1, 5))
    x = rng.integers(-9, 10, shape).astype(float)
    found, ys = [], [x] * variants
    for _ in range(rng.integers(3, 9)):
        steps = [kind(writer, ys[0].shape) for writer in writers]
        after = [by_numpy([step], y) for step, y in zip(steps, ys, strict=True)]
        if all(0 < y.size <= most and 0 < y.ndim < 5 and np.abs(y).max() < 2**30 for y in after):
            found, ys = [*found, steps], after
    return x, [[steps[k] for steps in found] for k in range(variants)]


def defined(name, steps):
    return "\n    ".join([f"def {name}(y):", *steps, "return y"])


class CompositionTest(ScriptTest):
    seeds = range(12)

    def test_chains_that_differ_only_in_their_offsets(self):
        for seed in self.seeds:
            x, variants = chains(seed, Writer.any, 3)
            text = "\n".join(defined(f"f{k}", steps) for k, steps in enumerate(variants))
            with self.subTest(text, shape=x.shape):
                expected = {f"f{k}(x)": by_numpy(steps, x) for k, steps in enumerate(variants)}
                self.check(expected, text, tolerance=0, x=x)

    def test_a_batch_is_its_members(self):
        for seed in self.seeds:
            x, (steps,) = chains(1_000_000 + seed, Writer.any, 1)
            members = [x, -x, np.flip(x)]
            axis = seed % (x.ndim + 1)
            with self.subTest(defined("f", steps), shape=x.shape):
                expected = {f"vmap(f, {axis})(x)": np.stack([by_numpy(steps, member) for member in members])}
                self.check(expected, defined("f", steps), tolerance=0, x=np.stack(members, axis))

    def test_the_gradient_of_a_linear_map_is_its_transpose(self):
        for seed in self.seeds:
            x, (steps,) = chains(2_000_000 + seed, Writer.linear, 1)
            rng = np.random.default_rng(seed)
            w = rng.integers(1, 9, by_numpy(steps, x).shape).astype(float)
            with self.subTest(defined("f", steps), shape=x.shape):
                (g,) = self.values(["grad(lambda y: sum(w * f(y)))(x)"], defined("f", steps), x=x, w=w)
                for direction in rng.integers(1, 9, (3, *x.shape)).astype(float):
                    self.assertEqual(np.sum(g * direction), np.sum(w * by_numpy(steps, direction)))

    def test_a_loop_is_its_steps(self):
        for seed in self.seeds:
            x, (steps,) = chains(3_000_000 + seed, Writer.any, 1)
            size = by_numpy(steps, x).size
            back = f"y = (old + reshape(ravel(y)[arange({x.size}) % {size}], shape(old)) + t) % 19 - 9"
            loop = ["for t in range(12):", *(f"    {step}" for step in ["old = y", *steps, back])]
            with self.subTest(defined("f", loop), shape=x.shape):
                self.check({"f(x)": by_numpy(loop, x)}, defined("f", loop), tolerance=0, x=x)

    def test_the_series_of_a_linear_map_maps_each_coefficient(self):
        for seed in self.seeds:
            x, (steps,) = chains(4_000_000 + seed, Writer.linear, 1, 300)
            expected = np.stack(
                [by_numpy(steps, term) for term in (x * x, 2 * x * np.flip(x), np.flip(x) ** 2)], -1
            )
            with self.subTest(defined("f", steps), shape=x.shape):
                call = "taylor(lambda u: f((x + u * flip(x))**2), 0.0, 2)"
                self.check({call: expected}, defined("f", steps), tolerance=0, x=x)
