"""How sure a share is, given how few cases it was counted in."""

import math

Z = 1.96
"""Standard deviations on each side of a 95% interval."""


def wilson(share: float, size: float) -> tuple[float, float]:
    """The 95% interval of a share of ``size`` independent cases. It has a width even at 0.

    >>> [round(end, 3) for end in wilson(0, 30)]
    [0.0, 0.114]
    """
    spread = Z * math.sqrt(max(share * (1 - share), 0) / size + (Z / size / 2) ** 2)
    middle, scale = share + Z**2 / size / 2, 1 + Z**2 / size
    return max((middle - spread) / scale, 0.0), min((middle + spread) / scale, 1.0)
