"""Writes _table.pyi, the type stubs of the table's functions, beside the built module in the given folder."""

import ast
import importlib.util
import sys
from pathlib import Path


def stub_of(signature: str) -> str:
    [function] = ast.parse(f"def {signature}: ...").body
    assert isinstance(function, ast.FunctionDef)
    for node in ast.walk(function):
        if isinstance(node, ast.arg):
            node.annotation = ast.Name("_Any")
    function.returns = ast.Name("_Any")
    return ast.unparse(function)


def main() -> None:
    folder = Path(sys.argv[1])
    spec = importlib.util.spec_from_file_location("_core", next(folder.glob("_core.*.so")))
    assert spec and spec.loader
    core = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(core)
    table = core.table()
    stubs = [stub_of(signature) for _, signature, _, in_scripts in table.values() if in_scripts]
    (folder / "_table.pyi").write_text("\n".join(["from typing import Any as _Any", *stubs, ""]))


if __name__ == "__main__":
    main()
