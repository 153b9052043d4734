"""The Julia package and R's use of the C interface. `./run test-release` brings both from conda-forge."""

import os
import re
import unittest

from support import BUILD, SOURCE, Case, blocks_of, run


class LanguagesTest(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.prefix = cls.folder / "a prefix"
        run("cmake", "--install", BUILD, "--prefix", cls.prefix)
        cls.package = cls.prefix / "share/tessera/julia"

    def julia(self, *arguments):
        env = {
            "PATH": f"{self.prefix / 'bin'}:{os.environ['PATH']}",
            "JULIA_DEPOT_PATH": f"{self.folder / 'depot'}:",
        }
        return run("julia", f"--project={self.package}", *arguments, env=env, cwd=SOURCE)

    def test_the_julia_package(self):
        self.assertEqual(self.julia(self.package / "test/runtests.jl").count("Test Summary"), 5)

    def test_the_manuals_julia(self):
        """A line such as `x  # gives 3` is checked."""
        for page in ("README.md", "docs/julia.md"):
            text = "".join(blocks_of(SOURCE / page, "julia"))
            self.assertIn("# gives", text)
            self.julia("-e", re.sub(r"(?m)^(\S[^#\n]*?) +# gives (.*)$", r"@assert (\1) ≈ \2", text))

    def test_r_calls_the_c_interface(self):
        printed = run("Rscript", self.prefix / "share/tessera/examples/r/expand.R", self.prefix)
        self.assertEqual(printed.splitlines(), ["area 4.5, centroid 1 1", "area 9, centroid 3 2"])


if __name__ == "__main__":
    unittest.main()
