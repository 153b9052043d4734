"""expand, moments, the readers and sparse systems, and the table of functions."""

import ast
import json
import os
import subprocess
import unittest
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse
import tessera as ts
from support import SOURCE, Case, first_integrals, inverse_factorials, triangles

CUBE = SOURCE / "resources/examples/tetrahedra.csv"


def terminal(*arguments):
    return subprocess.run(
        [os.environ["TESSERA_PROGRAM"], *map(str, arguments)], capture_output=True, text=True, check=True
    ).stdout


class ExpandTest(Case):
    def test_integrals(self):
        v = triangles(50)
        rows = ts.expand(v, order=7, formula="volume * mgf(u)")
        self.assertTrue(type(rows) is np.ndarray and rows.flags.writeable)
        self.close(rows[:, :3], first_integrals(v))
        self.close(ts.expand(v[0].tolist(), 1), [[1, *v[0].mean(0)]])

    def test_the_flags_are_keywords(self):
        v = triangles(9)
        np.save(self.folder / "in.npy", v)
        for keywords, flags in [
            ({"at": [0.5, -1], "derivatives": True}, "--at 0.5,-1 --derivatives"),
            (
                {"formula": "a*mgf(u)", "param": {"a": 2.5}, "gradient": "a"},
                "--formula a*mgf(u) --param a=2.5 --gradient a",
            ),
            ({"sum": True, "precision": np.float32}, "--sum --precision f32"),
            ({"columns": ["c_0_1", "c_2_0"], "shard": (1, 2)}, "--columns c_0_1,c_2_0 --shard 1/2"),
            ({"formula": "u*volume", "device": "reference", "threads": 1}, "--formula u*volume"),
        ]:
            terminal(
                "taylor", self.folder / "in.npy", "--order", 2, *flags.split(), "-o", self.folder / "out.npy"
            )
            for given in (v, self.folder / "in.npy"):
                self.same(ts.expand(given, 2, **keywords), np.load(self.folder / "out.npy"))

    def test_vectors_are_columns(self):
        v, density = triangles(6), np.arange(6.0)
        sums = ts.expand(
            v, 1, "rho * volume * mgf(u)", param={"rho": density}, group=np.array([7, 2] * 3, np.uint8)
        )
        weighted = first_integrals(v) * density[:, None]
        self.close(sums, [weighted[1::2].sum(0), weighted[::2].sum(0)])
        self.close(
            ts.expand(None, 3, "exp(x)", var={"x": density}), np.exp(density)[:, None] * inverse_factorials(3)
        )

    def test_errors_are_exceptions(self):
        (self.folder / "bad.csv").write_text("1,2,3,4,5,6\n1,2\n")
        for kinds, message, arguments, keywords in [
            ((ts.InputError, ValueError), "Did you mean 'volume'", (triangles(2), 1, "volum"), {}),
            ((ts.NotAnalyticError,), "norm", (triangles(2), 1, "norm(u)"), {}),
            ((ts.LimitError,), "order 999", (triangles(2), 999), {}),
            ((ts.FileError, OSError), "absent.csv", (self.folder / "absent.csv", 1), {}),
            ((ts.ParseError,), "bad.csv:2", (self.folder / "bad.csv", 1), {}),
            ((ts.DeviceError,), "cuda:99", (triangles(2), 1), {"device": "cuda:99"}),
            ((ts.InputError,), "not finite", (triangles(2) * np.nan, 1), {}),
            ((ts.InputError,), "real", (triangles(2) * 1j, 1), {}),
            ((ts.InputError,), "2 rows", (triangles(2), 1), {"param": {"a": [1, 2, 3]}}),
            ((ts.InputError,), "'oder' is unknown", (triangles(2), 1), {"oder": 2}),
        ]:
            for kind in kinds:
                with self.subTest(message), self.assertRaisesRegex(kind, message):
                    ts.expand(*arguments, **keywords)


class FilesTest(Case):
    def test_moments(self):
        points, cells = ts.read_mesh(CUBE)
        for body in (CUBE, str(CUBE), points[cells], ts.read_simplices(CUBE)):
            found = ts.moments(body, order=4)
            self.assertEqual(
                (found["kind"], found["simplices"], type(found["measure"])), ("volume", 6, float)
            )
            self.close(found["centroid"], [0.5] * 3)
            self.close(found["covariance"], np.eye(3) / 12)
            self.close(found["central"]["m_4_0_0"], 1 / 80)
        self.assertEqual(list(found), list(json.loads(terminal("moments", CUBE, "--json"))))
        twice = np.concatenate([points[cells], points[cells] + [0.5, 0, 0]])
        self.close([ts.moments(twice)["measure"], ts.moments(twice, overlaps="add")["measure"]], [1.5, 2])

    def test_tables_under_any_name(self):
        path = self.folder / os.fsdecode(b"t\xe4ble \xe2\x82\xac.csv")
        path.write_bytes("x0;x1;mass;part\r\n0;1,5;2;Tür\r\n1;2;3;b\r\n".encode("utf-16"))
        self.same(ts.read_simplices(path), np.array([[[0], [1.5]], [[1], [2]]]))
        self.close(ts.read_columns(path)["mass"], [2, 3])
        self.assertEqual(ts.read_columns(path)["part"], ["Tür", "b"])
        np.savez(self.folder / "two.npz", a=np.eye(2), b=np.arange(3))
        self.same(ts.read_array(self.folder / "two.npz", "b"), np.arange(3))
        path.write_text("skip\n1,500\n2,250\n")
        self.close(ts.read_array(path, skip_lines=1, separator=";", decimal=",").ravel(), [1.5, 2.25])


