//! A stage in storage buffers. What the next frame has in common with the last is not uploaded again.

use std::sync::{Arc, Weak};

use bytemuck::{Zeroable, cast_slice};
use glam::{Mat4, UVec2, Vec4};
use lustra_material::model::NO_PLACEMENT;
use lustra_material::{Shading, table};
use lustra_render::bvh::{Bvh, Placement, Subtree, UNUSED};
use lustra_render::cache::address;
use lustra_render::trace::Table;
use lustra_render::{DrawnTexture, Frame, drawn_layers, may_be_bulb, shows_back_faces};
use lustra_scene::{AlphaMode, Filter, Geometry, Material, SlotKind, Stage, Wide};
use rustc_hash::FxHashMap;

use super::heap::Heap;
use super::records::*;
use super::shader::factor_rows;
use super::storage::filled;
use crate::{Gpu, GpuError};

/// What the shader binds of a scene.
pub struct SceneBindings {
    heap: wgpu::TextureView,
    /// In the order of their bindings.
    buffers: [wgpu::Buffer; 7],
    pub albedo_row: u32,
    pub sky_size: UVec2,
}

impl SceneBindings {
    pub fn table(&self) -> &wgpu::Buffer {
        &self.buffers[6]
    }

    /// All that the shader binds.
    pub fn resources<'a>(
        &'a self,
        uniform: &'a wgpu::Buffer,
        film: &'a wgpu::Buffer,
    ) -> impl Iterator<Item = wgpu::BindingResource<'a>> {
        let first = [uniform.as_entire_binding(), wgpu::BindingResource::TextureView(&self.heap)];
        first.into_iter().chain([film].into_iter().chain(&self.buffers).map(wgpu::Buffer::as_entire_binding))
    }
}

#[derive(Default)]
pub struct Uploads {
    heap: Option<Heap>,
    vertices: Option<Vertices>,
    /// Nodes, leaves and parts.
    trees: Option<(Weak<Bvh>, [wgpu::Buffer; 3])>,
}

struct Vertices {
    buffer: wgpu::Buffer,
    /// By address. Each record tells only where the attributes lie.
    geometries: FxHashMap<usize, (Weak<Geometry>, PlacementRecord)>,
}

/// What `slot` holds if it `serves`, or else what is made once that has been dropped.
fn reused<T>(
    slot: &mut Option<T>,
    serves: impl Fn(&T) -> bool,
    make: impl FnOnce() -> Result<T, GpuError>,
) -> Result<&T, GpuError> {
    let value = slot.take().filter(serves).map_or_else(make, Ok)?;
    Ok(slot.insert(value))
}

impl Uploads {
    pub fn bindings(
        &mut self,
        gpu: &Gpu,
        frame: &Frame,
        bvh: &Arc<Bvh>,
        table: &Table,
    ) -> Result<SceneBindings, GpuError> {
        let Frame { stage, environment, .. } = frame;
        let (_, trees) =
            reused(&mut self.trees, |(old, _)| old.as_ptr() == Arc::as_ptr(bvh), || upload_trees(gpu, bvh))?;
        let has_all =
            |old: &Vertices| stage.batches.iter().all(|it| old.geometries.contains_key(&address(&it.geometry)));
        let vertices = reused(&mut self.vertices, has_all, || Vertices::new(gpu, stage))?;
        let textures: Vec<_> = stage.batches.iter().map(|it| DrawnTexture::traced(&it.material)).collect();
        let images: Vec<_> = textures.iter().flatten().map(|drawn| &drawn.texture.image).collect();
        let heap =
            reused(&mut self.heap, |old| old.holds(environment, &images), || Heap::new(gpu, environment, &images))?;

        let (mut rows, mut maps, mut materials) = (Vec::new(), Vec::new(), FxHashMap::default());
        let albedo_row = table.rows.len() as u32;
        rows.extend(table::albedo_table().iter().map(|&[x, y, z]| Vec4::new(x, y, z, 0.0)));
        let of_batch = stage.batches.iter().zip(&textures).map(|(batch, drawn)| {
            let (factors, maps) = *materials.entry(address(&batch.material)).or_insert_with(|| {
                let (factors, first_map) = (albedo_row + rows.len() as u32, maps.len() as u32);
                rows.extend(factor_rows(&batch.material));
                maps.extend((0..drawn.len()).map(|index| map_record(drawn, index, heap)));
                (factors, UVec2::new(first_map, maps.len() as u32))
            });
            let attributes = vertices.geometries[&address(&batch.geometry)].1;
            PlacementRecord { factors, maps, flags: material_flags(&batch.material), ..attributes }
        });
        let of_batch: Vec<_> = of_batch.collect();
        let placements: Vec<_> =
            bvh.placements.iter().map(|it| placed(of_batch[it.batch as usize], it, stage)).collect();
        let [nodes, leaves, parts] = trees.clone();
        let buffers = [
            nodes,
            leaves,
            parts,
            vertices.buffer.clone(),
            filled(gpu, "the size of the instances in bytes", &[cast_slice(&placements)])?,
            filled(gpu, "the size of the list of textures in bytes", &[cast_slice(&maps)])?,
            filled(
                gpu,
                "the size of the lights and materials in bytes",
                &[cast_slice(&table.rows), cast_slice(&rows)],
            )?,
        ];
        let sky_size = UVec2::new(environment.source.width, environment.source.height);
        Ok(SceneBindings { heap: heap.view.clone(), buffers, albedo_row, sky_size })
    }
}

