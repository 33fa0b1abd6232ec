// The loops over the surfaces along a ray.

// Takes `path` until it has ended, or leaves the scene and is due for `path_escape`.
fn followed(path: Path) -> Path { return path; }
// The nearest that the camera sees and that is no veil. It has no `area` if there is none.
fn first_surface(camera: CameraRay) -> PathVertex { return PathVertex(); }
// What real-time occlusion makes of a transmittance.
fn occlusion_of(transmittance: vec3f) -> vec3f { return transmittance; }
