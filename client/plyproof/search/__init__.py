"""The minimax family, over the Rules protocol. `settings.Settings` builds any of them by name.

Nothing is imported here, so that the command line can read `names` without loading a search or a game.
"""