fn upload_trees(gpu: &Gpu, bvh: &Arc<Bvh>) -> Result<(Weak<Bvh>, [wgpu::Buffer; 3]), GpuError> {
    let (mut nodes, mut leaves) = (vec![cast_slice(&bvh.top.nodes)], Vec::new());
    let mut firsts = vec![UVec2::new(bvh.top.nodes.len() as u32, 0)];
    for tree in &bvh.trees {
        firsts.push(firsts[leaves.len()] + UVec2::new(tree.nodes.len() as u32, tree.leaves.len() as u32));
        nodes.push(cast_slice(&tree.nodes));
        leaves.push(cast_slice(&tree.leaves));
    }
    let part = |&Subtree { tree, instance }: &Subtree| {
        let (placement, mesh_from_world) = instance.unwrap_or((NO_PLACEMENT, Default::default()));
        PartRecord { mesh_from_world: mesh_from_world.into(), first: firsts[tree], placement, unused: 0 }
    };
    let (parts, what) = (Vec::from_iter(bvh.top.leaves.iter().map(part)), "the size of the tree of triangles in bytes");
    let leaves = filled(gpu, what, &leaves)?;
    Ok((Arc::downgrade(bvh), [filled(gpu, what, &nodes)?, leaves, filled(gpu, what, &[cast_slice(&parts)])?]))
}

impl Vertices {
    fn new<'a>(gpu: &Gpu, stage: &'a Stage) -> Result<Self, GpuError> {
        let (mut parts, mut words, mut geometries) = (Vec::new(), 0, FxHashMap::default());
        let mut add = |bytes: &'a [u8]| {
            parts.push(bytes);
            words += bytes.len() / 4;
            if bytes.is_empty() { UNUSED } else { (words - bytes.len() / 4) as u32 }
        };
        for geometry in stage.batches.iter().map(|batch| &batch.geometry) {
            geometries.entry(address(geometry)).or_insert_with(|| {
                let attributes = PlacementRecord {
                    indices: add(cast_slice(&geometry.indices)),
                    positions: add(cast_slice(&geometry.positions)),
                    normals: add(cast_slice(&geometry.normals)),
                    tangents: add(cast_slice(&geometry.tangents)),
                    colors: add(cast_slice(&geometry.colors)),
                    uvs: geometry.uvs.each_ref().map(|set| add(cast_slice(set))).into(),
                    ..Zeroable::zeroed()
                };
                (Arc::downgrade(geometry), attributes)
            });
        }
        Ok(Self { buffer: filled(gpu, "the size of the vertices in bytes", &parts)?, geometries })
    }
}

fn placed(of_batch: PlacementRecord, placement: &Placement, stage: &Stage) -> PlacementRecord {
    let instance = &stage.batches[placement.batch as usize].instances[placement.instance as usize];
    PlacementRecord {
        world_from_mesh: instance.world_from_mesh.into(),
        normal_from_mesh: Mat4::from_mat3a(placement.normal_from_mesh),
        color: instance.color,
        data: instance.data,
        flags: of_batch.flags | flags_of([(IS_MIRRORED, placement.mirrored)]),
        ..of_batch
    }
}

fn material_flags(material: &Material) -> u32 {
    let layers = drawn_layers(material, Shading::Physical);
    flags_of([
        (IS_MASKED, material.alpha_mode == AlphaMode::Mask),
        (IS_BLENDED, material.alpha_mode == AlphaMode::Blend),
        (TRANSMITS, layers.transmission),
        (IS_DOUBLE_SIDED, material.double_sided),
        (SHOWS_BACK_FACES, shows_back_faces(material, layers)),
        (IS_UNLIT, material.unlit),
        (IS_SHADOWLESS, material.shadowless),
        (MAY_BE_BULB, may_be_bulb(material)),
    ])
}

fn map_record(all: &[DrawnTexture], index: usize, heap: &Heap) -> MapRecord {
    let DrawnTexture { slot, texture, style } = all[index];
    let (matrix, shift) = (texture.transform.matrix2, texture.transform.translation);
    MapRecord {
        u_row: matrix.row(0).extend(shift.x),
        gain: texture.gain,
        v_row: matrix.row(1).extend(shift.y),
        bias: texture.bias,
        channel: match slot.info().kind {
            SlotKind::Scalar(own) => texture.channel.unwrap_or(own).weights(),
            _ => Vec4::ZERO,
        },
        size: UVec2::new(texture.image.width, texture.image.height),
        wrap: texture.sampler.wrap.map(|wrap| wrap as u32).into(),
        first_row: heap.first_row(&texture.image),
        slot: slot as u32,
        uv_set: texture.uv_set.into(),
        flags: flags_of([
            (IS_WIDE, matches!(texture.image.wide, Wide::Levels(_))),
            (IS_SRGB, style.srgb),
            (IS_NEAREST, texture.sampler.mag == Filter::Nearest),
            (IS_EXPONENT, texture.is_exponent),
            (REPEATS_TEXEL, index > 0 && all[index - 1].has_texel_of(&all[index])),
        ]),
    }
}
