"""Making the weights of `chess-nn`."""
