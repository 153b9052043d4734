"""The wheel and `pip install git+file://...`, each in a new environment outside the checkout."""

import sys
import unittest
from pathlib import Path

from support import SOURCE, Case, run

MAIN_JOB = """
import numpy as np, tessera as ts
v = np.array([[[0.0, 0], [3, 0], [0, 6]]])
batch = ts.jit(ts.vmap(lambda v: ts.taylor(lambda u: ts.simplex_volume(v) * ts.mgf(u, v), np.zeros(2), 7)))
for rows in (np.asarray(batch(v)), ts.expand(v, order=7, formula="volume * mgf(u)")):
    np.testing.assert_allclose(rows[0, :3], [9, 9, 18])
np.testing.assert_allclose(ts.linalg.solve(2 * np.eye(50), np.ones(50)), 0.5)  # by OpenBLAS
np.testing.assert_allclose(ts.sparse.solve(np.ones((2, 1)), [1.0, 3]), [2])  # by SuiteSparse's module
print(*{line.split()[-1] for line in open("/proc/self/maps") if ".so" in line})
"""

# What the manylinux standard lets a wheel take from the system.
OF_ANY_SYSTEM = (
    "ld-linux",
    "libc.",
    "libm.",
    "libdl.",
    "librt.",
    "libpthread.",
    "libmvec.",
    "libstdc++.",
    "libgcc_s.",
    "libz.",
)


class WheelTest(Case):
    def installed(self, requirement):
        python = self.folder / self.id() / "bin/python"
        run(sys.executable, "-m", "venv", python.parents[1])
        run(python, "-m", "pip", "install", "--quiet", requirement)
        return python

    def libraries_of(self, python, program):
        return set(
            run(python, "-c", program, cwd=self.folder, env={"OCL_ICD_VENDORS": str(self.folder)}).split()
        )

    def test_the_wheel(self):
        wheel = Path(run(SOURCE / "run", "wheel").strip())
        self.assertLess(wheel.stat().st_size, 50e6)
        python = self.installed(wheel)
        own = self.libraries_of(python, MAIN_JOB) - self.libraries_of(
            python, "import numpy, bz2, lzma, hashlib, ctypes" + MAIN_JOB[MAIN_JOB.index("\nprint") :]
        )
        outside = [
            path
            for path in own
            if not path.startswith(str(self.folder))
            and not Path(path).name.startswith(OF_ANY_SYSTEM)
            and "lib-dynload" not in path
        ]
        self.assertEqual(outside, [])
        self.assertTrue(any(python.parents[1].glob("lib/*/site-packages/tessera/_table.pyi")))

    def test_from_git(self):
        self.assertTrue(self.libraries_of(self.installed(f"git+file://{SOURCE}"), MAIN_JOB))


if __name__ == "__main__":
    unittest.main()
