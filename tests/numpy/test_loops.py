"""Loops that become one kernel, against the same text in Python and NumPy."""

import ast
import random
import re
import subprocess
import tempfile
import warnings
from pathlib import Path

import numpy as np
from scripts import ScriptTest

RNG = np.random.default_rng(5)
DATA = {
    "a": RNG.random((23, 23)),
    "x": RNG.standard_normal(23),
    "f": RNG.random((23, 23), np.float32),
    "z": RNG.random(23) + 1j * RNG.random(23),
    "n": RNG.integers(0, 23, 23),
    "w": RNG.integers(-9, 9, (23, 23), np.int32),
}

# Each has the lines before a loop over t, its body, and the names to compare.
STEPS = 400
PROGRAMS = {
    "elimination with pivots": """
        b = a
        ---
        b = a + t % 3
        for k in range(22):
            p = k + argmax(abs(b[k:, k]))
            if p != k:
                b[[k, p]] = b[[p, k]]
            b[k + 1:, k] /= b[k, k]
            b[k + 1:, k + 1:] -= outer(b[k + 1:, k], b[k, k + 1:])
        ---
        b, p""",
    "arrays stay values": """
        y, u, b = x, x, a
        ---
        k = t % 22 + 1
        old = y
        y[:k] += 0.1 * flip(y[:k])
        y[1:] = y[:-1] * 0.5 + old[0]
        u, y = y, u + 0.1 * old
        u[0], u[-1] = u[-1], old[k]
        b = (b + b.T[::-1]) / 2
        b[k], b[0] = b[0], b[k] * 0.5 + b[:, k] * 0.5
        for item in y[:3]:
            y[:3] = item
        ---
        y, u, b, old, x""",
    "functions with branches": """
        def step(m, scale=3):
            if m % 2 == 0:
                return m // 2, 1
            return scale * m + 1, 0
        def cleared(v, k):
            v[k] = 0
            return v
        longest, evens, s = 0, 0, 0
        ---
        m, length = t + 1, 0
        while True:
            if m == 1 or length > 90 and t & 1:
                break
            m, even = step(m)
            length += 1
            if not even:
                continue
            evens += 1
        longest = length if length > longest else longest
        s += sum(cleared(x, t % 23)) * x[t % 23]
        ---
        longest, evens, s, t""",
    "reductions": """
        r, s, g = zeros(23), 0, zeros((3, 23), float32)
        ---
        k = t % 20 + 2
        r[:k] += mean(a[:k], axis=1) + max(a[:, :k], 0) - norm(a[:k, :k], axis=0) + argmin(w[:, :k], axis=0)
        r += a[:, :k] @ x[:k] + x[-k:] @ a[-k:] + any(a[:, :k] > 0.9, axis=1) + prod(a[:3], axis=0)
        s += sum(w[k:, ::2]) + min(w[k]) + count_nonzero(w[k])
        s += (a[:2, :k] @ a[:k, :3])[1, 2] + all(n[:k] > 0)
        s += var(a[:k], ddof=1) + std(w[:k], axis=0)[k]
        s += sum(diff(triu(a[:k], t % 5 - 2)) * tril(a, 1)[k, 1:])
        r[:4] += hstack([x[k], x[:3]]) + vstack([x, expand_dims(r, 0)])[t % 2, :4] / 100
        g = sum(f[:k], axis=0, keepdims=True) * f[k - 2:k + 1]
        ---
        r, s, g""",
    "products whose parts would overflow": """
        c, v, r, s = arange(4000.0), tile([1024, 1 / 1024], 100000), zeros(2), 0
        ---
        s += prod(c[:3000 + t]) + prod(v[t:]) + prod(reshape(c, (10, 400))) + prod(c[c != t + 1])
        r += prod(reshape(v[:8000], (2, -1)), axis=1) + prod(reshape(c, (-1, 2)) * [1, 0], axis=0)
        ---
        r, s""",
    "masks and indices": """
        y, c, s = x, zeros(23, int64), 0.0
        ---
        m = a[t % 23] > 0.5
        y[m] = y[m] * 0.5 + x[m]
        y[y > 1] -= 0.25
        c[n[t % 23]] += 1
        c[n[:4] - 23] = c[n[4:8]] % 7
        s += mean(x[m]) + sum(a[n[:5], n[5:10]]) + a[n[:3]][1, t % 23]
        s += sum(w[:, n[:2]]) + max(y[m]) + len(x[m])
        ---
        y, c, s""",
    "integers and types": """
        h, q, v, best, never, k = 1, 0, w, 0, 0, [2, 3, 5]
        ---
        h = (h * 1103515245 + 12345) % 2**31
        q += (h >> 9) % 7 - (1 << t % 40) // 3 + (-1)**t * k[t % 3] + int(x[t % 23] * 4) + 2**(t % 9)
        v[t % 23] += v[(t * 7) % 23] // 4 - t % 3
        v[0, t % 23] = a[1, t % 23] * 9
        for j in range(t % 30, 3, -(1 + t % 4)):
            q -= j
        if f[0, t % 23] > best:
            best = f[0, t % 23]
        if t < 0:
            never = x[0]
        ---
        h, q, v, best, never""",
    "complex numbers and small arrays": """
        y, p, s = z, array([1.0, 0.0, 0.5]), 0
        ---
        y[1:] = (y[1:] + exp(1j * t) * conj(y[:-1])) / 2
        p = p + 0.01 * cross(p, array([sin(t), 1, p[0]]))
        for k, (u, v) in enumerate(zip(reversed(x[:4]), y)):
            s += k * u * v
        s += dot(y, roll(z, t)) + sum(concatenate([p, arange(t % 4)])) + reshape(a[:2, :6], (3, -1))[2, t % 4]
        ---
        y, p, s""",
    "a number keeps its own type in a wider variable": """
        h, s, q, g, v, c = 3, 0, 0, 0, 0.5, [1, 2.5, 3]
        ---
        if t < 0:
            h, q, v = x[1], n[0], x[0]
        h = h * h if t < 7 else h % 1009
        s = s + (0.5 if t < 0 else 1) + c[t % 2 * 2]
        q = (q * 3 + 1 << 1) % 10**17 if t < 60 else q % 1000 + 1
        r = 0
        for j in range(t % 4):
            r = r * 2 + x[j]
        g += r
        y = f[0] * v
        ---
        h, s, q, g, r, y""",
    "an integer outgrows the kernel": """
        h, y = 1, x
        ---
        h = h * 3 if t < 45 else h % 1000 + t
        y[t % 23] += h % 5 + (a[0, :1 + t % 2 * 22] * x)[3]
        ---
        h, y""",
}


