// The grids of indirect light in `film`. Its first two rows are their shapes, with the row at which each starts in w.

fn indirect_grid(level: u32) -> vec4f { return film[level]; }
fn indirect_row(level: u32, row: u32) -> vec4f { return film[u32(film[level].w) + row]; }
