// The table of all that paths need beside triangles and materials, in rows of four numbers. `lustra-render` fills it.

// The ray of the picture's middle and what a pixel across and down add: three rows of origins, then three of directions.
const CAMERA_ROWS = 0u;
// The lens's two radii as vectors. The first has one over the focus distance in w.
const LENS_ROWS = 6u;
// Width, height, and the least and greatest depth.
const PICTURE_ROW = 8u;
// Opposite corners of the whole picture in normalised device coordinates.
const WHOLE_ROW = 9u;
// Exposure, the clamp, the most that glass reveals, and how many solids there are beyond the first, or −1.
const OPTIONS_ROW = 10u;
// The columns of the turn into the environment's frame. In w are its scale, and its mean luminance.
const SKY_ROWS = 11u;
// Columns, rows, the index of the first grid's running sums, and how many a grid has: first those down its rows, then
// those along each. No rows is no sampling.
const SKY_SAMPLER_ROW = 14u;
// Centre and radius; up, and 1 if there is a floor; half size, and the shadow's strength; albedo, and its softness.
const FLOOR_ROWS = 15u;
// The first row of the lamps, and how many of them are outside the light tree. In z, 1 if any glass may be frosted.
const LAMPS_ROW = 19u;
// The first row of the tree's nodes and of its leaves, the share of bounces that sample it in whole eighths, and the first index of the
// triangles' leaf numbers.
const LIGHT_TREE_ROW = 20u;
// The first row of the placements. Each has the row of its medium or 0, its rank by size, and where its triangles start
// among the leaf numbers, from 1. A blank row comes first.
const PLACEMENTS_ROW = 21u;
// The radiance that stands for a plain background, and 1 if there is one.
const BACKGROUND_ROW = 22u;
// Sobol's first four dimensions with their bits reversed, for each low byte of an index and then for each high byte.
const SOBOL_ROWS = 23u;
const FIXED_ROWS = SOBOL_ROWS + 512u;

// Position and range; axis and the cone's scale; colour and the cone's offset. A directional light has a range of 0.
const ROWS_A_LAMP = 3u;
// Bounding sphere; the axis of its normals and the cosine of their spread; power, leaves, reach, and the cosine of the
// angle from a normal at which light ends. The first child follows its parent.
const ROWS_A_NODE = 3u;

// Of the floor. It is the one before the first.
const NO_PLACEMENT = 0xffffffffu;
const ENDLESS: f32 = 3e38;

fn placement_row(placement: u32) -> vec4f { return table_row(u32(table_row(PLACEMENTS_ROW).x) + (placement + 1u)); }
