from pathlib import Path

from scripts.art import armies, cast, ground, hive, islands, quest, sky, sprites

SAMPLES = Path(__file__).resolve().parents[2] / "samples"

if __name__ == "__main__":
    sprites.bunny().save(SAMPLES / "bunnymark/art/bunny.png", optimize=True)
    for name, image in sprites.shooter().items():
        image.save(SAMPLES / f"shooter/art/{name}.png", optimize=True)
    for name, image in sky.versus().items():
        image.save(SAMPLES / f"versus/art/{name}.png", optimize=True)
    for name, image in hive.swarm().items():
        image.save(SAMPLES / f"swarm/art/{name}.png", optimize=True)
    for name, image in armies.skirmish().items():
        image.save(SAMPLES / f"skirmish/art/{name}.png", optimize=True)
    islands.write(SAMPLES / "shooter/art")
    cast.write(SAMPLES / "art")
    ground.write(SAMPLES / "art")
    ground.write_starter(SAMPLES.parent / "glengine/cli/starter/art")
    quest.write(SAMPLES / "quest/art")
