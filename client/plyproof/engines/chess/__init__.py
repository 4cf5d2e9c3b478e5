"""The chess kernel: an exact bitboard search, compiled by numba. Importing any module here imports numba."""
