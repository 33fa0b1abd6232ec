// The grids of indirect light in `film`. Its first rows are their shapes, with the row at which each starts in w.

// One more, for the occlusion that rays find. These are its rows after the place and the facing.
const OCCLUSION = 4u;
// The share of the environment's irradiance that arrives, and the share of the cosine lobe that is open.
const DIFFUSE_ROW = 2u;
// In x and y, the same two for the specular lobe, and in z its mean luminance with nothing in the way.
const SPECULAR_ROW = 3u;
// After the shapes: the row at which the patches for wide lobes start, and their number. Each has two rows.
const PATCHES_ROW = 5u;
// These tell a pass of `trace/occlusion.wgsl` or `trace/indirect.wgsl` what to do.
const JOB_ROW = 6u;
const ROUNDS_ROW = 7u;
const RAYS_ROW = 8u;

fn indirect_grid(level: u32) -> vec4f { return film[level]; }
fn indirect_row(level: u32, row: u32) -> vec4f { return film[u32(film[level].w) + row]; }
