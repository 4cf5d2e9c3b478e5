// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

contract Refuser {
    receive() external payable {
        revert();
    }
}

/// @dev Tries to withdraw again while it is being paid.
contract Reenterer {
    uint256 public payments;

    receive() external payable {
        if (++payments > 1000) return;
        (bool again,) = msg.sender.call(abi.encodeWithSignature("withdraw(address)", this));
        again;
    }
}
