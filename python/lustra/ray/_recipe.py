"""What is to be made of each model."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .. import _keywords, _lustra
from .._renderer import Channels, channel_names
from .._settings import Settings

LOADING = _keywords.Loading.__optional_keys__ - {"variant"}
DEVICE = {"backend", "adapter", "tier"}
CHANNELS = "color depth normal camera_normal base_color roughness metallic mask object_id instance_id material_id boxes"
FILES = {"env", "settings", "transforms", "root"}


@dataclass(frozen=True)
class Recipe:
    settings: Mapping[str, Any]
    loading: Mapping[str, Any]
    device: Mapping[str, Any]
    formats: dict[str, str]
    """The extension of each channel's files."""
    timeout: float

    @classmethod
    def of(
        cls,
        channels: Channels = "color",
        format: str = "png",
        depth_format: str = "exr",
        timeout: float = 600,
        **keywords: Any,
    ) -> "Recipe":
        """Refuses here what every worker would."""
        names = channel_names(channels)
        if not names or not set(names) <= set(CHANNELS.split()):
            raise ValueError(f"the channels are {', '.join(CHANNELS.split())}; not {names}")
        if format not in ("png", "jpg", "webp", "exr") or depth_format not in ("exr", "npy", "png") or not timeout > 0:
            raise ValueError("format is png, jpg, webp or exr; depth_format is exr, npy or png; timeout is above 0")
        given = {name: _absolute(name, value) for name, value in keywords.items() if value is not None}
        loading = {name: given.pop(name) for name in LOADING & given.keys()}
        if isinstance(given.get("variant"), Mapping):
            loading["variant"] = given.pop("variant")
        device = {name: given.pop(name) for name in DEVICE & given.keys()}
        _lustra.Loader(_keywords.flags(loading), False)
        _lustra.command_words("render", _keywords.flags(device))
        special = {"color": format, "depth": depth_format, "boxes": "json"}
        return cls(Settings(**given), loading, device, {name: special.get(name, "png") for name in names}, timeout)

    def field(self, channel: str) -> str:
        """What follows a sample's key in the name of a channel's file."""
        return self.formats[channel] if channel == "color" else f"{channel}.{self.formats[channel]}"

    def fields(self) -> list[str]:
        return [*map(self.field, self.formats), "json"]


def _absolute(name: str, value: Any) -> Any:
    """Workers have working folders of their own."""
    is_file = name in FILES and isinstance(value, (str, os.PathLike)) and os.path.exists(value)
    return os.path.abspath(value) if is_file and value not in ("studio", "none") else value
