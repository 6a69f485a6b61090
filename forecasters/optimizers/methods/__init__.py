"""One file for each optimizer: an endless stream of moves, and nothing but what its paper adds."""
