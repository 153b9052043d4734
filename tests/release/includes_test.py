"""Which folder may include which, and where the headers of the large libraries may appear."""

import re
import unittest

from support import SOURCE

# A folder may also include whatever its listed folders may. A key covers its subfolders, unless they have
# keys of their own.
MAY_INCLUDE = {
    "core/base": [],
    "core/lang": ["core/base"],
    "core/kernel": ["core/base"],
    "core/device": ["core/kernel"],
    "core/mesh": ["core/base"],
    "core/series": ["core/lang", "core/device"],
    "core/array": ["core/series"],
    "core/sparse": ["core/array"],
    "core/script": ["core/sparse"],
    "core/taylor": ["core/script"],
    "core/moments": ["core/taylor", "core/mesh"],
    "core/io": ["core/mesh", "core/sparse"],
    "core/bench": ["core/moments", "core/io"],
    "core/embed": ["core/moments", "core/io"],
    "bindings": ["core/embed", "include"],
    "include": ["core/moments", "core/io"],
    "gpu/cpu_jit": ["core/sparse"],
    "gpu/opencl": ["core/sparse"],
    "gpu/cuda": ["core/sparse", "gpu/thrust"],
    "gpu/thrust": ["core/sparse"],
    "ui/common": ["core/bench"],
    "ui/plots": ["ui/common"],
    "ui/pages": ["ui/plots"],
    "ui/shell": ["ui/pages"],
    "app": ["ui/shell"],
    "examples": [],
}

# Host Thrust is a contestant in the benchmarks, and implements their interface.
EXCEPTIONS = ["gpu/thrust/host_library.h includes core/bench/host_library.h"]

# Headers, and the only paths that may include them.
CONFINED = {
    r"Q[A-Z]|Qt": ("ui/", "app/gui_"),
    r"ui/": ("ui/", "app/gui_"),
    r"cgif|libimagequant": ("ui/plots/movie.cpp",),
    r"llvm": ("gpu/cpu_jit/",),
    r"CL/|boost/compute": ("gpu/opencl/",),
    r"cu(da|blas|fft|solver|sparse)|nvrtc|nvml\.h": ("gpu/cuda/", "gpu/thrust/"),
    r"thrust/": ("gpu/thrust/",),
    r"Eigen/": ("core/sparse/eigen.h",),
    r"CGAL/": ("core/io/mesh/triangulation.cpp",),
    r"nanobind/": ("bindings/python/",),
    r"CLI/": ("app/terminal_main.cpp",),
    r"tessera/": ("examples/",),
}


def folder_of(path):
    path = path.replace(
        "core/routines/", "core/device/"
    )  # the host's own device calls them, so they are one layer
    return max((key for key in MAY_INCLUDE if path.startswith(key + "/")), key=len, default=None)


def reachable(folder):
    return {folder}.union(*map(reachable, MAY_INCLUDE[folder]))


def allowed(path, header, quoted):
    own = quoted or folder_of(header)
    if own and (".." in header or folder_of(header) not in reachable(folder_of(path))):
        return False
    return all(path.startswith(places) for name, places in CONFINED.items() if re.match(name, header))


def breaches(path, text):
    if folder_of(path) is None:
        return [f"{path} is in a folder that has no rule"]
    included = re.findall(r'^\s*#\s*include\s*([<"])([^>"]+)', text, re.MULTILINE)
    return [f"{path} includes {name}" for mark, name in included if not allowed(path, name, mark == '"')]


class IncludesTest(unittest.TestCase):
    def test_the_sources_keep_the_rules(self):
        tops = {key.partition("/")[0] for key in MAY_INCLUDE}
        files = [f for top in tops for f in (SOURCE / top).rglob("*") if f.suffix in (".h", ".cpp", ".cu")]
        self.assertGreater(len(files), 100)
        found = [line for f in files for line in breaches(str(f.relative_to(SOURCE)), f.read_text())]
        self.assertCountEqual(found, EXCEPTIONS)

    def test_each_kind_of_breach_is_seen(self):
        for path, header in [
            ("core/base/a.cpp", '"core/lang/parser.h"'),
            ("core/base/a.cpp", "<core/lang/parser.h>"),
            ("core/base/a.cpp", '"core/base/../lang/parser.h"'),
            ("core/array/a.h", '"core/taylor/job.h"'),
            ("core/new/a.cpp", "<vector>"),
            ("core/io/a.cpp", "<QString>"),
            ("core/device/a.cpp", "<cuda.h>"),
            ("core/kernel/a.cpp", "<llvm/IR/Module.h>"),
            ("gpu/cpu_jit/a.cpp", '"gpu/cuda/driver.h"'),
            ("ui/common/a.cpp", '"ui/pages/page.h"'),
            ("ui/pages/a.cpp", "<cgif.h>"),
            ("app/eval_command.cpp", '"ui/common/ticks.h"'),
            ("examples/cpp/a.cpp", '"core/array/arrays.h"'),
        ]:
            with self.subTest(path=path, header=header):
                self.assertEqual(len(breaches(path, f"#include {header}\n")), 1)


if __name__ == "__main__":
    unittest.main()
