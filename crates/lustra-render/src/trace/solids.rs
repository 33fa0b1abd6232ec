//! The media inside solids.

use glam::{Vec2, Vec4};
use lustra_material::Shading;
use lustra_scene::{Batch, Stage};
use rustc_hash::FxHashMap;

use crate::bvh::Placement;
use crate::{DrawnFactors, drawn_layers};

/// Adds each different medium to `rows`. Returns for each placement the row of its medium and its rank by size, from 1,
/// or zero if it is no solid.
pub fn append_media(rows: &mut Vec<Vec4>, stage: &Stage, placements: &[Placement]) -> Vec<Vec2> {
    let mut known = FxHashMap::default();
    let mut row_of = |Batch { material, .. }: &Batch| {
        let layers = drawn_layers(material, Shading::Physical);
        layers.volume.then(|| {
            let DrawnFactors { factors, absorption, .. } = DrawnFactors::of(material, Shading::Physical);
            let medium = [absorption.extend(factors.ior), Vec4::X * factors.dispersion];
            *known.entry(bytemuck::cast::<_, [u32; 8]>(medium)).or_insert_with(|| {
                rows.extend(medium);
                (rows.len() - medium.len()) as f32
            })
        })
    };
    let media: Vec<Option<f32>> = stage.batches.iter().map(&mut row_of).collect();
    // Of the mesh's own box, which a turn of the instance does not change.
    let size = |placement: &Placement| {
        let extent = stage.batches[placement.batch as usize].bounds.size().as_dvec3();
        (placement.world_from_mesh(stage).matrix3.as_dmat3().determinant() * extent.element_product()).abs()
    };
    let solids = placements.iter().enumerate().filter_map(|(id, it)| Some((size(it), id, media[it.batch as usize]?)));
    let mut solids: Vec<_> = solids.collect();
    solids.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut all = vec![Vec2::ZERO; placements.len()];
    (1..).zip(solids).for_each(|(rank, (_, id, medium))| all[id] = Vec2::new(medium, rank as f32));
    all
}
