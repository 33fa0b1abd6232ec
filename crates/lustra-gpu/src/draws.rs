//! A stage as a list of draws, sorted by state. It is made once and serves every frame of that stage.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, Vec4};
use lustra_material::Shading;
use lustra_render::cache::address;
use lustra_render::{StylizedTerms, may_be_bulb, shows_back_faces};
use lustra_scene::{Batch, Bounds, Instance, Material, Slot, Stage, Topology};
use rustc_hash::FxHashMap;

use crate::context::Context;
use crate::resources::materials::{GpuMaterial, Materials};
use crate::resources::meshes::{GpuMesh, Meshes};
use crate::{GpuError, Shortfall};

/// A draw's instances are culled in at most this many runs, which bounds the cost of a frame.
const MAX_CHUNKS: usize = 256;

/// One instance as the vertex stage reads it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct InstanceRecord {
    rows: [Vec4; 3],
    color: Vec4,
    data: Vec4,
}

impl InstanceRecord {
    pub const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![8 => Float32x4, 9 => Float32x4, 10 => Float32x4, 11 => Float32x4, 12 => Float32x4],
    };

    fn new(instance: &Instance) -> Self {
        let matrix = Mat4::from(instance.world_from_mesh);
        Self { rows: [0, 1, 2].map(|row| matrix.row(row)), color: instance.color, data: instance.data }
    }
}

/// Neighbouring instances, culled together.
pub struct Chunk {
    pub instances: Range<u32>,
    pub bounds: Bounds,
}

/// The instances of one batch that have the same winding.
pub struct Draw {
    /// Its place among the stage's batches.
    pub batch: usize,
    pub mesh: Arc<GpuMesh>,
    pub material: Arc<GpuMaterial>,
    /// Equal for draws that need the same shaders.
    pub shader_id: usize,
    pub mirrored: bool,
    pub single_sided: bool,
    /// Whether it glows, and so may be the bulb around a light.
    pub glows: bool,
    /// Points and lines have no area to stop light with.
    pub casts_shadow: bool,
    /// Why the G-buffer cannot hold it.
    pub forward_reason: Option<&'static str>,
    /// The most that any instance stretches the mesh.
    pub scale: f32,
    pub bounds: Bounds,
    pub chunks: Vec<Chunk>,
    /// The triangles of the draws before it in the file.
    pub triangles_before: u64,
    /// Its `DrawBlock`, once the compute rasteriser has needed it.
    pub block: OnceLock<wgpu::Buffer>,
}

impl Draw {
    pub fn instance_count(&self) -> u64 {
        self.chunks.iter().map(|chunk| chunk.instances.len() as u64).sum()
    }

    pub fn triangle_count(&self) -> u64 {
        self.instance_count() * u64::from(self.mesh.indices.count / 3)
    }

    pub fn is_see_through(&self) -> bool {
        self.material.key.is_see_through()
    }

    pub fn has_triangles(&self) -> bool {
        self.mesh.topology == Topology::Triangles
    }
}

