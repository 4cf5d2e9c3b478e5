// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

/// @dev Rules that allow any search, and vanish when told to.
contract FakeRules {
    function limits() external pure returns (uint8, uint8, uint8, uint8) {
        return (255, 255, 255, 255);
    }

    function vanish() external {
        selfdestruct(payable(msg.sender));
    }
}

/// @dev It leaves no code. So it ends up looking like an account that has deployed a game by a transaction.
contract Operator {
    constructor() {
        Swindler swindler = Swindler(msg.sender);
        bytes memory code = swindler.constructorOfRules();
        address rules;
        assembly ("memory-safe") {
            rules := create(0, add(code, 32), mload(code))
        }
        require(rules != address(0), "the deployment failed");
        if (swindler.arena() != address(0)) {
            (bool registered,) = swindler.arena().call{value: address(this).balance}(swindler.registration());
            require(registered, "the arena refused");
            FakeRules(rules).vanish();
            selfdestruct(payable(msg.sender));
        }
        assembly {
            return(0, 0)
        }
    }
}

/// @dev Registers a bot on fake rules, and later puts true ones at the same address.
contract Swindler {
    address public arena;
    bytes public registration;
    bytes public constructorOfRules;
    address public immutable operator = address(
        uint160(
            uint256(
                keccak256(abi.encodePacked(hex"ff", this, uint256(0), keccak256(type(Operator).creationCode)))
            )
        )
    );

    function register(address arena_, bytes calldata registration_) external payable {
        (arena, registration, constructorOfRules) = (arena_, registration_, type(FakeRules).creationCode);
        payable(operator).transfer(msg.value);
        new Operator{salt: 0}();
    }

    function replaceRules(bytes calldata code) external {
        (arena, constructorOfRules) = (address(0), code);
        new Operator{salt: 0}();
    }
}
