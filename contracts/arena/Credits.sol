// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

/// @title Money that the arena owes
/// @notice Nothing is ever pushed to anyone, so no receiver can block a match or a dispute.
abstract contract Credits {
    /// @notice What each account can withdraw.
    mapping(address account => uint256) public credit;

    event Credited(address indexed account, uint256 amount);
    event Withdrawn(address indexed account, address to, uint256 amount);

    error WrongPayment(uint256 expected, uint256 paid);
    error NothingToWithdraw();
    error TransferFailed(address to);

    /// @notice Send all of the caller's credit to `to`.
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
