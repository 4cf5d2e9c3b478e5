"""The minimax family, over the Rules protocol."""
