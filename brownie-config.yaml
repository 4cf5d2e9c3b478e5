# The one source of compiler settings: scripts/compile.py and Brownie both read them here.
compiler:
  # solc defaults to a later fork, but the embedded chain (py-evm) stops at Prague.
  evm_version: prague
  solc:
    version: 0.8.39
    viaIR: true
    optimizer:
      enabled: true
      runs: 2000

networks:
  anvil:
    cmd_settings:
      base_fee: 0
      gas_price: 0
