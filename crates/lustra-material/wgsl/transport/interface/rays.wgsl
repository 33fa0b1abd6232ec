// The loops over the surfaces along a ray.

// Takes `path` until it has ended, or leaves the scene and is due for `path_escape`.
fn followed(path: Path) -> Path { return path; }
// The nearest that the camera sees and that is no veil. It has no `area` if there is none.
fn first_surface(camera: CameraRay) -> PathVertex { return PathVertex(); }
// Whether there is glass whose shadow has no colour in the real-time occlusion.
fn occlusion_greys_glass() -> bool { return false; }
