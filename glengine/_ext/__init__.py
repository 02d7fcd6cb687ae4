"""The compiled core. Its sources are in ext/."""
