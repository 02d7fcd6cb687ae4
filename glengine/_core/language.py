"""Tells whatever keeps translated text that it is out of date."""

revision = 0  # goes up whenever a game changes its language
