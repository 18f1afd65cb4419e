"""The few distribution functions needed, since importing SciPy would cost more than a whole evaluation."""

import math
from statistics import NormalDist

from reportgen.tallies.rows import Floats

Z95 = NormalDist().inv_cdf(0.975)


def critical_z(tests: int) -> float:
    """The two-sided 5% point of the normal distribution after Bonferroni's correction."""
    return NormalDist().inv_cdf(1 - 0.025 / max(tests, 1))


def normal_p(z: float) -> float:
    """Two-sided."""
    return math.erfc(abs(z) / math.sqrt(2))


def student_p(t: float, freedom: float) -> float:
    """Two-sided."""
    return normal_p(t) if freedom > 1e7 else beta_cdf(freedom / (freedom + t * t), freedom / 2, 0.5)


def student_point(z: float, freedom: float) -> float:
    """The point of Student's t whose tail equals the normal's beyond z.

    Wallace's approximation (1959), inverted: at 95% it is 4% high at two degrees of freedom, 1% at five.
    """
    scaled = z * (8 * freedom + 3) / (8 * freedom + 1)
    return math.sqrt(freedom * math.expm1(min(scaled * scaled / freedom, 200)))


def binomial_p(successes: float, trials: float, chance: float) -> float:
    """Twice the smaller exact tail. The counts need not be whole."""
    failures = trials - successes
    at_least = beta_cdf(chance, successes, failures + 1) if successes > 0 else 1.0
    at_most = beta_cdf(1 - chance, failures, successes + 1) if failures > 0 else 1.0
    return min(1.0, 2 * min(at_least, at_most))


def beta_cdf(x: float, a: float, b: float) -> float:
    """The regularised incomplete beta function, by its continued fraction (DLMF 8.17.22)."""
    if not 0 < x < 1:
        return float(x >= 1)
    if x > (a + 1) / (a + b + 2) + 1e-12:  # by rounding, x and 1 - x can both lie just above their limits
        return 1 - beta_cdf(1 - x, b, a)
    logarithm = math.lgamma(a + b) - math.lgamma(a) - math.lgamma(b) + a * math.log(x) + b * math.log1p(-x)
    # Lentz's method. It needs about sqrt(max(a, b)) terms.
    fraction, upper, lower = 1.0, 1.0, 0.0
    for step in range(1, 1_000_000):
        m = step // 2
        term = (-(a + m) * (a + b + m) if step % 2 else m * (b - m)) * x / ((a + step - 1) * (a + step))
        lower = 1 / ((1 + term * lower) or 1e-300)
        upper = (1 + term / upper) or 1e-300
        fraction *= upper * lower
        if abs(upper * lower - 1) < 1e-15:
            break
    return math.exp(logarithm) / (a * fraction)


def quantile(ascending: Floats, share: float) -> float:
    """As NumPy's, which takes far longer over a few values than sorting them does."""
    if math.isnan(ascending[-1]):
        return math.nan
    place, part = divmod(share * (len(ascending) - 1), 1)
    low, high = (float(ascending[min(int(place) + step, len(ascending) - 1)]) for step in (0, 1))
    return low + (high - low) * part


def normal_point(p_value: float) -> float:
    """The z whose two-sided p-value this is."""
    return -NormalDist().inv_cdf(min(max(p_value, 1e-300), 1) / 2)
