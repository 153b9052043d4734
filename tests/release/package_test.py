"""What `./run package` makes. fresh_root_test installs the .deb."""

import re
import unittest
from functools import partial

from support import HAS_GUI, SOURCE, Case, cached, commands_of, make_package, run


class PackageTest(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.packages = cls.folder / "build/packages"
        make_package("TGZ", cls.packages)
        [unpack] = [
            command for command in commands_of(SOURCE / "docs/install.md") if command.startswith("tar ")
        ]
        run("bash", "-c", unpack, cwd=cls.folder)
        [cls.prefix] = cls.folder.glob("tessera-*")

    def test_the_archive_runs_wherever_it_is_unpacked(self):
        tessera = partial(run, self.prefix / "bin/tessera", cwd=self.folder)
        self.assertEqual(self.check_main_job(tessera), self.prefix / "share/tessera/examples")
        if HAS_GUI:
            run(self.prefix / "bin/tessera-gui", "--page", "taylor", "--export", self.folder / "plot.svg")
            self.assertIn("</text>", (self.folder / "plot.svg").read_text())

    def test_each_public_header_compiles_alone(self):
        headers = sorted(self.prefix.glob("include/tessera/*.h"))
        self.assertEqual([h.name for h in headers], sorted(h.name for h in SOURCE.glob("include/tessera/*")))
        for header in headers:
            run(
                *(cached("CMAKE_CXX_COMPILER"), "-std=c++20", "-Wall", "-Wextra", "-Werror", "-fsyntax-only"),
                *(f"-I{header.parent}/detail", "-isystem/usr/include/eigen3", "-include", header),
                *("-xc++", "/dev/null"),
            )

    def test_the_deb_has_the_same_files_and_needs_no_cuda(self):
        deb = make_package("DEB", self.packages)
        run("dpkg-deb", "--extract", deb, self.folder / "deb")

        def files_in(folder):
            return sorted(file.relative_to(folder) for file in folder.rglob("*") if file.is_file())

        self.assertEqual(files_in(self.folder / "deb/usr"), files_in(self.prefix))
        depends = re.findall(r"(?:^|, )([^ ,\n]+)", run("dpkg-deb", "--field", deb, "Depends"))
        for library in ("libfftw3", "libumfpack", "libsleef", "libtbb", "libflint", "libpugixml"):
            self.assertTrue(any(name.startswith(library) for name in depends), library)
        self.assertEqual([name for name in depends if re.search("cuda|nvidia|llvm|-dev$", name)], [])


if __name__ == "__main__":
    unittest.main()
