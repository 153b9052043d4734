"""The differences from NumPy and SciPy that docs/arrays.md lists. originals.py sets the other defaults."""

import re

from originals import IS_NUMPY_1

# A pattern for the call, and one for how it differs.
DELIBERATE = [
    # A value where the original raises.
    (
        r"^(sign|negative|subtract|round|quantile|percentile|convolve|cross|logsumexp)\(.*(True|> 1)",
        "^accepted",
    ),
    (r"^(logsumexp|quantile|percentile|lfilter)\(.*zeros", "^accepted"),
    (r"^(degrees|radians)\(.*(complex|j)|^i?fftshift\(array\(2\.5", "^accepted"),
    (r"^power\(", "^accepted.*negative integer powers"),
    (r"^lstsq\(", "^accepted.*3-dimensional"),
    (r"^lfilter\(", "^accepted.*int64"),
    (r"i32\) \+ 2\*\*40", "^accepted"),
    # Refusals.
    ("", "^refused.*(needs real numbers|a complex number does not fit)"),
    (r"array\(2\.5\)", "^refused.*(axis|axes|cov takes)"),
    (r"^lu\(", "^refused.*square"),
    # The original overflows, underflows or cancels on the way, or gives nan beside an infinity.
    (r"^(expm1|log1p|sign|square)\(complex", "^value"),
    (r"^(sigmoid\(array\(\[nan|corrcoef\(.*e-?100|quantile\(.*inf)", "^value"),
    (r"^(cos|tan)\(complex\(array\(\[inf", "^value"),
    (r"^(gammaln|betaln)\(array\(\[-inf", "^value"),
    # nan spreads.
    (r"^(interp|median_filter)\(array\(\[2, nan", "^value"),
    # Types of results. An empty shape is a tuple, which has none.
    (r"^(quantile|percentile|dot|cov|corrcoef|lstsq)\(|^shape\(array\(2\.5", "^type"),
    (r"^histogram\(.*(> 1|i32).*weights", "^(value|type)"),
    # Another function of the same name.
    (r"^resize\(", "^value"),
]

# Here Tessera is like NumPy 2, and NumPy 1.24 or SciPy 1.10 is not.
CHANGED_SINCE = [
    (r"^(floor|ceil|trunc|erf|sigmoid|expit|sinc|linspace)\(", "^type"),
    (r"^sign\(array\(\[0j|^power\(array\(\[0j|^clip\(.*, nan, 1\)|^logsumexp\(\[0, -40", "^value"),
    (r"^gamma\(", "^value.*nan for -?inf"),
    (r"^unique\(.*True, True, True", "^shape"),
    (r"^norm\(\[\], inf", "^accepted"),
    (r"^full\(2, 2\*\*40", "^refused"),
]


def is_deliberate(call, found):
    known = DELIBERATE + CHANGED_SINCE if IS_NUMPY_1 else DELIBERATE
    return any(re.search(where, call) and re.search(how, found) for where, how in known)
