"""`World.fork`: a second world with the same state, made without going through bytes."""
