"""Calls each function of a script beside its original in NumPy or SciPy, and prints where they differ.

The default device is `reference`, which compiles nothing and so takes seconds. The checks in test_*.py
follow, among them those against scikit-image.
"""

import argparse
import re
import subprocess
import sys
import unittest
import warnings
from pathlib import Path

import numpy as np
from calls import all_calls
from differences import is_deliberate
from originals import ORIGINALS, has_namesake
from scripts import TYPES, ScriptTest, results_in

MANUAL = Path(__file__).resolve().parents[2] / "docs/arrays.md"
BATCH = 40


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


def by_tessera(calls, options):
    """For each call a list of arrays, or the message. One script makes them all, a line for each."""
    names = [f"r{k}" for k in range(len(calls))]
    lines = [f"{name} = {call}" for name, call in zip(names, calls, strict=True)]
    lines.append(f"[{', '.join(names)}, [0, [0]]]")  # the last item keeps the others from being stacked
    command = [
        options.program,
        "eval",
        "\n".join(lines),
        "--json",
        "--device",
        options.device,
        "--threads",
        "1",
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        blamed = re.match(r"error: script:(\d+):\d+: (.*)", done.stderr)
        if not blamed or int(blamed[1]) > len(calls):
            sys.exit(f"{calls} ended with status {done.returncode}: {done.stderr}")
        k = int(blamed[1]) - 1
        others = by_tessera(calls[:k] + calls[k + 1 :], options) if len(calls) > 1 else []
        return [*others[:k], blamed[2], *others[k:]]
    return results_in(done.stdout, len(calls))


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


def difference(ours, theirs, each_alone):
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
            return f"value ({wrong.size}): " + "; ".join(
                f"[{k}] {a.flat[k]} for {b.flat[k]}" for k in wrong[:4]
            )
    for a, b in zip(ours, theirs, strict=True):
        if a.dtype != b.dtype and b.dtype in TYPES.values():
            return f"type: {a.dtype} for {b.dtype}"
    return None


def differences(calls, options):
    """Each call that differs, and how. A refusal ends a script, so one that is expected goes alone."""
    theirs = {call: by_original(call) for call in calls}
    batches = [[call] for call in calls if isinstance(theirs[call], Exception)]
    accepted = [call for call in calls if not isinstance(theirs[call], Exception)]
    batches += [accepted[k : k + BATCH] for k in range(0, len(accepted), BATCH)]
    for batch in batches:
        for call, ours in zip(batch, by_tessera(batch, options), strict=True):
            if found := difference(ours, theirs[call], calls[call]):
                yield call, found


def never_called():
    """The manual's functions that have a namesake in NumPy or SciPy, and no call here."""
    table = MANUAL.read_text().partition("| Family | Functions |")[2].partition("\n\n")[0]
    names = " ".join(re.findall(r"`(.*?)`", table)).split()
    if not names:
        sys.exit(f"{MANUAL} has no table of functions")
    called = set(re.findall(r"(\w+)\(", " ".join(call for call, _ in all_calls())))
    return [name for name in names if has_namesake(name) and name not in called]


def scripts_pass(options):
    ScriptTest.program, ScriptTest.device = options.program, options.device
    loader = unittest.TestLoader()
    loader.testNamePatterns = [f"*{options.only}*"]
    return unittest.TextTestRunner().run(loader.discover(Path(__file__).parent)).wasSuccessful()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--device", default="reference")
    parser.add_argument(
        "--only", default="", help="a regular expression that picks calls, or a part of a test's name"
    )
    options = parser.parse_args()
    if missing := never_called():
        sys.exit(f"calls.py lacks {', '.join(missing)}")
    calls = {call: alone for call, alone in all_calls() if re.search(options.only, call)}
    found = list(differences(calls, options))
    unexplained = [(call, how) for call, how in found if not is_deliberate(call, how)]
    for call, how in unexplained:
        print(f"{call}\n    {how}")
    deliberate = len(found) - len(unexplained)
    print(f"{len(calls)} calls: {deliberate} differ as the manual says, and {len(unexplained)} otherwise")
    return 0 if scripts_pass(options) and not unexplained else 1


if __name__ == "__main__":
    sys.exit(main())
