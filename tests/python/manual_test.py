"""Runs the Python of the README and the manual. The blocks of a page share their names."""

import re
import unittest

from support import SOURCE, Case, in_new_process


class ManualTest(Case):
    def test_each_block_runs(self):
        """A line such as `x  # gives 3` is checked."""
        (self.folder / "resources").symlink_to(SOURCE / "resources")
        for page in ("README.md", "docs/python.md"):
            blocks = re.findall(r"^```py\n(.*?)^```$", (SOURCE / page).read_text(), re.MULTILINE | re.DOTALL)
            self.assertTrue(blocks)
            text = re.sub(
                r"(?m)^([^\s#][^#\n]*?) +# gives (.*)$",
                r"np.testing.assert_allclose(\1, \2, atol=1e-12)",
                "".join(blocks),
            )
            self.assertIn("assert_allclose", text)
            in_new_process(f"import os\nos.chdir({str(self.folder)!r})\n{text}")


if __name__ == "__main__":
    unittest.main()
