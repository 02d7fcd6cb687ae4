"""Cars and walkers that learn by a genetic algorithm."""