class Copying(ast.NodeTransformer):
    """Makes NumPy's arrays values: each name and each argument gets a copy, and so does an operand."""

    def visit_Name(self, node):
        return (
            ast.Call(ast.Name("copied", ast.Load()), [node], []) if isinstance(node.ctx, ast.Load) else node
        )

    def visit_Subscript(self, node):
        if isinstance(node.ctx, ast.Load):
            return self.generic_visit(node)
        return ast.Subscript(node.value, self.visit(node.slice), node.ctx)


def by_numpy(text, expressions, arrays):
    scope = {name: getattr(np, name) for name in np.__all__ if name not in ("int", "float", "bool")}
    scope |= {"abs": abs, "min": np.min, "max": np.max, "norm": np.linalg.norm}
    scope |= {name: x.copy() for name, x in arrays.items()}
    scope["copied"] = lambda x: x.copy() if isinstance(x, np.ndarray) else x
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        exec(compile(ast.fix_missing_locations(Copying().visit(ast.parse(text))), "script", "exec"), scope)
    return [np.asarray(scope[name]) for name in expressions]


def looped(before, body, steps=STEPS):
    return "\n".join([*before, f"for t in range({steps}):", *("    " + line for line in body)])


def random_body(rng):
    """Assignments between moving slices that may overlap, within branches and loops. Nothing grows."""

    def place(names):
        return f"({rng.choice(names)} * {rng.randint(1, 3)} + {rng.randint(0, 9)}) % 8"

    def part(names, length, arrays="yubbc"):
        start, step = place(names), rng.choice([1, 1, 2])
        cut = f"{start}:{start} + {step} * {length}:{step}"
        name = rng.choice(arrays)
        row = rng.choice([place(names), f"-1 - {place(names)}"])
        return (
            f"{name}[{cut}]"
            if name in "yu"
            else rng.choice([f"{name}[{row}, {cut}]", f"{name}[{cut}, {row}]"])
        )

    def value(names, length, depth=2):
        if depth == 0 or rng.random() < 0.2:
            return rng.choice([part(names, length)] * 4 + ["s", f"b[{place(names)}, {place(names)}]"])
        form = rng.choice(
            ["({} + {}) / 2", "minimum({}, {} + 0.1)", "({} * 0.5 - cos({})) / 2", "{} * 0.7 + 0 * {}"]
        )
        return form.format(value(names, length, depth - 1), value(names, length, depth - 1))

    def block(names, depth):
        lines = []
        for _ in range(rng.randint(1, 3)):
            length, kind = rng.choice(["7", "1", f"({names[-1]} % 6 + 2)"]), rng.randrange(10 if depth else 7)
            if kind < 3:
                lines.append(f"{part(names, length)} = {value(names, length)}")
            elif kind == 3:
                lines.append(f"s = (s + mean(flip({part(names, length)}))) / 2")
            elif kind == 4:
                lines.append(
                    rng.choice(["y, u = u, y", "b, c = c.T, b", "u = (y + b[3]) / 2", "c = b", "y = u[::-1]"])
                )
            elif kind == 5:
                lines += [
                    f"old = {part(names, length)}",
                    f"{part(names, length)} *= 0.9",
                    f"{part(names, length)} = old",
                ]
            elif kind == 6:
                lines += [
                    f"if {place(names)} == 5:",
                    "    " + rng.choice(["continue", "break" if len(names) > 1 else "pass"]),
                ]
            elif kind == 7:
                lines += [f"for i{depth} in range({place(names)} - 3):"]
                lines += ["    " + line for line in block([*names, f"i{depth}"], depth - 1)]
            else:
                for head in (f"if {place(names)} < 4:", "else:")[: kind - 7]:
                    lines += [head, *("    " + line for line in block(names, depth - 1))]
        return lines

    return block(["t"], 2) + block(["t"], 2)


