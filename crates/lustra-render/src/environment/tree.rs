//! An environment as a quadtree of patches. Each patch keeps its light exactly and sits at the centre of that
//! light, so a sun of one texel is as exact in a coarse patch as in a fine one.

use std::f32::consts::{PI, TAU};

use glam::{UVec2, Vec3};
use lustra_scene::HdrImage;

use super::Equirect;

/// The depth whose patches stand for the environment when it casts shadows.
const PATCH_DEPTH: usize = 6;

/// A patch of the sphere.
#[derive(Clone, Copy, Debug, Default)]
pub struct PatchNode {
    /// Radiance times solid angle.
    pub flux: Vec3,
    /// Its solid angle; 0 if no sample fell in it.
    pub area: f32,
    /// The centre of its light, of unit length once the tree is built.
    pub toward: Vec3,
}

/// Level `d` is a grid of 2^d × 2^d patches over the octahedral square.
pub struct Quadtree {
    levels: Vec<Vec<PatchNode>>,
}

impl Quadtree {
    pub fn new(source: &HdrImage) -> Self {
        let depth = if source.width > 512 {
            8
        } else if source.width > 1 {
            7
        } else {
            PATCH_DEPTH
        };
        let mut levels = vec![leaves(source, 1 << depth)];
        for side in (0..depth).rev().map(|level| 1 << level) {
            let finer = &levels[0];
            let merge = |index: usize| {
                let children = children(index, side).map(|child| finer[child]);
                let sum = |field: fn(&PatchNode) -> Vec3| children.iter().map(field).sum();
                PatchNode {
                    flux: sum(|n| n.flux),
                    area: children.iter().map(|n| n.area).sum(),
                    toward: sum(|n| n.toward),
                }
            };
            levels.insert(0, (0..side * side).map(merge).collect());
        }
        for node in levels.iter_mut().flatten() {
            node.toward = node.toward.as_dvec3().normalize_or_zero().as_vec3();
        }
        Self { levels }
    }

    pub fn patches(&self) -> Vec<PatchNode> {
        self.levels[PATCH_DEPTH].iter().copied().filter(|node| node.area > 0.0).collect()
    }

    /// Fills `cut` with patches that tile the sphere. `widest` gives the width, in radians, that a patch in a
    /// direction may have; the finest patches are taken whatever it says.
    pub fn cut(&self, widest: impl Fn(Vec3) -> f32, cut: &mut Vec<PatchNode>) {
        const FIRST_DEPTH: usize = 3;
        cut.clear();
        let mut open: Vec<(usize, usize)> = (0..1 << (2 * FIRST_DEPTH)).map(|index| (FIRST_DEPTH, index)).collect();
        while let Some((depth, index)) = open.pop() {
            let node = self.levels[depth][index];
            if node.area == 0.0 {
                continue;
            }
            if depth + 1 == self.levels.len() || 4.0 / (1 << depth) as f32 <= widest(node.toward) {
                cut.push(node);
            } else {
                open.extend(children(index, 1 << depth).map(|child| (depth + 1, child)));
            }
        }
    }
}

fn children(index: usize, side: usize) -> [usize; 4] {
    let first = index / side * 4 * side + index % side * 2;
    [first, first + 1, first + 2 * side, first + 2 * side + 1]
}

/// Adds each texel of `source` to the patch that holds it, splitting texels that are larger than patches.
fn leaves(source: &HdrImage, side: usize) -> Vec<PatchNode> {
    let (source_width, source_height) = (source.width as usize, source.height as usize);
    let split = [(4 * side).div_ceil(source_width), (2 * side).div_ceil(source_height)];
    let (width, height) = (source_width * split[0], source_height * split[1]);
    let grid = Equirect::new(width, height);
    let mut nodes = vec![PatchNode::default(); side * side];
    for y in 0..height {
        let area = TAU / width as f32 * PI / height as f32 * grid.down[y].y;
        let row = &source.texels[y / split[1] * source_width..][..source_width];
        for (x, &texel) in row.iter().flat_map(|texel| std::iter::repeat_n(texel, split[0])).enumerate() {
            let (direction, flux) = (grid.direction(x, y), Vec3::from(texel) * area);
            let cell = ((lustra_material::model::octahedral_encode(direction.into()) + 1.0) * (0.5 * side as f32))
                .as_uvec2()
                .min(UVec2::splat(side as u32 - 1));
            let node = &mut nodes[cell.y as usize * side + cell.x as usize];
            node.flux += flux;
            node.area += area;
            // The small term gives a black patch a centre too.
            node.toward += direction * (flux.element_sum() + 1e-9 * area);
        }
    }
    nodes
}
