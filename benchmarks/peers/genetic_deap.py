"""Prints DEAP's milliseconds for a run on Rosenbrock: 40 bits, 60 x 100, roulette selection."""

import random

from deap import algorithms, base, creator, tools

from benchmarks.table import cpu_time


def fitness(bits: list[int]) -> tuple[float]:
    words = [int("".join("01"[bit] for bit in bits[first : first + 20]), 2) for first in (0, 20)]
    x, y = [word / (2**20 - 1) * 4.096 - 2.048 for word in words]
    return (1 / (1 + 100 * (x**2 - y) ** 2 + (1 - x) ** 2),)


def run() -> None:
    population = [creator.Genome(random.choices((0, 1), k=40)) for _ in range(60)]
    algorithms.eaSimple(population, toolbox, 0.8, 1.0, 100, verbose=False)


if __name__ == "__main__":
    creator.create("Fitness", base.Fitness, weights=(1.0,))
    creator.create("Genome", list, fitness=creator.Fitness)
    toolbox = base.Toolbox()
    toolbox.register("evaluate", fitness)
    toolbox.register("mate", tools.cxOnePoint)
    toolbox.register("mutate", tools.mutFlipBit, indpb=0.05)
    toolbox.register("select", tools.selRoulette)
    print(cpu_time(run, 5))
