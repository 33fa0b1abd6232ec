"""Turning scenes into arrays."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from . import _keywords, _lustra
from ._camera import Camera
from ._errors import warn
from ._picture import Picture
from ._scene import Scene
from ._settings import Settings

if TYPE_CHECKING:
    from typing_extensions import Unpack

Channels = str | Sequence[str]
Base = Mapping[str, Any] | _keywords.Path | None

PLACING = {
    "eye",
    "target",
    "orbit",
    "camera",
    "fov",
    "ortho",
    "intrinsics",
    "extrinsics",
    "fill",
    "span",
    "zoom",
    "shift",
    "roll",
}
SERIES = _keywords.Series.__optional_keys__ - _keywords.View.__optional_keys__


def adapters() -> list[dict[str, Any]]:
    """What can draw here, as `lustra adapters` lists it: `name`, `backend`, `is_software`, `driver` and `pci_bus_id`."""
    return [dict(zip(["name", "backend", "is_software", "driver", "pci_bus_id"], it)) for it in _lustra.adapters()]


def channel_names(channels: Channels) -> list[str]:
    names = channels.split(",") if isinstance(channels, str) else channels
    return list(dict.fromkeys(name.replace("-", "_") for name in names))


class Renderer:
    """Draws on one GPU, or on the CPU. Keep one: it holds what it has prepared of a scene.

    `auto` takes a hardware GPU if there is one. The keywords are the device flags of `lustra render`. Drawing
    releases the GIL and stops on Ctrl-C; threads that share a renderer take turns. A renderer can be pickled or
    forked, and opens its device anew in the other process. After a fork of a process that has used a GPU, `auto` takes
    the CPU, since drivers do not survive that.
    """

    def __init__(
        self,
        backend: Literal["auto", "cpu", "vulkan", "metal", "dx12", "gl"] = "auto",
        adapter: str | int | None = None,
        tier: Literal["webgl2"] | None = None,
        threads: int | None = None,
    ) -> None:
        self._arguments = backend, adapter, tier, threads
        device = {"backend": backend, "adapter": adapter, "tier": tier, "threads": threads}
        self._native = _lustra.Renderer(_keywords.flags(device))

    def __reduce__(self) -> tuple[Any, ...]:
        return Renderer, self._arguments

    @property
    def backend(self) -> str:
        """The one that it opened, such as `cpu` or `vulkan`."""
        return self._native.adapter()[1]

    @property
    def adapter(self) -> str:
        """The name of its device."""
        return self._native.adapter()[0]

    def render(
        self,
        scene: Scene,
        /,
        camera: Camera | str | int | None = None,
        channels: Channels = "color",
        settings: Base = None,
        **keywords: Unpack[_keywords.View],
    ) -> Picture:
        """Draws one picture. Each flag of `lustra render` is a keyword of the same name and default.

        `camera` is a `Camera`, whose size holds unless you give another, or the name or number of one in the file.
        See `Picture` for the `channels`.
        """
        own = camera if isinstance(camera, Camera) else None
        checked = _checked(scene, settings, {**keywords, **({} if own or camera is None else {"camera": camera})})
        if many := SERIES & checked.keys():
            raise TypeError(f"{min(many)} is a keyword of render_many")
        return Picture(_landed(self._submit(scene._shown(checked), checked, own, None, channel_names(channels))))

    def render_many(
        self,
        scene: Scene,
        /,
        cameras: Iterable[Camera] | None = None,
        channels: Channels = "color",
        settings: Base = None,
        **keywords: Unpack[_keywords.Series],
    ) -> Iterator[Picture]:
        """Draws a picture for each of `cameras`, as it is asked for. A GPU works a few pictures ahead.

        Without them the keywords give the series: `views`, `random_views`, `turntable`, `transforms`, `animate` and
        `variants`. The scene is drawn as it was at this call.
        """
        checked, names = _checked(scene, settings, keywords), channel_names(channels)
        shown = scene._shown(checked).copy()
        if cameras is None:
            shots = shown.shots(checked._native)
            return map(Picture, in_flight(self._submit(shown, checked, None, shot, names) for shot in shots))
        if many := SERIES & checked.keys():
            raise TypeError(f"{min(many)} does not go with cameras of your own")
        return map(Picture, in_flight(self._submit(shown, checked, _a_camera(it), None, names) for it in cameras))

    def _submit(
        self,
        scene: _lustra.Scene,
        settings: Settings,
        camera: Camera | None,
        shot: _lustra.Shot | None,
        channels: list[str],
        formats: dict[str, str] | None = None,
    ) -> _lustra.Submitted:
        if camera and (placing := PLACING & settings.keys()):
            raise TypeError(f"{min(placing)} does not go with a Camera")
        if camera and "size" in settings:
            camera = camera.resized(settings._native.size())
        environment = settings._environment._native if settings._environment else None
        fields = camera._fields() if camera else None
        return self._native.submit(scene, settings._native, environment, fields, shot, channels, formats)


def _landed(submitted: _lustra.Submitted) -> _lustra.Drawn:
    drawn = submitted.wait()
    warn(drawn.warnings, stacklevel=4)
    return drawn


def in_flight(submissions: Iterator[_lustra.Submitted]) -> Iterator[_lustra.Drawn]:
    """Keeps a GPU a few pictures ahead. One that cannot be submitted raises in its turn, after those before it."""
    waiting: deque[_lustra.Submitted] = deque()
    while True:
        try:
            waiting.append(next(submissions))
        except Exception as end:
            while waiting:
                yield _landed(waiting.popleft())
            if isinstance(end, StopIteration):
                return
            raise
        while waiting and len(waiting) > waiting[-1].lookahead:
            yield _landed(waiting.popleft())


def _a_camera(camera: Camera) -> Camera:
    if not isinstance(camera, Camera):
        raise TypeError(f"cameras must be lustra.Camera objects, not {type(camera).__name__}")
    return camera


def _checked(scene: Scene, settings: Base, keywords: Mapping[str, Any]) -> Settings:
    if not isinstance(scene, Scene):
        raise TypeError(f"a Scene is needed, not {type(scene).__name__}; see lustra.load and lustra.from_trimesh")
    return settings if isinstance(settings, Settings) and not keywords else Settings(settings, **keywords)
