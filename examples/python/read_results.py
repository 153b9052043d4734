#!/usr/bin/env python3
"""Hands NumPy arrays to each of Tessera's commands, and reads .npy, CSV and JSON results back."""

import csv
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np


def tessera(*arguments: str | Path) -> str:
    """Gives the standard output. Tessera's own messages reach the terminal, and a failure raises."""
    return subprocess.run(["tessera", *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout


def expand(folder: Path) -> None:
    triangles = np.array([[[0, 0], [3, 0], [0, 3]], [[1, 1], [7, 1], [1, 4]]])  # (simplex, vertex, axis)
    np.save(folder / "triangles.npy", triangles)
    job = (
        "taylor",
        str(folder / "triangles.npy"),
        "--order",
        "2",
        "--formula",
        "log(mgf(u))",
        "--derivatives",
    )

    tessera(*job, "-o", folder / "cumulants.npy")
    cumulants = np.load(folder / "cumulants.npy")  # (simplex, coefficient)
    print("centroids", cumulants[:, 1:3].round(12).tolist())

    rows = csv.DictReader(tessera(*job).splitlines())  # CSV names its columns
    print("variances of x", [round(float(row["c_2_0"]), 12) for row in rows])


def measure(folder: Path) -> None:
    np.save(folder / "corner.npy", np.vstack([np.zeros(3), 6 * np.eye(3)]))
    body = json.loads(tessera("moments", folder / "corner.npy", "--json"))
    print("volume", round(body["measure"], 12))


def evaluate(folder: Path) -> None:
    np.save(folder / "x.npy", np.array([0.0, 1.0, 4.0]))
    result = json.loads(tessera("eval", "1 / x", "--load", f"x={folder / 'x.npy'}", "--json"))
    print("reciprocals", np.array(result["value"], dtype=float).tolist())  # float reads "inf" and "nan"


def solve(folder: Path) -> None:
    np.save(folder / "a.npy", np.array([[2.0, 1.0], [0.0, 4.0]]))  # or scipy.sparse.save_npz
    [solution] = json.loads(tessera("solve", folder / "a.npy", "--json"))["solutions"]
    print("solution", solution["x"])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        for step in (expand, measure, evaluate, solve):
            step(Path(name))
