// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

// Written by `make contracts` from plyproof/games/chess/network.py, which explains them.
int256 constant CLIP = 127;
int256 constant SHIFT = 12;
int256 constant BARE = 2000;
int256 constant GRAIN = 8;

// The hash of the code that Weights.install makes of plyproof/games/chess/network.bin.
bytes32 constant CREATION_HASH = 0x882b40f6bcec28b977688ea7c826287997d00c0d1b1e66c29a542eb5384ff1fe;
