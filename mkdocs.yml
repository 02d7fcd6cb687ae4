site_name: glengine
site_dir: build/manual
theme: readthedocs
validation:
  anchors: warn
  omitted_files: warn
nav:
  - Start: [index.md, tutorial.md, adventure.md, coming-from.md, desktops.md, raspberry-pi.md]
  - The game: [entities.md, scenes.md, input.md, events.md, time.md, scripts.md, saves.md, saved-games.md]
  - Collisions and physics: [collisions.md, physics.md, characters.md, platforms.md]
  - Graphics and sound: [graphics.md, animation.md, text.md, translation.md, effects.md, ui.md, maps.md, audio.md]
  - AI: [pathfinding.md, steering.md, vision.md, behaviour.md, genetic.md, neural-networks.md, copies.md, gymnasium.md, experiment.md]
  - Replays and multiplayer: [snapshots.md, replays.md, multiplayer.md, network.md, internet.md, http.md]
  - Working: [command.md, tools.md, performance.md, architecture.md]
  - API reference:
      - reference.md
      - reference/ge.md
      - reference/ai.md
      - reference/audio.md
      - reference/events.md
      - reference/gym.md
      - reference/net.md
      - reference/physics.md
      - reference/scripts.md
      - reference/ui.md
