"""Runs the manual's commands and scripts, and follows its links. install_test compiles its C++."""

import os
import re
import shlex
import unittest

import numpy as np
from support import BUILD, HAS_GUI, SOURCE, WITH_PROGRAMS, Case, blocks_of, commands_of, run

PAGES = [SOURCE / "README.md", SOURCE / "CHANGELOG.md", *sorted((SOURCE / "docs").glob("*.md"))]

# Commands that are not run here.
LEFT_OUT = [
    r"\./run( +#| test| build| lint| package| pictures|$)|sudo apt ",  # the slow tests and .ci/run
    r"cmake |example-build/",  # install_test
    r"tar ",  # package_test
    r"(\S+=\S+ )*ctest ",  # would run this test again
    r"\S+ report$",  # takes minutes; cuda_module_test runs a short one
    r"sbatch |.* \"cuda:0 ",  # need a cluster or GPUs; tools_test runs the scripts
    r"julia |Rscript ",  # tools_test
]

# These run with options that make them short, in place of their own.
SHORTENED = {" bench": " --device cpu --sizes 16", " check": " --device cpu"}

CORNERS = ["0 0 0", "1 0 0", "0 1 0", "0 0 1"]


def gmsh_tetrahedron():
    nodes = "".join(f"{k + 1} {corner}\n" for k, corner in enumerate(CORNERS))
    return (
        f"$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n4\n{nodes}$EndNodes\n"
        "$Elements\n1\n1 4 0 1 2 3 4\n$EndElements\n"
    )


def stl_tetrahedron():
    loops = ["".join(f"vertex {CORNERS[int(k)]}\n" for k in face) for face in ("021", "013", "032", "123")]
    facets = "".join(f"facet normal 0 0 0\nouter loop\n{loop}endloop\nendfacet\n" for loop in loops)
    return f"solid part\n{facets}endsolid part\n"


def rounded(text):
    """Processors differ in the last bits."""
    return re.sub(r"\d+\.\d+(e[-+]\d+)?", lambda number: f"{float(number[0]):.12g}", text)


def prose_of(page):
    return re.sub(r"^(```+).*?^\1$", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


class DocsTest(Case):
    @classmethod
    def setUpClass(cls):
        """Makes a folder that looks like a built clone, with the files that the pages suppose."""
        super().setUpClass()
        for name in ("resources", "docs", "examples"):
            (cls.folder / name).symlink_to(SOURCE / name)
        for name in ("build", "tessera-bundle"):
            (cls.folder / name).symlink_to(BUILD)
        (cls.folder / "run").symlink_to(BUILD / "bin/tessera")
        (cls.folder / "part.msh").write_text(gmsh_tetrahedron())
        (cls.folder / "part.stl").write_text(stl_tetrahedron())
        (cls.folder / "matrix.mtx").write_text("%%MatrixMarket matrix array real general\n2 2\n2\n1\n1\n2\n")
        np.save(cls.folder / "in.npy", np.random.default_rng(1).random((100, 3, 2)))
        cls.env = WITH_PROGRAMS | {"HOME": str(cls.folder)}

    def shell(self, command, status=0):
        return run("bash", "-eo", "pipefail", "-c", command, cwd=self.folder, env=self.env, status=status)

    def test_commands_succeed(self):
        left_out = "|".join(LEFT_OUT + ([] if HAS_GUI else [r"\S*tessera-gui "]))
        commands = [(page.name, c) for page in PAGES for c in commands_of(page) if not re.match(left_out, c)]
        self.assertGreater(len(commands), 15)
        for page, command in commands:
            with self.subTest(page=page, command=command):
                words = shlex.join(shlex.split(command, comments=True))
                more = "".join(options for word, options in SHORTENED.items() if word in words)
                self.shell(re.sub(r" --(device|sizes) \S+", "", words) + more if more else command)

    def test_transcripts_show_what_is_printed(self):
        """A line of three dots stands for any lines."""
        text = "".join(block for page in PAGES for block in blocks_of(page, "console"))
        exchanges = re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]
        self.assertGreater(len(exchanges), 2)
        for command, _, shown in (exchange.partition("\n") for exchange in exchanges):
            with self.subTest(command=command):
                printed = self.shell(f"exec 2>&1; {command}", status=int(shown.startswith("error:")))
                pattern = r"(.*\n)*".join(map(re.escape, rounded(shown).split("...\n")))
                self.assertRegex(rounded(printed), rf"\A{pattern}\Z")

    def test_scripts_run(self):
        uses = {
            "arrays.md": ["eval", "-f"],
            "transforms.md": ["eval", "-f"],
            "maps.md": ["eval", "-f"],
            "plots.md": ["eval", "-f"],
            "language.md": ["taylor", self.folder / "in.npy", "--order", "2", "--formula-file"],
        }
        for page in PAGES:
            for script in blocks_of(page, "python"):
                with self.subTest(page=page.name, script=script):
                    (self.folder / "script").write_text(script)
                    self.assertNotIn(
                        "nan", run(BUILD / "bin/tessera", *uses[page.name], self.folder / "script")
                    )

    def test_no_command_hides_in_another_kind_of_block(self):
        for page in PAGES:
            for block in (block for tag in ("", "bash", "shell") for block in blocks_of(page, tag)):
                self.assertNotRegex(block, r"(?m)^(\$ |\./run|tessera)", page.name)

    def test_links_lead_somewhere(self):
        for page in PAGES:
            for file, anchor in re.findall(
                r"\]\((?!http)([^)# ]*)#?([^) ]*)\)", re.sub("`[^`\n]*`", "", prose_of(page))
            ):
                with self.subTest(page=page.name, file=file, anchor=anchor):
                    target = page.parent / file if file else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors_of(target))

    def test_named_sources_exist(self):
        tops = "app|bindings|cmake|core|examples|gpu|include|resources|tests|ui"
        for page in PAGES:
            for path in re.findall(rf"`((?:{tops})/[a-z0-9_/.]+)`", prose_of(page)):
                self.assertTrue((SOURCE / path).exists(), f"{page.name} names {path}")

    def test_the_readme_lists_each_page(self):
        for page in PAGES[1:]:
            self.assertIn(f"]({os.path.relpath(page, SOURCE)})", PAGES[0].read_text())


if __name__ == "__main__":
    unittest.main()
