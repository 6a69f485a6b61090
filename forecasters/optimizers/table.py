"""The optimizers by name."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from walkcast.forecasters.optimizers.population import Method


@dataclass(frozen=True)
class Optimizer:
    """`method` is a `module:function` of `methods/`. A Pareto optimizer uses every score."""

    method: str
    summary: str
    pareto: bool = False

    def load(self) -> "Method":
        return resolve_name(f"{__package__}.methods.{self.method}")


OPTIMIZERS = {
    "fbio": Optimizer("fbio:investigation", "forensic-based investigation"),
    "mpa": Optimizer("mpa:marine_predators", "marine predators"),
    "gwo": Optimizer("gwo:grey_wolves", "grey wolves"),
    "mowoa": Optimizer("mowoa:pareto_whales", "multi-objective whales", pareto=True),
    "pso": Optimizer("pso:particle_swarm", "particle swarm"),
    "ao": Optimizer("ao:aquila", "Aquila eagles"),
    "alo": Optimizer("alo:ant_lions", "ant lions"),
    "bbo": Optimizer("bbo:biogeography", "biogeography-based migration"),
    "bro": Optimizer("bro:battle_royale", "battle royale"),
    "woa": Optimizer("woa:whales", "whales"),
    "random": Optimizer("uniform:random_search", "random search, the control"),
}
