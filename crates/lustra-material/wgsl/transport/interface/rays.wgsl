// The loops over the surfaces along a ray.

// Takes `path` until it has ended, or leaves the scene and is due for `path_escape`.
fn followed(path: Path) -> Path { return path; }
// The nearest that the camera sees and that `ends_search` in a `layer`. It has no `area` if there is none. Its textures may be averaged over
// so many `pixels`.
fn first_surface(layer: u32, camera: CameraRay, pixels: f32) -> PathVertex { return PathVertex(); }