class LoopTest(ScriptTest):
    seeds = range(30)

    def compare(self, text, names, device, arrays=DATA):
        found = self.values(names, text, device, **arrays)
        for name, ours, theirs in zip(names, found, by_numpy(text, names, arrays), strict=True):
            self.assertEqual((ours.dtype, ours.shape), (theirs.dtype, theirs.shape), name)
            tolerance = {"f": 1e-5 if ours.dtype == np.float32 else 1e-11, "c": 1e-11}.get(ours.dtype.kind, 0)
            np.testing.assert_allclose(
                ours, theirs, rtol=0, atol=tolerance * np.abs(theirs).max(), err_msg=name
            )

    def kernels_of(self, text, names):
        with tempfile.TemporaryDirectory() as folder:
            command = [self.program, "eval", f"{text}\n{names[0]}", "--device", "cpu", "--emit", "cuda"]
            for name, x in DATA.items():
                np.save(Path(folder, name), x)
                command += ["--load", f"{name}={Path(folder, name)}.npy"]
            source = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        return source.split('extern "C"')[1:]

    def test_programs(self):
        for title, program in PROGRAMS.items():
            before, body, names = (
                part.strip("\n").split("\n") for part in re.sub("(?m)^ {8}", "", program).split("---")
            )
            names = names[0].split(", ")
            for device in ("cpu", "reference"):
                with self.subTest(title, device=device):
                    self.compare(looped(before, body), names, device)
            with self.subTest(title):
                self.assertTrue(
                    any("_watch" in kernel for kernel in self.kernels_of(looped(before, body), names))
                )

    def test_random_programs(self):
        for seed in self.seeds:
            text = looped(["y, u, b, c, s = x, x * 0.5, a, a.T, 0"], random_body(random.Random(seed)), 300)
            with self.subTest(text):
                self.compare(text, ["y", "u", "b", "c", "s"], "reference" if seed % 3 == 0 else "cpu")

    def test_threads_change_nothing(self):
        arrays = {"g": RNG.random((700, 500)), "v": RNG.random(300_000, np.float32)}
        body = [
            "g[1:-1] = (g[2:] + g[:-2]) / 2",
            "s += sum(g * g) + sum(v[t:]) + (g[:, t] @ g)[t] + max(g, 1)[t]",
        ]
        text = looped(["s = 0.0"], body, 8)
        self.compare(text.replace(" + sum(v[t:])", ""), ["g", "s"], "cpu", arrays)
        with tempfile.TemporaryDirectory() as folder:
            command = [self.program, "eval", f"{text}\ns", "--device", "cpu", "--json"]
            for name, x in arrays.items():
                np.save(Path(folder, name), x)
                command += ["--load", f"{name}={Path(folder, name)}.npy"]
            runs = [subprocess.run([*command, "--threads", k], capture_output=True, check=True) for k in "12"]
        self.assertEqual(runs[0].stdout, runs[1].stdout)

    def test_a_fault_is_explained_at_its_step(self):
        start = "y = zeros(5000); k = arange(5000)\nfor t in range(10**9):\n    "
        self.check_refusals(
            {
                start + "y[t] = y[t - 1] + 1\ny": "3:5: index 5000 is out of range",
                start + "y[:t + 1] = y[t] if t < 900 else y[:2]\ny": "3:5: shape.* does not fit|3:5: shapes",
                start + "y[0] = sum(y[k[:3] + t])\ny": "index 5000 is out of range",
                start + "k[t] = 1e16 * t\nk": "does not fit into an array of i64",
                start + "y[0] = max(y[t:900])\ny": "has no maximum",
            }
        )

    def test_a_function_returns_from_within_its_loop(self):
        text = """
def first(v):
    for i, x in enumerate(v):
        if x > 1e7:
            return i
    return -1"""
        self.check({"first(arange(5000.0)^2)": 3163, "first(zeros(5000))": -1}, text)

    def test_assignments_outside_kernels_leave_other_names_alone(self):
        text = """
y = sort(v)
kept = []
for t in range(6):
    if t % 3 == 2:
        kept.append(y)
    row = y[:4]
    y[t:t + 4] = row + 1
    y[-1 - t] += y[t]
m = y > 0.5
y[m] = sqrt(y[m] - 0.5) + mean(y[m])
u = reshape(v, (100, 50))
u[m[:100]] *= u[m[:100]]
k = (v * 9).astype(int64) - 3
k[k >= 0] = 2 ** k[k >= 0]
first, second = kept"""
        v = RNG.random(5000)
        theirs = by_numpy(
            text.replace("kept.append(y)", "kept = kept + [y]"),
            names := ["y", "first", "second", "u", "k", "v"],
            {"v": v},
        )
        self.check(dict(zip(names, theirs, strict=True)), text, v=v)
