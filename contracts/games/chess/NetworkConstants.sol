// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

// Written by `make contracts` from plyproof/games/chess/network.py, which explains them.
int256 constant CLIP = 127;
int256 constant SHIFT = 12;
int256 constant BARE = 2000;
int256 constant GRAIN = 8;
int256 constant DECIDED = 2048;

// The hash of the code that Weights.install makes of plyproof/games/chess/network.bin.
bytes32 constant CREATION_HASH = 0xd35e138d067df6a6fb8be1edd89d7198433442b4b581f6ed252eb9ad8b87f383;
