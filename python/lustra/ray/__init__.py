"""Datasets on Ray: a stage for Ray Data, and WebDataset shards of a folder, a list or a bucket of models.

It needs the extra `lustra[ray]`.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._cluster import start
    from ._shards import write_shards
    from ._stage import RenderModels, render

__all__ = ["RenderModels", "render", "start", "write_shards"]


def __getattr__(name: str) -> Any:
    # The process that draws lies in this package too, and starts a second sooner without Ray.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    try:
        from . import _cluster, _shards, _stage
    except ModuleNotFoundError as missing:
        raise ModuleNotFoundError(f"lustra.ray needs {missing.name}: pip install 'lustra[ray]'") from missing
    return next(getattr(module, name) for module in (_cluster, _stage, _shards) if hasattr(module, name))