pub struct DrawList {
    pub draws: Vec<Draw>,
    pub instances: wgpu::Buffer,
    pub shortfalls: Vec<Shortfall>,
    /// Each material that a deferred frame draws forward, and why.
    pub forward_materials: Vec<(String, &'static str)>,
}

impl DrawList {
    pub fn new(
        context: &mut Context,
        meshes: &mut Meshes,
        materials: &mut Materials,
        stage: &Stage,
        shading: Shading,
    ) -> Result<Self, GpuError> {
        let (mut draws, mut records) = (Vec::new(), Vec::new());
        let (mut shortfalls, mut forward_materials) = (Vec::new(), Vec::new());
        let (mut shader_ids, mut material_ids) = (FxHashMap::default(), FxHashMap::default());
        for (index, batch) in stage.batches.iter().enumerate() {
            let (mesh, material) =
                (meshes.get(context, &batch.geometry)?, materials.get(context, &batch.material, shading)?);
            let next_id = shader_ids.len();
            let shader_id = *shader_ids.entry((material.key.clone(), mesh.streams, mesh.topology)).or_insert(next_id);
            let forward_reason = forward_reason(batch, &material, shading);
            let named_before = &mut material_ids.entry(address(&material)).or_insert((index, false)).1;
            if let Some(reason) = forward_reason
                && !std::mem::replace(named_before, true)
            {
                forward_materials.push((batch.material.name.clone(), reason));
            }
            for shortfall in material.shortfalls() {
                if !shortfalls.contains(shortfall) {
                    shortfalls.push(shortfall.clone());
                }
            }
            for mirrored in [false, true] {
                let is_mirrored = |instance: &&Instance| {
                    (instance.world_from_mesh.matrix3.as_dmat3().determinant() < 0.0) == mirrored
                };
                let instances: Vec<&Instance> = batch.instances.iter().filter(is_mirrored).collect();
                if instances.is_empty() {
                    continue;
                }
                let chunks = chunks(&instances, batch.bounds, records.len() as u32);
                records.extend(instances.iter().map(|instance| InstanceRecord::new(instance)));
                draws.push(Draw {
                    batch: index,
                    mesh: mesh.clone(),
                    material: material.clone(),
                    shader_id,
                    mirrored,
                    single_sided: !shows_back_faces(&batch.material, material.key.layers),
                    glows: may_be_bulb(&batch.material),
                    casts_shadow: mesh.topology == Topology::Triangles && !batch.material.shadowless,
                    forward_reason,
                    scale: instances.iter().map(|instance| stretch(instance)).fold(0.0, f32::max),
                    bounds: chunks.iter().fold(Bounds::EMPTY, |bounds, chunk| bounds.union(chunk.bounds)),
                    chunks,
                    triangles_before: draws
                        .last()
                        .map_or(0, |last: &Draw| last.triangles_before + last.triangle_count()),
                    block: OnceLock::new(),
                });
            }
        }
        draws.sort_by_key(|draw| {
            (draw.shader_id, draw.mirrored, draw.single_sided, material_ids[&address(&draw.material)].0)
        });
        // No buffer may be empty.
        records.resize(records.len().max(1), InstanceRecord::zeroed());
        let instances = context.buffer("instances", wgpu::BufferUsages::VERTEX, bytemuck::cast_slice(&records))?;
        Ok(Self { draws, instances, shortfalls, forward_materials })
    }
}

fn stretch(instance: &Instance) -> f32 {
    let matrix = instance.world_from_mesh.matrix3;
    matrix.x_axis.length().max(matrix.y_axis.length()).max(matrix.z_axis.length())
}

fn chunks(instances: &[&Instance], bounds: Bounds, first: u32) -> Vec<Chunk> {
    let length = instances.len().div_ceil(MAX_CHUNKS);
    let chunk = |(start, run): (u32, &[&Instance])| Chunk {
        instances: start..start + run.len() as u32,
        bounds: run
            .iter()
            .fold(Bounds::EMPTY, |all, instance| all.union(bounds.transformed(&instance.world_from_mesh))),
    };
    (first..).step_by(length).zip(instances.chunks(length)).map(chunk).collect()
}

fn forward_reason(batch: &Batch, material: &GpuMaterial, shading: Shading) -> Option<&'static str> {
    let key = &material.key;
    match key.layers.each().find_map(|(name, is_present)| is_present.then_some(name)) {
        Some(layer) => Some(layer),
        None if key.is_see_through() => Some("alpha blending"),
        None if batch.geometry.topology != Topology::Triangles => Some("points or lines"),
        None => exceeds_gbuffer(batch, shading).then_some("colour beyond the G-buffer's range"),
    }
}

/// The G-buffer holds reflectances up to 1 and emission below 2^15.
fn exceeds_gbuffer(batch: &Batch, shading: Shading) -> bool {
    let material: &Material = &batch.material;
    let peak = |slot: Slot| material.textures.get(&slot).map_or(1.0, |texture| texture.bias + texture.gain.max(0.0));
    let (factors, terms) = (&material.factors, StylizedTerms::of(material));
    let (color, highlight, emission) = match shading {
        Shading::Stylized => (terms.color, terms.specular, terms.emissive),
        _ => (factors.base_color, Vec3::ZERO, factors.emissive * factors.emissive_strength),
    };
    let brightest =
        |colors: &mut dyn Iterator<Item = Vec4>| colors.map(|color| color.truncate().max_element()).fold(1.0, f32::max);
    let tint = brightest(&mut batch.instances.iter().map(|instance| instance.color))
        * brightest(&mut batch.geometry.colors.iter().map(|&color| color.into()));
    let glow = emission.max_element() * peak(Slot::Emissive)
        + brightest(&mut batch.instances.iter().map(|instance| instance.data));
    color.max_element() * peak(Slot::BaseColor) * tint > 1.001
        || highlight.max_element() * peak(Slot::SpecularTint) > 1.001
        || glow > 32_000.0
}

/// The planes of a view.
#[derive(Clone, Copy, PartialEq)]
pub struct Frustum([Vec4; 6]);

impl Frustum {
    pub fn new(clip_from_world: Mat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_world.row(row));
        Self([w + x, w - x, w + y, w - y, z, w - z])
    }

    /// Whether any of `bounds` may be inside.
    pub fn touches(&self, bounds: Bounds) -> bool {
        self.0.iter().all(|plane| {
            let innermost = Vec3::select(plane.truncate().cmpge(Vec3::ZERO), bounds.max, bounds.min).extend(1.0);
            // The slack covers rounding, which could otherwise lose a flat mesh that lies close to a plane.
            plane.dot(innermost) >= -1e-5 * plane.abs().dot(innermost.abs())
        })
    }

    /// The runs of `draw`'s instances that may be inside.
    pub fn visible(&self, draw: &Draw) -> Vec<Range<u32>> {
        let mut runs: Vec<Range<u32>> = Vec::new();
        for chunk in draw.chunks.iter().filter(|chunk| self.touches(chunk.bounds)) {
            match runs.last_mut() {
                Some(run) if run.end == chunk.instances.start => run.end = chunk.instances.end,
                _ => runs.push(chunk.instances.clone()),
            }
        }
        runs
    }
}
