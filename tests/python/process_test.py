"""Threads, signals, progress, fork() and the window."""

import concurrent.futures
import os
import unittest
from unittest import mock

import numpy as np
import scipy.sparse
import tessera as ts
from support import Case, coefficients, first_integrals, in_new_process, triangles

# Each would run for hours. The signal comes from a thread, which can run only if the GIL is free.
INTERRUPTED = """
    import os, signal, sys, threading, time, numpy as np, tessera as ts
    from support import coefficients, triangles
    ts.configure(device="reference", progress={progress})
    v = triangles(200_000)

    def interrupt():
        {wait}
        os.kill(os.getpid(), signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt).start()
    try:
        {work}
    except KeyboardInterrupt:
        print("stopped", ts.expand(v[:1], 0).item())
"""


class ProcessTest(Case):
    def test_ctrl_c_stops_long_work(self):
        for work in (
            "ts.expand(v, 60)",
            "ts.jit(ts.vmap(lambda x: ts.taylor(lambda u: ts.mgf(u, x), np.zeros(2), 60)))(v)",
            "float(ts.iterate(10**5, v, lambda k, x: np.sin(x + k)).sum())",
        ):
            with self.subTest(work):
                done = in_new_process(INTERRUPTED.format(progress=None, wait="time.sleep(1)", work=work))
                self.assertEqual((done.stdout, done.stderr), ("stopped 1.0\n", ""))

    def test_long_work_shows_a_bar(self):
        program = INTERRUPTED.format(progress=True, wait="shown.wait()", work="ts.expand(v, 30)")
        watch = """
    import io, sys, threading
    shown = threading.Event()

    class Terminal(io.StringIO):
        def write(self, text):
            if "tessera:" in text and "%|" in text:
                shown.set()

    sys.stderr = Terminal()
"""
        self.assertEqual(in_new_process(watch + program).stdout, "stopped 1.0\n")

    def test_threads_share_a_prepared_function(self):
        batch = ts.jit(lambda v: ts.vmap(coefficients)(v)[:, :3])
        doubled = ts.jit(lambda v: np.sort(v, axis=0) * 2)

        def work(seed):
            v = triangles(500 + seed % 3, seed)
            self.close(batch(v), first_integrals(v))
            self.close(doubled(v), np.sort(v, axis=0) * 2)

        with concurrent.futures.ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(60)))

    def test_a_child_of_fork_computes(self):
        done = in_new_process("""
            import multiprocessing, threading, numpy as np, tessera as ts
            from support import coefficients, first_integrals, triangles
            batch = ts.jit(ts.vmap(coefficients))
            v = triangles(30_000)
            earlier = batch(v)

            def work(seed):
                fresh = ts.expand(v, 2 + seed % 2, "volume * mgf(u)")[:, :3]
                square = v.reshape(-1, 300)[:300]
                return (np.array_equal(batch(v), earlier) and np.allclose(fresh, first_integrals(v))
                        and np.allclose(ts.matmul(square, square), square @ square))

            def keep_busy():
                while not finished.is_set():
                    batch(v)

            finished = threading.Event()
            threading.Thread(target=keep_busy).start()
            try:
                with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as pool:
                    print(pool.map_async(work, range(6), 1).get(300), work(0))
            finally:
                finished.set()
        """)
        self.assertEqual(done.stdout, f"{[True] * 6} True\n")

    def test_a_driver_is_refused_after_fork(self):
        done = in_new_process("""
            import os, tessera as ts
            ts.ones(2).evaluate()
            if os.fork() == 0:
                try:
                    ts.ones(2, device="opencl")
                except ts.DeviceError as error:
                    print(error, ts.ones(2).device, flush=True)
                os._exit(0)
            os.wait()
        """)
        self.assertRegex(done.stdout, "after fork.*spawn.* cpu\n")

    def test_importing_loads_no_large_library(self):
        done = in_new_process(
            "import sys, tessera; print({'scipy', 'dask', 'tqdm', 'cloudpickle'} & set(sys.modules)); "
            "print('cpu.so' in open('/proc/self/maps').read())"
        )
        self.assertEqual(done.stdout, "set()\nFalse\n")


class ShowTest(Case):
    def test_without_the_window(self):
        with (
            mock.patch.dict(os.environ, PATH=str(self.folder)),
            self.assertRaisesRegex(ts.Error, "not installed"),
        ):
            ts.show(np.ones(3))

    @unittest.skipUnless(os.environ.get("TESSERA_GUI_PROGRAM"), "the window is not built")
    def test_the_window_opens_the_data(self):
        """The real window, told to export its plot and close."""
        plot = self.folder / "plot.csv"
        (self.folder / "tessera-gui").write_text(
            f'#!/bin/sh\nexec "$TESSERA_GUI_PROGRAM" "$@" --export {plot}\n'
        )
        (self.folder / "tessera-gui").chmod(0o755)
        self.enterContext(mock.patch.dict(os.environ, PATH=str(self.folder), DISPLAY=""))
        self.enterContext(mock.patch("tempfile.tempdir", str(self.folder)))
        for data, named, expected in [
            (ts.arange(20) ** 2, {}, ",19,361,"),
            (np.array([[[0, 0], [6, 0], [0, 7.0]]]), {}, "c_0_0 = 21"),
            (scipy.sparse.eye_array(3) * 2.5, {}, "2.5"),
            (None, {"height": np.arange(20) * 3}, ",19,57,"),
        ]:
            with self.subTest(expected):
                self.assertEqual(ts.show(data, **named).wait(120), 0)
                self.assertIn(expected, plot.read_text())
        self.assertRaises(ts.InputError, ts.show, {"a": 1})


if __name__ == "__main__":
    unittest.main()
