"""Installs the build as the manual says, and uses the copy from outside the checkout."""

import json
import re
import shlex
import shutil
import unittest
from functools import partial

from support import BUILD, HAS_GUI, SOURCE, Case, blocks_of, cached, commands_of, run

# What the C++ of a page takes for granted. The code of devices.md needs a driver, so it is only compiled.
GIVEN = {
    "library.md": "",
    "sparse.md": """
#include <tessera/io.h>
        const Eigen::SparseMatrix<double> a = tessera::sparse::toEigen(
            tessera::io::parseTypedMatrix("[2 1; 1 3]").matrix), next = 2 * a;
        const auto values = tessera::HostArray::of<double>({4, 1, 1, 3}, {1, 4});
        const auto b = tessera::sparse::ones(2);""",
    "devices.md": """
        return;
        using namespace tessera;
        const auto device = DeviceRegistry().open("opencl");
        const auto queue = device->createQueue(0);
        const std::int64_t n = 8;
        const Buffer buffer = device->allocate(4 * n);""",
}


class InstallTest(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        for name, target in [("build", BUILD), ("resources", SOURCE / "resources")]:
            (cls.folder / name).symlink_to(target)
        [install] = [
            c for c in commands_of(SOURCE / "docs/install.md") if c.startswith("cmake --install build ")
        ]
        run("bash", "-c", install, cwd=cls.folder, env={"HOME": str(cls.folder / "first")})
        (cls.folder / "build").unlink()
        cls.home = (cls.folder / "first").rename(cls.folder / "moved home")
        cls.prefix = cls.home / ".local"
        cls.programs = ["tessera", "tessera-gui"] if HAS_GUI else ["tessera"]

    def tessera(self, *arguments, **options):
        return run(self.prefix / "bin/tessera", *arguments, cwd=self.folder, **options)

    def libraries_loaded_by(self, program, *arguments):
        log = self.folder / f"loaded-by-{program}"
        env = {"LD_DEBUG": "files", "LD_DEBUG_OUTPUT": str(log), "QT_QPA_PLATFORM": "offscreen"}
        run(self.prefix / "bin" / program, *arguments, cwd=self.folder, env=env)
        text = "".join(file.read_text() for file in self.folder.glob(log.name + ".*"))
        loaded = re.findall(r"calling init: (.*)", text)
        self.assertEqual([file for file in loaded if file.startswith((f"{BUILD}/", f"{SOURCE}/"))], [])
        return {file.rpartition("/")[2] for file in loaded if file.startswith(str(self.prefix))}

    def test_the_terminal_program_runs_the_main_job(self):
        self.assertEqual(self.check_main_job(self.tessera), self.prefix / "share/tessera/examples")

    def test_it_has_the_back_ends_of_the_build_and_loads_its_own(self):
        def devices(listing):
            return [(device["id"], device["usable"], device.get("reason")) for device in json.loads(listing)]

        built = run(BUILD / "bin/tessera", "devices", "--json")
        self.assertEqual(devices(self.tessera("devices", "--json")), devices(built))
        modules = {file.name for file in (BUILD / "lib/tessera").iterdir()}
        self.assertEqual({file.name for file in self.prefix.glob("lib*/**/tessera/*.so")}, modules)
        self.assertIn("cpu.so", self.libraries_loaded_by("tessera", "devices"))

    @unittest.skipUnless((BUILD / "lib/tessera/matlab.so").exists(), "there is no matio")
    def test_it_loads_its_own_matlab_module(self):
        file = SOURCE / "tests/fuzz/seeds/matlab/dense.mat"
        self.assertIn("matlab.so", self.libraries_loaded_by("tessera", "eval", "a", "--load", f"a={file}"))

    def test_no_search_path_names_the_build_or_the_current_folder(self):
        for file in [*self.prefix.glob("bin/*"), *self.prefix.rglob("*.so")]:
            for path in re.findall(r"path: \[(.*)\]", run("readelf", "-d", file)):
                for folder in path.split(":"):
                    self.assertRegex(folder, r"^(\$ORIGIN|/)", file)
                    self.assertFalse(folder.startswith((f"{BUILD}/", f"{SOURCE}/")), file)

    @unittest.skipUnless(HAS_GUI, "there is no window")
    def test_the_window_runs_its_example(self):
        loaded = self.libraries_loaded_by("tessera-gui", "--page", "taylor", "--export", "plot.svg")
        self.assertIn("cpu.so", loaded)
        self.assertIn("</text>", (self.folder / "plot.svg").read_text())

    @unittest.skipUnless(HAS_GUI, "there is no window")
    def test_the_desktop_knows_the_window_and_its_workspaces(self):
        share = self.prefix / "share"
        file = share / "applications/tessera-gui.desktop"
        self.assertEqual(run("desktop-file-validate", file), "")
        entry = dict(re.findall(r"^(\w+)=(.*)", file.read_text(), re.MULTILINE))
        self.assertTrue((self.prefix / "bin" / entry["Exec"].split()[0]).exists())
        self.assertTrue((share / f"icons/hicolor/scalable/apps/{entry['Icon']}.svg").exists())
        run("update-mime-database", share / "mime", env={"PKGSYSTEM_ENABLE_FSYNC": "0"})
        run("update-desktop-database", share / "applications")
        [kind] = re.findall(r"^\d+:(.*):\*\.tessera$", (share / "mime/globs2").read_text(), re.MULTILINE)
        self.assertIn(f"{kind}={file.name};", (share / "applications/mimeinfo.cache").read_text())

    def test_the_man_pages_have_each_option(self):
        commands = re.findall(r"^  ([a-z]+) ", self.tessera("--help"), re.MULTILINE)
        self.assertIn("taylor", commands)
        for program in self.programs:
            file = self.prefix / f"share/man/man1/{program}.1"
            self.assertEqual(run("sh", "-c", 'groff -man -ww -z "$0" 2>&1', file), "")
            page = run("groff", "-man", "-Tascii", "-P-cbou", "-rLL=500n", file)
            self.assertNotIn(str(BUILD), page)
            for command in [[]] + [[name] for name in commands if program == "tessera"]:
                for option in re.findall(
                    r"--[a-z-]+", run(self.prefix / "bin" / program, *command, "--help")
                ):
                    self.assertIn(option, page)

    def completions(self, line):
        words = line.split(" ")
        script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
            _tessera "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
        file = self.prefix / "share/bash-completion/completions" / words[0]
        return run("bash", "-c", script, file, self.prefix / "bin" / words[0], *words[1:]).split()

    def test_completion(self):
        for line, expected in {
            "tessera t": "taylor",
            "tessera taylor in.npy --form": "--formula --formula-file",
            "tessera taylor --device ": "auto cpu cuda opencl reference",
            "tessera eval --precision ": "f64 f32",
            "tessera solve --method = q": "qr",
            "tessera bench mandelbrot": "mandelbrot mandelbrot-masks",
            "tessera taylor --order ": "",
            "tessera taylor --sum ": "",  # which leaves it to the names of files
            "tessera-gui --page b": "body benchmarks",
            "tessera-gui --theme ": "system light dark",
        }.items():
            if line.split()[0] in self.programs:
                with self.subTest(line=line):
                    self.assertCountEqual(self.completions(line), expected.split())

    def test_an_outside_project_finds_the_library(self):
        shutil.copytree(self.prefix / "share/tessera/examples/cpp", self.folder / "examples/cpp")
        env = {
            "HOME": str(self.home),
            "CMAKE_GENERATOR": cached("CMAKE_GENERATOR"),
            "CXX": cached("CMAKE_CXX_COMPILER"),
            "CXXFLAGS": cached("CMAKE_CXX_FLAGS"),  # a sanitizer needs its runtime in the program
        }
        run("bash", "-ec", "\n".join(commands_of(SOURCE / "docs/library.md")), cwd=self.folder, env=env)
        self.check_example_program(self.folder / "example-build/example")

    def test_the_cpp_of_the_manual(self):
        pages = {page.name: "".join(blocks_of(page, "cpp")) for page in (SOURCE / "docs").glob("*.md")}
        bodies = "".join(f"[] {{{GIVEN[name]}\n{code}}}();\n" for name, code in pages.items() if code)
        include = re.compile(r"^#include .*\n", re.MULTILINE)
        source = "".join(include.findall(bodies)) + f"int main() {{\n{include.sub('', bodies)}}}\n"
        (self.folder / "manual.cpp").write_text(source)
        [library] = self.prefix.rglob("libtessera.so")
        folders = [self.prefix / "include", self.prefix / "include/tessera/detail", "/usr/include/eigen3"]
        compiler = [cached("CMAKE_CXX_COMPILER"), "-std=c++20", *shlex.split(cached("CMAKE_CXX_FLAGS"))]
        compile_here = partial(run, *compiler, *(f"-I{folder}" for folder in folders), cwd=self.folder)
        compile_here("manual.cpp", library, f"-Wl,-rpath,{library.parent}", "-o", "manual")
        run(self.folder / "manual", cwd=self.folder)

    def test_the_headers_need_only_the_standard_library(self):
        folder = self.prefix / "include/tessera"
        foreign = {
            (file.name, name)
            for file in folder.rglob("*.h")
            for name in re.findall(r'^#include [<"]([^>"]*[./][^>"]*)', file.read_text(), re.MULTILINE)
            if not (folder / "detail" / name).exists()
        }
        self.assertEqual(
            foreign, {("eigen.h", "Eigen/SparseCore"), ("tessera.h", "stddef.h"), ("tessera.h", "stdint.h")}
        )


if __name__ == "__main__":
    unittest.main()
