"""Ways to split a window into components. This table imports none of them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Decomposer:
    """`function` is a `module:name` in this package; `request.Request` states what it must do."""

    function: str
    summary: str


DECOMPOSERS = {
    "vmd": Decomposer("vmd:vmd", "Variational mode decomposition into narrow frequency bands"),
    "ceemd": Decomposer("ensembles:ceemd", "Empirical modes, averaged over ± pairs of added noise"),
    "iceemdan": Decomposer("ensembles:iceemdan", "Empirical modes with noise adapted to each mode"),
    "dwt": Decomposer("dwt:dwt", "Discrete wavelet details and approximation"),
}
