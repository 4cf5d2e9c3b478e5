// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {IArena} from "../IArena.sol";

/// @title Money that the arena owes
/// @notice Nothing is ever pushed to anyone, so no receiver can block a match or a dispute.
abstract contract Credits is IArena {
    /// @inheritdoc IArena
    mapping(address account => uint256) public credit;

    /// @inheritdoc IArena
    function withdraw(address to) external {
        uint256 amount = credit[msg.sender];
        if (amount == 0) revert NothingToWithdraw();
        if (to == address(0)) revert TransferFailed(to);

        credit[msg.sender] = 0;
        emit Withdrawn(msg.sender, to, amount);

        // solhint-disable-next-line avoid-low-level-calls
        (bool sent,) = to.call{value: amount}("");
        if (!sent) revert TransferFailed(to);
    }

    function _credit(address account, uint256 amount) internal {
        if (amount == 0) return;
        credit[account] += amount;
        emit Credited(account, amount);
    }

    function _requirePayment(uint256 expected) internal view {
        if (msg.value != expected) revert WrongPayment(expected, msg.value);
    }
}
