"""Taylor series in mpmath, as an oracle that shares no method with Tessera.

A function of a series is its one-variable expansion in closed form, evaluated by Horner's rule.
"""

import itertools
import math

from mpmath import mp, mpf


class Series:
    """Coefficients by their powers."""

    def __init__(self, terms, order):
        self.terms = terms
        self.order = order
        self.origin = (0,) * len(next(iter(terms)))

    @property
    def value(self):
        return self.terms.get(self.origin, mpf(0))

    def like(self, x):
        return x if isinstance(x, Series) else Series({self.origin: mpf(x)}, self.order)

    def __add__(self, other):
        terms = dict(self.terms)
        for powers, c in self.like(other).terms.items():
            terms[powers] = terms.get(powers, 0) + c
        return Series(terms, self.order)

    def __mul__(self, other):
        terms = {self.origin: mpf(0)}
        for (p, a), (q, b) in itertools.product(self.terms.items(), self.like(other).terms.items()):
            if a and b and sum(p) + sum(q) <= self.order:
                powers = tuple(map(sum, zip(p, q, strict=True)))
                terms[powers] = terms.get(powers, 0) + a * b
        return Series(terms, self.order)

    def __neg__(self):
        return self * -1

    def __sub__(self, other):
        return self + -self.like(other)

    def __truediv__(self, other):
        return self * self.like(other) ** -1

    def __pow__(self, exponent):
        p = self.like(exponent).value
        x = self.value
        if x < 0 and p != int(p):
            raise ValueError("a fractional power of a negative number")
        if x == 0 and (p < 0 or p != int(p)):
            raise ZeroDivisionError
        return self.through(lambda k: mp.binomial(p, k) * x ** (p - k) if mp.binomial(p, k) else 0)

    def through(self, coefficient):
        """The sum of coefficient(k) times the k-th power of the increment."""
        increment = Series(self.terms | {self.origin: mpf(0)}, self.order)
        constant = not any(increment.terms.values())
        result = self.like(0)
        for k in range(0 if constant else self.order, -1, -1):
            result = result * increment + coefficient(k)
        return result

    def integrated(self, value, slope):
        """f(self), from f's value and its derivative as a function of a series."""
        rate = slope(Series({(0,): self.value, (1,): mpf(1)}, max(self.order, 1))).terms
        return self.through(lambda k: rate.get((k - 1,), mpf(0)) / k if k else value)


def cyclic(a, *derivatives):
    return a.through(lambda k: derivatives[k % len(derivatives)] / math.factorial(k))


def exp(a):
    if abs(a.value) > 1e4:
        raise OverflowError
    return cyclic(a, mp.exp(a.value))


def log(a):
    if a.value < 0:
        raise ValueError("the logarithm of a negative number")
    return a.integrated(mp.log(a.value), lambda x: x**-1)


def sin(a):
    sine, cosine = mp.sin(a.value), mp.cos(a.value)
    return cyclic(a, sine, cosine, -sine, -cosine)


def cos(a):
    sine, cosine = mp.sin(a.value), mp.cos(a.value)
    return cyclic(a, cosine, -sine, -cosine, sine)


def asin(a):
    if abs(a.value) > 1:
        raise ValueError("the arcsine of more than 1")
    return a.integrated(mp.asin(a.value), lambda x: (-x * x + 1) ** -0.5)


FUNCTIONS = {
    "exp": exp,
    "log": log,
    "sin": sin,
    "cos": cos,
    "asin": asin,
    "acos": lambda a: -asin(a) + mp.pi / 2,
    "expm1": lambda a: exp(a) - 1,
    "log1p": lambda a: log(a + 1),
    "sqrt": lambda a: a**0.5,
    "abs": lambda a: (a * a) ** 0.5,
    "tan": lambda a: sin(a) / cos(a),
    "sinh": lambda a: (exp(a) - exp(-a)) / 2,
    "cosh": lambda a: (exp(a) + exp(-a)) / 2,
    "tanh": lambda a: (exp(a * 2) - 1) / (exp(a * 2) + 1),
    "atan": lambda a: a.integrated(mp.atan(a.value), lambda x: (x * x + 1) ** -1),
    "erf": lambda a: a.integrated(mp.erf(a.value), lambda x: exp(-x * x) * (2 / mp.sqrt(mp.pi))),
}


def mgf(w, vertices):
    """exp(t[0]) times the sum of h_m(t - t[0]) n! / (n + m)!, for the nodes t = w . v."""
    nodes = [sum((x * c for x, c in zip(w, vertex, strict=True)), w[0].like(0)) for vertex in vertices]
    n = len(nodes) - 1
    if any(node.value for node in nodes):
        if len({node.value for node in nodes}) <= n:
            raise ZeroDivisionError
        quotients = [exp(t) / math.prod((t - s for s in nodes if s is not t), start=t.like(1)) for t in nodes]
        return sum(quotients[1:], quotients[0]) * math.factorial(n)
    h = [nodes[0].like(1)] + [nodes[0].like(0)] * nodes[0].order
    for node, m in itertools.product(nodes, range(1, len(h))):
        h[m] = h[m] + node * h[m - 1]
    return sum((h[m] * (mpf(math.factorial(n)) / math.factorial(n + m)) for m in range(1, len(h))), h[0])
