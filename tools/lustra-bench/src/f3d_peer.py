"""Draws models as F3D's thumbnailer does, in one process. Arguments: a folder, then the models."""

import sys
from pathlib import Path

import f3d

THUMBNAIL: dict[str, bool | str] = {
    "render.hdri.ambient": True,
    "render.effect.tone_mapping": True,
    "render.effect.antialiasing.mode": "ssaa",
    "render.effect.blending.mode": "ddp",
}


def draw_all(folder: Path, models: list[Path]) -> None:
    engine = f3d.Engine.create(offscreen=True)
    engine.window.size = (512, 512)
    for option, value in THUMBNAIL.items():
        engine.options[option] = value
    for number, model in enumerate(models):
        engine.scene.clear()
        engine.scene.add(model)
        engine.window.camera.state = f3d.CameraState(position=(1.0, 0.5, 1.0))
        engine.window.camera.reset_to_bounds(0.9)
        engine.window.render_to_image(no_background=True).save(folder / f"{number}.png")


draw_all(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]])
