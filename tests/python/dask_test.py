"""tessera.dask, on threads and on a cluster of processes on the loopback address."""

import contextlib
import functools
import math
import os
import signal
import time
import unittest
import warnings

import dask
import dask.array as da
import distributed
import numpy as np
import tessera as ts
from support import Case, first_integrals, triangles

CHUNKS = ((1, 700, 0, 33, 1266, 1000), 1, 2)


def cumulants(v):
    return ts.taylor(lambda u: np.log(v[0, 0]) * np.log(ts.mgf(u, v)), np.zeros(2), 6)


def hard_triangles():
    """Some lie so far out that their rows need more precision."""
    v = triangles(3000)
    v[::97] += 3e3
    return v


class ThreadsTest(Case):
    def test_rows_do_not_depend_on_their_chunk(self):
        v = hard_triangles()
        v[0, 0, 0] = -1  # the whole of a chunk fails
        batch = ts.jit(ts.vmap(cumulants))
        with warnings.catch_warnings(action="ignore", category=ts.ResultWarning):
            self.assertEqual(
                ts.dask.map_rows(batch, da.from_array(v, CHUNKS)).compute().tobytes(),
                np.asarray(batch(v)).tobytes(),
            )

    def test_sums_are_exact(self):
        rng = np.random.default_rng(5)
        x = rng.normal(size=(3000, 2, 3)) * 10.0 ** rng.integers(-320, 300, (3000, 2, 3))
        x[1500:] = -x[:1500]
        x[::7, 0] = rng.normal(size=x[::7, 0].shape)
        x[:2, 1, 0], x[:2, 1, 1] = [5e-324, 0], [np.inf, 1]
        for chunks in (CHUNKS, 450):
            self.same(
                ts.dask.sum_rows(np.positive, da.from_array(x, chunks)).compute(),
                np.apply_along_axis(math.fsum, 0, x),
            )
        for terms, total in [
            ([1e308, 1e308, -1e308], 1e308),
            ([-1e308] * 2, -np.inf),
            ([np.inf, -np.inf], np.nan),
            ([1e20 + 1j, 1, -1e20], 1 + 1j),
            ([1, 2], 3),
        ]:
            self.same(
                ts.dask.sum_rows(np.positive, da.from_array(np.array(terms), 1)).compute(), np.array(total)
            )

    def test_any_function_of_a_batch(self):
        v = triangles(100)
        rows = ts.dask.map_rows(
            functools.partial(ts.expand, order=1, formula="volume * mgf(u)"), da.from_array(v, 30)
        )
        self.assertEqual(rows.chunks, ((30, 30, 30, 10), (3,)))
        self.close(rows.compute(), first_integrals(v))
        self.assertRaisesRegex(ts.InputError, "a row for each", ts.dask.map_rows, ts.jit(np.sum), v)

    def test_a_failed_write_leaves_the_old_file(self):
        path = self.folder / "rows.npy"
        path.write_text("old")
        with self.assertRaises(ts.InputError):
            ts.dask.write_rows(
                functools.partial(ts.expand, order=1),
                da.from_array(np.concatenate([triangles(5), triangles(5) * np.nan]), 5),
                path,
            )
        self.assertEqual(
            [(file.name, file.read_text()) for file in self.folder.iterdir()], [("rows.npy", "old")]
        )


def held_once(block, folder, block_id=None):
    """The first worker to reach the last chunk names itself, and waits to be killed."""
    if block_id[0] == 5:
        with contextlib.suppress(FileExistsError):  # of two that come at once, only one can make the link
            (folder / "worker").symlink_to(str(os.getpid()))
            time.sleep(600)
    return block


class ClusterTest(Case):
    def test_results_equal_the_single_run_even_if_a_worker_is_killed(self):
        v = hard_triangles()
        batch = ts.jit(ts.vmap(cumulants))
        single = np.asarray(batch(v))
        self.enterContext(dask.config.set({"temporary-directory": str(self.folder)}))
        cluster = self.enterContext(
            distributed.LocalCluster(
                n_workers=2,
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address=None,
                worker_dashboard_address=None,
                scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
                silence_logs=50,
            )
        )
        client = self.enterContext(distributed.Client(cluster))
        workers = set(client.run(os.getpid).values())
        x = da.from_array(v, CHUNKS)
        held = x.map_blocks(held_once, self.folder, meta=v[:0])

        pending = client.compute([ts.dask.map_rows(batch, held), ts.dask.sum_rows(batch, held)])
        deadline = time.monotonic() + 300
        while not (self.folder / "worker").is_symlink() and time.monotonic() < deadline:
            time.sleep(0.02)
        victim = int(os.readlink(self.folder / "worker"))
        self.assertIn(victim, workers)
        os.kill(victim, signal.SIGKILL)
        rows, total = client.gather(pending)
        self.assertEqual(rows.tobytes(), single.tobytes())
        self.same(total, np.apply_along_axis(math.fsum, 0, single))

        ts.dask.write_rows(batch, x, self.folder / "rows.npy")
        self.assertEqual(np.load(self.folder / "rows.npy").tobytes(), single.tobytes())
        client.wait_for_workers(2)
        self.assertIn("cpu", client.run(lambda: ts.configure().device).values())


if __name__ == "__main__":
    unittest.main()
