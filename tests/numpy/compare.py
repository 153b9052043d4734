"""Calls each function of a script beside its original in NumPy 2 or SciPy, and prints where they differ.

Usage: compare.py PROGRAM [--device NAME] [--only PATTERN]
"""

import argparse
import json
import re
import subprocess
import sys
import warnings

import numpy as np
from calls import all_calls
from originals import ORIGINALS, deliberate_difference

TYPES = {name: ORIGINALS[name] for name in ("bool", "i32", "i64", "f32", "f64", "c64", "c128")}


def by_original(call):
    """A list of arrays, or the exception."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            result = eval(call, dict(ORIGINALS))
    except Exception as error:
        return error
    several = isinstance(result, tuple | list) and not call.startswith("shape(")
    if several and len({np.shape(x) for x in result}) > 1:
        return [np.asarray(x) for x in result]
    return [np.asarray(result)]


def array_of(value, kind):
    dtype = np.dtype(TYPES[kind["dtype"]])
    if dtype.kind != "c":
        return np.array(value, dtype).reshape(kind["shape"])
    return np.array(value, np.finfo(dtype).dtype).view(dtype).reshape(kind["shape"])


def by_tessera(call, options):
    """A list of arrays, or the message."""
    command = [options.program, "eval", f"({call})", "--json", "--device", options.device, "--threads", "1"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        sys.exit(f"{call} ended with status {done.returncode}: {done.stderr}")
    if done.returncode == 1:
        return done.stderr.splitlines()[0]
    result = json.loads(done.stdout)
    if "parts" in result:
        return [array_of(*pair) for pair in zip(result["value"], result["parts"], strict=True)]
    return [array_of(result["value"], result)]


def wrong_places(ours, theirs, each_alone):
    """Errors are relative to each number, or else to the largest finite one."""
    if ours.dtype.kind in "bi" and theirs.dtype.kind in "biu":
        return ours != theirs
    limits = max((np.finfo(x.dtype) for x in (ours, theirs) if x.dtype.kind in "fc"), key=lambda f: f.eps)
    a, b = ours.astype(complex), theirs.astype(complex)
    wrong = np.zeros(a.shape, bool)
    for x, y in (a.real, b.real), (a.imag, b.imag):
        size = abs(y) if each_alone else np.max(abs(b), where=np.isfinite(abs(b)), initial=0)
        bound = 64 * float(limits.eps) * size + 4 * float(limits.smallest_subnormal)
        wrong |= ~((x == y) | (np.isnan(x) & np.isnan(y)) | (np.isfinite(y) & (abs(x - y) <= bound)))
    return wrong


def difference(call, each_alone, options):
    theirs, ours = by_original(call), by_tessera(call, options)
    if isinstance(theirs, Exception):
        return None if isinstance(ours, str) else f"accepted: the original says {theirs}"
    if isinstance(ours, str):
        return f"refused: {ours}"
    if [x.shape for x in ours] != [x.shape for x in theirs]:
        return f"shape: {[x.shape for x in ours]} for {[x.shape for x in theirs]}"
    for a, b in zip(ours, theirs, strict=True):
        with np.errstate(all="ignore"):
            wrong = np.flatnonzero(wrong_places(a, b, each_alone))
        if wrong.size > 0:
            return f"value ({wrong.size}): " + "; ".join(f"[{k}] {a.flat[k]} for {b.flat[k]}" for k in wrong[:4])
        if a.dtype != b.dtype and b.dtype in TYPES.values():
            return f"type: {a.dtype} for {b.dtype}"
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--only", default="", help="a regular expression that picks calls")
    options = parser.parse_args()
    calls = [(call, alone) for call, alone in all_calls() if re.search(options.only, call)]
    deliberate = unexplained = 0
    for call, each_alone in calls:
        found = difference(call, each_alone, options)
        if found and deliberate_difference(call, found):
            deliberate += 1
        elif found:
            unexplained += 1
            print(f"{call}\n    {found}", flush=True)
    print(f"{len(calls)} calls: {deliberate} differ as the manual says, and {unexplained} otherwise")
    return 1 if unexplained else 0


if __name__ == "__main__":
    sys.exit(main())
