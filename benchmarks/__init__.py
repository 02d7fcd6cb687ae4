"""glengine beside its peers, on the same scenes and in the same run: `make bench`."""
