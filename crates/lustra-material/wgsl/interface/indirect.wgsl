// The grids of traced light that `indirect.wgsl` lays out. `level` is the same for all points.

// Its columns and rows, and the pixels along the side of a texel.
fn indirect_grid(level: u32) -> vec4f { return vec4f(); }
// Four of its numbers.
fn indirect_row(level: u32, row: u32) -> vec4f { return vec4f(); }
