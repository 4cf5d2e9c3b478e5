module.exports = { paths: { cache: "../../build/hardhat", artifacts: "../../build/hardhat" } };
