"""The search that judges a move, as plain numbers that another process or a later run can use."""
