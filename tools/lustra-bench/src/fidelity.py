"""Prints the table of docs/fidelity.md, from a checkout of Khronos's glTF-Render-Fidelity-Generator."""

import argparse
import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, TypeAlias

import flip_evaluator
import numpy as np
from numpy.typing import NDArray
from PIL import Image

Picture: TypeAlias = NDArray[np.float32]

SCENES = [
    "DirectionalLightTest",
    *(
        f"khronos-{name}"
        for name in """AlphaBlendModeTest AnimatedMorphCube AttenuationTest Box BoxAnimated BoxTextured CesiumMan
        ClearCoatTest Cube DamagedHelmet Duck EmissiveStrengthTest EnvironmentTest Fox InterpolationTest
        MetalRoughSpheresNoTextures MorphPrimitivesTest OrientationTest RiggedSimple SheenChair SpecularTest
        TextureCoordinateTest TextureEncodingTest TextureLinearInterpolationTest TextureSettingsTest
        TextureTransformTest TransmissionRoughnessTest TransmissionTest TwoSidedPlane VertexColorTest""".split()  # noqa: SIM905
    ),
]
TRACERS = ["blender-cycles", "dspbr-pt", "stellar", "three-gpu-pathtracer", "vray"]
PEERS = ["gltf-sample-viewer", "model-viewer", "filament", "babylon"]
# The others write a plain gamma of 2.2.
ON_SRGB_CURVE = ["filament", "model-viewer", "three-gpu-pathtracer"]
WIDTH = 512


def scaled(path: Path, size: tuple[int, int] | None = None) -> Picture:
    image = Image.open(path).convert("RGBA")
    size = size or (WIDTH, round(WIDTH * image.height / image.width))
    return np.asarray(image.resize(size, Image.Resampling.LANCZOS), np.float32) / np.float32(255)


def goldens(folder: Path) -> dict[str, Picture]:
    found = {path.stem.removesuffix("-golden"): scaled(path) for path in sorted(folder.glob("*-golden.*"))}
    for picture in (picture for name, picture in found.items() if name not in ON_SRGB_CURVE):
        light = picture[..., :3] ** 2.2
        picture[..., :3] = np.where(light > 0.0031308, 1.055 * light ** (1 / 2.4) - 0.055, 12.92 * light)
    return found


def error(reference: Picture, picture: Picture) -> float:
    on_grey = [np.ascontiguousarray(0.5 + (it[..., :3] - 0.5) * it[..., 3:]) for it in (reference, picture)]
    errors = flip_evaluator.evaluate(*on_grey, "LDR", applyMagma=False)[0]
    return float(errors[reference[..., 3] > 0.5].mean())


def words(checkout: Path, scenario: dict[str, Any]) -> list[str]:
    """The model and the flags of `lustra render` for a scenario, with the generator's defaults."""
    orbit = {"theta": 0, "phi": 90, "radius": 1, **scenario.get("orbit", {})}
    around, down = math.radians(orbit["theta"]), math.radians(orbit["phi"])
    backward = np.array([math.sin(down) * math.sin(around), math.cos(down), math.sin(down) * math.cos(around)])
    eye = orbit["radius"] * backward + [scenario.get("target", {}).get(axis, 0) for axis in "xyz"]
    target = eye - (orbit["radius"] or 1) * backward
    # Its paths start in a renderer's folder, three levels down.
    paths = scenario["model"], scenario.get("lighting", "environments/lightroom_14b.hdr")
    model, environment = (checkout / path.removeprefix("../../../") for path in paths)
    return [
        str(model),
        f"--env={environment}",
        *(f"--{name}={','.join(map(str, point))}" for name, point in [("eye", eye), ("target", target)]),
        f"--fov={scenario.get('verticalFoV', 45)}",
        f"--background={'env' if scenario.get('renderSkybox') else 'transparent'}",
        "--tonemap=aces",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Any other flags go to `lustra render`.")
    parser.add_argument("lustra", help="the binary")
    parser.add_argument("checkout", type=Path, help="with its submodule glTF-Sample-Assets")
    arguments, flags = parser.parse_known_args()
    config = arguments.checkout / "test/config.json"
    if not config.is_file():
        sys.exit(f"error: {config} is missing")
    scenarios = {scenario["name"]: scenario for scenario in json.loads(config.read_text("utf-8"))["scenarios"]}

    rows = []
    print("| Scene | Lustra |", " | ".join(PEERS), "|\n" + "|---" * (2 + len(PEERS)) + "|")
    for name in SCENES:
        pictures = goldens(arguments.checkout / "test/goldens" / name)
        traced = [pictures[tracer] for tracer in TRACERS if tracer in pictures]
        if name not in scenarios or len(traced) < 3 or not pictures.keys() >= set(PEERS):
            sys.exit(f"error: the checkout lacks the scenario {name}, or some of its goldens")
        reference = np.median(traced, axis=0).astype(np.float32)
        height = reference.shape[0]
        with tempfile.TemporaryDirectory() as folder:
            ours = Path(folder, "ours.png")
            command = [arguments.lustra, "render", *words(arguments.checkout, scenarios[name]), *flags]
            if subprocess.run([*command, f"--size={2 * WIDTH}x{2 * height}", "-o", ours], check=False).returncode:
                sys.exit(1)
            drawn = scaled(ours, (WIDTH, height))
        rows.append([error(reference, picture) for picture in [drawn, *(pictures[peer] for peer in PEERS)]])
        print(f"| {name} |", *(f"{value:.3f} |" for value in rows[-1]), flush=True)
    print("| Mean |", *(f"{value:.3f} |" for value in np.mean(rows, axis=0)))


if __name__ == "__main__":
    main()
