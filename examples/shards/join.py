#!/usr/bin/env python3
"""Joins the files part-K-of-N.npy of a folder into one .npy file, which need not fit in memory."""

import argparse
import sys
from pathlib import Path

import numpy as np


def parts_in(folder: Path) -> list[Path]:
    counts = {int(file.stem.rpartition("-")[2]) for file in folder.glob("part-*-of-*.npy")}
    if len(counts) != 1:
        sys.exit(f"error: {folder} holds the parts of {len(counts)} runs, and not of one")
    [count] = counts
    files = [folder / f"part-{k}-of-{count}.npy" for k in range(count)]
    if missing := [file.name for file in files if not file.exists()]:
        sys.exit(f"error: {folder} lacks {', '.join(missing)}")
    return files


def join(files: list[Path], output: Path) -> None:
    parts = [np.load(file, mmap_mode="r") for file in files]
    if len({(part.dtype, part.shape[1]) for part in parts}) != 1:
        sys.exit("error: the parts differ in their columns or precision")
    shape = (sum(len(part) for part in parts), parts[0].shape[1])
    header = {"descr": parts[0].dtype.str, "fortran_order": False, "shape": shape}
    unfinished = output.with_name(output.name + ".unfinished")
    with unfinished.open("wb") as stream:
        np.lib.format.write_array_header_1_0(stream, header)
        for part in parts:
            part.tofile(stream)
    unfinished.replace(output)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("output", type=Path)
    options = parser.parse_args()
    join(parts_in(options.folder), options.output)
