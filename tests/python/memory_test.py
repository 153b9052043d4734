"""Arrays that come in and go out: their strides, what they share, and what a change can reach."""

import ctypes
import mmap
import unittest
import weakref

import numpy as np
import scipy.sparse
import tessera as ts
from support import Case, coefficients, in_new_process, triangles

LAYOUTS = {
    "whole": lambda x: x,
    "columns first": np.asfortranarray,
    "reversed": lambda x: x[::-1, ::-1],
    "every other": lambda x: x[1::2, 1:],
    "a column": lambda x: x[:, 3:4],
    "repeated": lambda x: np.broadcast_to(x[0], x.shape),
    "windows": lambda x: np.lib.stride_tricks.sliding_window_view(x.ravel(), 3),
    "other byte order": lambda x: x.astype(">f8"),
    "unaligned": lambda x: np.frombuffer(b"." + x.tobytes(), offset=1).reshape(x.shape),
    "in records": lambda x: np.rec.fromarrays([x.astype("i1"), x])["f1"],
    "complex parts": lambda x: (x + 1j * x[::-1]).imag,
    "half": lambda x: x.astype(np.float16),
    "empty": lambda x: x[:0],
}


class IncomingTest(Case):
    def test_any_strides(self):
        for rows in (4, 2000):
            whole = np.random.default_rng(1).random((rows, 9))
            for name, layout in LAYOUTS.items():
                with self.subTest(name, rows=rows):
                    x = layout(whole)
                    self.close(ts.asarray(x), x, 0)
                    self.close(ts.jit(lambda y: y * 2)(x), x * 2, 0)
                    self.close(ts.matmul(x, np.arange(x.shape[1] * 1.0)), x @ np.arange(x.shape[1] * 1.0))
                    self.close(ts.sort(x, axis=0), np.sort(x, axis=0), 0)

    def test_nothing_is_read_past_the_end(self):
        pages = mmap.mmap(-1, 41 * mmap.PAGESIZE)
        numbers = np.frombuffer(pages)[: 40 * mmap.PAGESIZE // 8]
        numbers[:] = np.random.default_rng(1).random(len(numbers))
        self.assertEqual(
            ctypes.CDLL(None).mprotect(
                ctypes.c_void_p(numbers.ctypes.data + numbers.nbytes), mmap.PAGESIZE, 0
            ),
            0,
        )
        for start in (1, 2, 7):
            x = numbers[start:]
            for name in ("exp", "sum", "cumsum", "sort", "argmax"):
                self.close(getattr(ts, name)(x), getattr(np, name)(x))
            self.close(ts.fft.rfft(x), np.fft.rfft(x), 1e-10)
        v = numbers[-6 * 3001 :].reshape(-1, 3, 2)
        self.same(ts.jit(ts.vmap(coefficients))(v), np.asarray(ts.jit(ts.vmap(coefficients))(v.copy())))

    def test_a_later_change_changes_no_result(self):
        keep = []
        makers = [
            ts.asarray,
            ts.from_dlpack,
            ts.copy,
            ts.ravel,
            ts.transpose,
            ts.sin,
            ts.sum,
            ts.sort,
            lambda x: ts.tile(x, 5),
            lambda x: ts.broadcast_to(ts.ravel(x), (4, x.size)),
            lambda x: ts.ones(()) * x,
            lambda x: ts.unstack(x, 2)[0],
            ts.jit(lambda x: x),
            ts.jit(lambda x: x.reshape(-1, 2)),
            ts.jit(np.exp),
            ts.vmap(coefficients),
            ts.vmap(lambda x: x),
            lambda x: ts.grad(lambda y: np.sum(y**2))(x),
            lambda x: ts.iterate(0, x, lambda k, y: y),
            lambda x: ts.vmap(lambda k, y: keep.append(y) or k, (0, None))(np.ones(2), x) is None or keep[-1],
        ]
        for count in (3, 3000):
            for k, make in enumerate(makers):
                expected = np.array(make(triangles(count)))
                for _ in range(6):
                    with self.subTest(k, count=count):
                        x = triangles(count)
                        result = make(x)
                        self.same(x, triangles(count))
                        x[...] = np.nan
                        self.same(result, expected)

    def test_nor_of_a_constant_or_a_sparse_matrix(self):
        table = np.ones(20_000)
        f = ts.jit(lambda x: x * table)
        f(1.0)
        a = scipy.sparse.eye_array(20_000, format="csr")
        solver = ts.sparse.Solver(a)
        table[:] = a.data[:] = 5
        self.close(f(2.0), np.full(20_000, 2))
        self.close(solver.solve(np.ones(20_000)), np.ones(20_000))

    def test_no_array_is_kept(self):
        f = ts.jit(np.sum)
        for _ in range(6):
            x = np.ones(100_000)
            results = [f(x), ts.cos(x)]
            watched = weakref.ref(x)
            del x
            self.assertIsNone(watched())
            self.close(results[0], 100_000)

    def test_a_large_array_is_not_copied(self):
        grown = in_new_process("""
            import resource, numpy as np, tessera as ts
            ts.configure(device="cpu")
            float(ts.sum(np.ones(99_999)))
            x = np.ones((5000, 5000))
            before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            assert ts.jit(np.sum)(x) == ts.sum(x.T) == 2 * ts.sum(x[::-1, ::2]) == x.size
            print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before)
        """)
        self.assertLess(int(grown.stdout), 50_000)  # KiB, where a copy has 195,000

    def test_what_would_be_misread_is_refused(self):
        for x in (
            np.ma.array([1.0, 2], mask=[0, 1]),
            np.ones(2, np.longdouble),
            np.array(["1"]),
            [1, None],
            np.zeros(1, "M8[s]"),
        ):
            with self.subTest(x), self.assertRaises(ts.InputError):
                ts.sum(x)
        self.assertRaises(ValueError, ts.asarray, np.ones(2), copy=False)


class OutgoingTest(Case):
    def test_numpy_shares_but_cannot_write(self):
        x = ts.arange(6.0) * 2
        shared, packed, copied = np.asarray(x), np.from_dlpack(x), np.array(x)
        self.assertTrue(np.shares_memory(shared, packed))
        self.assertFalse(shared.flags.writeable or packed.flags.writeable)
        copied[:] = -1
        for k in range(6):
            x[k] = 9
            x.evaluate()
        self.close(shared, np.arange(6.0) * 2)
        self.close(x, np.full(6, 9))

    def test_an_old_consumer_gets_a_copy(self):
        x = ts.arange(3.0).evaluate()

        class Old:
            __dlpack_device__ = x.__dlpack_device__

            def __dlpack__(self, stream=None):
                return x.__dlpack__()

        self.assertFalse(np.shares_memory(np.from_dlpack(Old()), np.asarray(x)))
        self.close(ts.from_dlpack(Old()), [0, 1, 2])

    def test_devices_keep_their_arrays(self):
        x = ts.asarray([1, 200], dtype=ts.uint8, device="reference")
        for made in (x + x, ts.zeros_like(x), x.sum() * np.ones(2), ts.jit(np.sqrt)(x), ts.unique_values(x)):
            self.assertEqual(made.device, "reference")
        self.same((x + x).to_device("cpu"), np.array([2, 144], np.uint8))
        self.assertRaisesRegex(ts.InputError, "reference and cpu", lambda: x + ts.ones(2))
        self.assertRaises(ts.DeviceError, ts.configure, device="cuda:99")
        self.assertEqual(ts.configure().device, "cpu")


class ViewsTest(Case):
    def test_writes_reach_what_they_reach_in_numpy(self):
        steps = [
            "a[1]",
            "a[:, ::-1]",
            "a[..., None]",
            "a.T",
            "a.reshape(-1)",
            "a.T.ravel()",
            "a.flatten()",
            "a.copy()",
            "a[[0, 1]]",
            "a[1:].ravel()",
            "a[:, 1].ravel()",
            "np.swapaxes(a, 0, 1)[1]",
            "np.flip(a)[:1]",
            "a.real",
            "a.imag",
            "a.astype(complex)",
            "+a",
            "a[0, 0, 0]",
        ]
        for step in steps:
            with self.subTest(step):
                found = []
                for make in (np.array, ts.asarray):
                    a = make(np.arange(24.0).reshape(2, 3, 4) * (1 + 2j))
                    b = eval(step)
                    b += 100
                    a[1, 1] = -1
                    found.append([np.array(a), np.array(b)])
                for expected, own in zip(*found, strict=True):
                    self.same(own, expected)

    def test_bad_indices(self):
        for key in (3, (0, 0), 1.0, [0.5], np.array([True]), "a"):
            with self.subTest(key), self.assertRaises(IndexError):
                ts.ones(3)[key]

    def test_numpys_other_functions_take_what_is_not_traced(self):
        x = np.array([3.0, 1, 2])
        for f in (
            np.gradient,
            lambda y: np.resize(y, 5),
            lambda y: np.sort(y * 1j),
            lambda y: np.sum(y, where=x > 1),
            np.nanmax,
        ):
            self.close(f(ts.asarray(x)), f(x))


if __name__ == "__main__":
    unittest.main()
