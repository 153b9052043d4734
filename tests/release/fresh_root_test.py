"""The README's two commands and the .deb, each in a minimal Debian 12 root, to prove their package lists.

docs/testing.md lists the variables that it reads.
"""

import os
import shlex
import shutil
import subprocess
import time
import unittest
from functools import partial
from pathlib import Path

from support import SOURCE, Case, make_package, run

# The mounts belong to the command alone, and end with it.
ENTER = """root=$0
mount -t proc proc "$root/proc"
mount -t sysfs -o ro sysfs "$root/sys"
mount -t devpts -o newinstance,ptmxmode=666 devpts "$root/dev/pts"
[ -z "${CCACHE_DIR:-}" ] || mount --bind "$CCACHE_DIR" "$root/ccache"
exec chroot "$root" env -i "$@"
"""


def command_in(root, *command):
    # The locale is part of ccache's keys.
    passed = ("CCACHE_", "DISPLAY", "LANG", "LC_", "TESSERA_CMAKE_OPTIONS", "http_proxy", "PIP_INDEX_URL")
    variables = [f"{name}={value}" for name, value in os.environ.items() if name.startswith(passed)]
    variables += [
        "PATH=/usr/sbin:/usr/bin",
        "HOME=/root",
        "CCACHE_DIR=/ccache",
        "DEBIAN_FRONTEND=noninteractive",
    ]
    return ["unshare", "--mount", "sh", "-ec", ENTER, root, *variables, *command]


def run_in(root, *command):
    return run(*command_in(root, *command))


def install_in(root, package):
    run_in(root, "apt-get", "update")
    run_in(root, "apt-get", "install", "-y", "--no-install-recommends", package)


@unittest.skipUnless(os.geteuid() == 0, "debootstrap and chroot need root")
class FreshRootTest(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.base = cls.folder / "base"
        mirror = os.environ.get("TESSERA_DEBIAN_MIRROR", "").split()
        run("/usr/sbin/debootstrap", "--variant=minbase", "bookworm", cls.base, *mirror)
        if sources := os.environ.get("TESSERA_APT_SOURCES"):
            (cls.base / "etc/apt/sources.list").unlink()
            shutil.copy(sources, cls.base / "etc/apt/sources.list.d")
        shutil.copy("/etc/hosts", cls.base / "etc")
        shutil.copy(os.environ["XAUTHORITY"], cls.base / "root/.Xauthority")  # the display is outside
        (cls.base / "etc/dpkg/dpkg.cfg.d/quick").write_text("force-unsafe-io\n")
        (cls.base / "ccache").mkdir()
        if certificates := os.environ.get("PIP_CERT"):
            shutil.copy(certificates, cls.base / "etc/pip.crt")
            (cls.base / "etc/pip.conf").write_text("[global]\ncert = /etc/pip.crt\n")

    def fresh_root(self, name):
        run("cp", "-a", self.base, self.folder / name)
        return self.folder / name

    def test_the_deb_brings_all_that_it_needs(self):
        root = self.fresh_root("deb")
        install_in(root, "/tmp/" + make_package("DEB", root / "tmp").name)
        self.assertEqual(
            self.check_main_job(partial(run_in, root, "tessera")), Path("/usr/share/tessera/examples")
        )
        run_in(root, "tessera-gui", "--page", "taylor", "--export", "/tmp/plot.svg")
        self.assertIn("</text>", (root / "tmp/plot.svg").read_text())

    def test_a_server_and_then_the_two_commands_of_the_readme(self):
        root = self.fresh_root("clone")
        clone = root / SOURCE.relative_to("/")  # at the same path, so that ccache knows its files
        run("git", "clone", SOURCE, clone)
        if "CCACHE_DIR" in os.environ:
            install_in(root, "ccache")
        self.check_server(root, clone)
        self.check_window_opens(root)
        report = run_in(root, SOURCE / "run", "test", *shlex.split(os.environ.get("TESSERA_FRESH_TESTS", "")))
        print(report[report.index("Test project") :])
        self.assertIn("100% tests passed", report)

    def check_server(self, root, clone):
        run_in(root, SOURCE / "run", "build-server")
        self.assertNotRegex(run_in(root, "dpkg-query", "-W"), "qt6|cuda")
        run_in(root, "cmake", "--install", SOURCE / "build-server", "--prefix", "/opt/tessera")
        shutil.rmtree(clone / "build-server")
        tessera = partial(run_in, root, "/opt/tessera/bin/tessera")
        self.assertEqual(self.check_main_job(tessera), Path("/opt/tessera/share/tessera/examples"))
        self.assertIn("Build it with the CUDA Toolkit", tessera("devices"))

    def check_window_opens(self, root):
        log = self.folder / "run.log"
        with log.open("w") as output:
            window = subprocess.Popen(command_in(root, SOURCE / "run"), stdout=output, stderr=output)
        try:
            while '"Tessera")' not in run("xwininfo", "-root", "-tree"):
                self.assertIsNone(window.poll(), log.read_text()[-4000:])
                time.sleep(2)
            time.sleep(5)
            self.assertIsNone(window.poll(), log.read_text()[-4000:])
        finally:
            window.terminate()
            window.wait()
