"""The examples for Python, Julia, R, GNU parallel and Slurm. Julia and R are tried if they are installed."""

import shutil
import sys
import unittest

import numpy as np
from support import SOURCE, WITH_PROGRAMS, Case, run

EXAMPLES = SOURCE / "examples"


class LanguagesTest(unittest.TestCase):
    """Their right triangles have legs of 3 and 3 at the origin, and of 6 and 3 at (1, 1).

    The centroid lies a third of the way along each leg, and the variance along a leg a is a^2 / 18.
    """

    def lines_of(self, program, example):
        return run(program, EXAMPLES / example, env=WITH_PROGRAMS).splitlines()

    def test_python(self):
        self.assertEqual(
            self.lines_of(sys.executable, "python/read_results.py"),
            [
                "centroids [[1.0, 1.0], [3.0, 2.0]]",
                "variances of x [0.5, 2.0]",
                "volume 36",
                "reciprocals [inf, 1.0, 0.25]",
                "solution [0.375, 0.25]",
            ],
        )

    @unittest.skipUnless(shutil.which("julia"), "Julia is not installed")
    def test_julia(self):
        self.assertEqual(self.lines_of("julia", "julia/taylor.jl"), ["centroid 1.0 1.0", "centroid 3.0 2.0"])

    @unittest.skipUnless(shutil.which("Rscript"), "R is not installed")
    def test_r(self):
        self.assertEqual(
            self.lines_of("Rscript", "r/taylor.R"), ["small: mass 9 at 1 1", "large: mass 4.5 at 3 2"]
        )


class ShardsTest(Case):
    def setUp(self):
        self.parts = self.folder / f"parts of {self.id()}"
        self.joined = self.folder / f"{self.id()}.npy"
        self.env = WITH_PROGRAMS | {"HOME": str(self.folder)}

    def job(self, simplices, formula="volume * log(mgf(u))"):
        np.save(self.folder / "the input.npy", np.random.default_rng(1).random((simplices, 3, 2)))
        return [self.folder / "the input.npy", "--order", "4", "--formula", formula]

    def join(self, **options):
        return run(sys.executable, EXAMPLES / "shards/join.py", self.parts, self.joined, **options)

    def check_parts_equal_whole(self, job):
        self.join()
        run("tessera", "taylor", *job, "--device", "cpu", "-o", self.folder / "whole.npy", env=self.env)
        whole, joined = np.load(self.folder / "whole.npy"), np.load(self.joined)
        self.assertEqual(joined.shape, (len(np.load(job[0])), 15))
        self.assertEqual(joined.tobytes(), whole.tobytes())

    def test_parallel(self):
        job = self.job(1001)
        run(EXAMPLES / "shards/parallel.sh", self.parts, "cpu cpu cpu", *job, env=self.env)
        self.check_parts_equal_whole(job)

    def test_a_part_reads_only_its_own_rows(self):
        job = self.job(60_000)
        whole = np.load(job[0])
        whole[::500] += 3e3  # these need more precision, which a sample of all the rows decides how to give
        for stored in (whole, whole.astype(">f4"), whole.reshape(-1, 6)):
            np.save(job[0], stored)
            run(EXAMPLES / "shards/parallel.sh", self.parts, "cpu cpu cpu", *job, "--dim", "2", env=self.env)
            self.check_parts_equal_whole([*job, "--dim", "2"])
            shutil.rmtree(self.parts)

        # A row that cannot be used stops only the part that has it, and rows keep their numbers.
        whole[45_000] = np.nan
        np.save(job[0], whole)
        self.assertIn("\n20000,", run("tessera", "taylor", *job, "--shard", "1/3", env=self.env)[:200])
        said = run(
            "sh", "-c", 'tessera taylor "$@" 2>&1', "sh", *job, "--shard", "2/3", env=self.env, status=1
        )
        self.assertIn("simplex 45000 ", said)

    def test_more_parts_than_simplices(self):
        job = self.job(2)
        run(EXAMPLES / "shards/parallel.sh", self.parts, "cpu cpu cpu", *job, env=self.env)
        self.check_parts_equal_whole(job)

    def test_each_part_gets_its_device_and_a_failure_is_reported(self):
        run(EXAMPLES / "shards/parallel.sh", self.parts, "cpu cuda:99", *self.job(10), env=self.env, status=1)
        self.assertFalse((self.parts / "part-1-of-2.npy").exists())

    def test_the_tasks_of_an_array_job(self):
        """No Slurm takes part: each task gets the variable that Slurm would set."""
        job = self.job(100)
        for task in reversed(range(11)):  # 10 sorts before 2 as text
            if task == 0:
                self.join(status=1)
                self.assertFalse(self.joined.exists())
            env = self.env | {"SLURM_ARRAY_TASK_ID": str(task)}
            run(EXAMPLES / "shards/slurm.sh", self.parts, "11", *job, "--device", "cpu", env=env)
        self.check_parts_equal_whole(job)


if __name__ == "__main__":
    unittest.main()
