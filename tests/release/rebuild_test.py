"""An outside project builds the last commit through FetchContent, with no Qt, CUDA Toolkit or OpenCL."""

import os
import shutil
import unittest

from support import CMAKE_OPTIONS, SOURCE, Case, run


class RebuildTest(Case):
    def test_fetch_content(self):
        project = shutil.copytree(SOURCE / "examples/cpp", self.folder / "project")
        build = self.folder / "build"
        run(
            *("cmake", "-G", "Ninja", "-S", project, "-B", build, *CMAKE_OPTIONS),
            f"-DTESSERA_GIT_URL={SOURCE.as_uri()}",
            f"-DTESSERA_GIT_TAG={run('git', '-C', SOURCE, 'rev-parse', 'HEAD').strip()}",
            "-DTESSERA_CUDA=OFF",
            "-DCMAKE_DISABLE_FIND_PACKAGE_Qt6=ON",
            "-DCMAKE_DISABLE_FIND_PACKAGE_OpenCL=ON",
        )
        run("cmake", "--build", build, "--target", "example", "-j", str(len(os.sched_getaffinity(0))))
        self.check_example_program(build / "example")

        run("cmake", "--install", build, "--prefix", self.folder / "prefix")
        self.assertFalse((self.folder / "prefix").exists(), "Tessera adds to the project's installation")


if __name__ == "__main__":
    unittest.main()