class SparseTest(Case):
    def setUp(self):
        super().setUp()
        self.a = scipy.sparse.random_array(
            (30, 30), density=0.1, rng=1, format="csr"
        ) + 4 * scipy.sparse.eye_array(30)
        self.b = np.arange(30.0)
        self.x = np.linalg.solve(self.a.toarray(), self.b)

    def test_each_format(self):
        for form in ("csr", "csc", "coo", "lil", "dok", "dia", "bsr"):
            self.close(ts.sparse.solve(self.a.asformat(form), self.b), self.x)
        self.close(ts.sparse.solve(scipy.sparse.csr_matrix(self.a) * 1j, self.b), self.x / 1j)
        self.close(ts.sparse.solve(scipy.sparse.eye_array(2, dtype=np.uint8) * 2, [1, 2]), [0.5, 1])
        self.close(
            ts.sparse.solve(self.a[:, :9], self.b), np.linalg.lstsq(self.a.toarray()[:, :9], self.b)[0]
        )
        self.assertRaises(
            np.linalg.LinAlgError, ts.sparse.solve, scipy.sparse.csr_array(np.ones((2, 2))), [1, 2]
        )
        scipy.io.mmwrite(self.folder / "a.mtx", self.a)
        self.close(ts.read_matrix(self.folder / "a.mtx").toarray(), self.a.toarray())

    def test_factors_and_refactoring(self):
        solver = ts.sparse.Solver(self.a)
        lower, upper, p, q = solver.factors()
        self.close((lower @ upper).toarray(), self.a.toarray()[p][:, q])
        solver.refactor(2 * self.a)
        self.close(solver.solve(self.b), self.x / 2)

    def test_a_batch_takes_values_as_the_matrix_holds_them(self):
        a = scipy.sparse.csr_array(
            ([1.0, 4, 1, 0, 3], [1, 0, 1, 0, 1], [0, 3, 5])
        )  # out of order, with a repeat and a 0
        values = np.array([[1.0, 4, 1, 0, 3], [5, 2, 1, 7, 1], [1, 2, 1, 2, 2]])
        with self.assertWarnsRegex(ts.ResultWarning, "member 2"):
            x = ts.sparse.solve_batch(a, values, [1.0, 2.0])
        self.close(
            x,
            [
                np.linalg.solve([[4, 2], [0, 3]], [1, 2]),
                np.linalg.solve([[2, 6], [7, 1]], [1, 2]),
                [np.nan] * 2,
            ],
        )
        self.assertEqual(a.indices.tolist(), [1, 0, 1, 0, 1])
        self.assertRaisesRegex(ts.InputError, "5 entries", ts.sparse.solve_batch, a, values[:, :4], [1, 2])

    def test_under_transforms(self):
        slope = ts.jit(ts.grad(lambda b: np.sum(ts.sparse.solve(self.a, b)) + np.sum(ts.matmul(self.a, b))))(
            self.b
        )
        self.close(slope, np.linalg.solve(self.a.toarray().T, np.ones(30)) + self.a.sum(axis=0))


class TableTest(Case):
    def test_each_function_of_a_script_is_there_with_a_stub(self):
        manual = (SOURCE / "docs/arrays.md").read_text().partition("| Family |")[2].partition("\n\n")[0]
        names = " ".join(manual.split("`")[1::2]).split()
        self.assertGreater(len(names), 250)
        stubs = {
            node.name for node in ast.parse(Path(ts.__file__).with_name("_table.pyi").read_text()).body[1:]
        }
        for name in names:
            self.assertTrue(callable(getattr(ts, name)) and getattr(ts, name).__doc__ and name in stubs, name)

    def test_keywords_and_their_other_names(self):
        self.close(ts.segment_sum([1.0, 2, 3], [1, 0, 1], num_segments=2), [2, 4])
        self.close(ts.reduce(np.maximum, [1.0, 5, 2]), 5)
        self.assertRaisesRegex(ts.InputError, r"Write softmax\(x, axis=-1\)", ts.softmax, [1], dim=0)


if __name__ == "__main__":
    unittest.main()
