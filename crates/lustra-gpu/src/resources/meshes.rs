//! Geometry on the device. Each attribute has a buffer of its own, so a pass binds only what it reads.

use std::sync::Arc;

use glam::Vec3;
use lustra_render::cache::ArcCache;
use lustra_render::occluder::clustered_indices;
use lustra_scene::{Geometry, Topology};
use wgpu::{BufferUsages, VertexFormat};

use crate::GpuError;
use crate::context::Context;

/// The vertex streams: each one's name in WGSL and its format. The index is its shader location. The last two
/// sets of coordinates share a stream, which keeps all within WebGL2's eight buffers beside the instances.
pub const STREAMS: [(&str, VertexFormat); 8] = [
    ("position", VertexFormat::Float32x3),
    ("normal", VertexFormat::Float32x3),
    ("tangent", VertexFormat::Float32x4),
    ("color", VertexFormat::Float32x4),
    ("uv0", VertexFormat::Float32x2),
    ("uv1", VertexFormat::Float32x2),
    ("uv23", VertexFormat::Float32x4),
    ("stroke", VertexFormat::Float32x4),
];

/// A set of [`STREAMS`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Streams(pub u8);

impl Streams {
    pub const POSITION: Self = Self(1);
    pub const NORMAL: Self = Self(2);
    pub const TANGENT: Self = Self(4);
    pub const COLOR: Self = Self(8);
    pub const STROKE: Self = Self(128);

    pub fn uv_set(set: u8) -> Self {
        Self(16 << set.min(2))
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn indices(self) -> impl Iterator<Item = usize> {
        (0..STREAMS.len()).filter(move |index| self.0 >> index & 1 != 0)
    }
}

#[derive(Clone)]
pub struct Indices {
    pub buffer: wgpu::Buffer,
    pub count: u32,
}

impl Indices {
    fn new(context: &Context, indices: &[u32]) -> Result<Self, GpuError> {
        Ok(Self {
            buffer: context.buffer("indices", BufferUsages::INDEX, bytemuck::cast_slice(indices))?,
            count: indices.len() as u32,
        })
    }
}

pub struct GpuMesh {
    pub topology: Topology,
    pub indices: Indices,
    pub streams: Streams,
    pub buffers: [Option<wgpu::Buffer>; STREAMS.len()],
}

#[derive(Default)]
pub struct Meshes {
    meshes: ArcCache<Geometry, (), Arc<GpuMesh>>,
    /// By the logarithm of the cell size, in half octaves.
    occluders: ArcCache<Geometry, i32, Option<Indices>>,
    edges: ArcCache<Geometry, (), Indices>,
}

impl Meshes {
    pub fn get(&mut self, context: &mut Context, geometry: &Arc<Geometry>) -> Result<Arc<GpuMesh>, GpuError> {
        self.meshes.get_or_make(geometry, (), || upload(context, geometry).map(Arc::new))
    }

    /// Fewer triangles that are true to within `cell` mesh units, if that saves enough to matter.
    pub fn occluder(
        &mut self,
        context: &Context,
        geometry: &Arc<Geometry>,
        cell: f32,
    ) -> Result<Option<Indices>, GpuError> {
        let step = (2.0 * cell.log2()).floor() as i32;
        self.occluders.get_or_make(geometry, step, || {
            let indices = clustered_indices(geometry, (0.5 * step as f32).exp2());
            let worthwhile = !indices.is_empty() && 4 * indices.len() < 3 * geometry.indices.len();
            worthwhile.then(|| Indices::new(context, &indices)).transpose()
        })
    }

    /// The three edges of each triangle, as lines.
    pub fn edges(&mut self, context: &Context, geometry: &Arc<Geometry>) -> Result<Indices, GpuError> {
        self.edges.get_or_make(geometry, (), || {
            let triangles = geometry.indices.as_chunks().0.iter();
            Indices::new(context, &triangles.flat_map(|&[a, b, c]| [a, b, b, c, c, a]).collect::<Vec<_>>())
        })
    }

    pub fn sweep(&mut self) {
        self.edges.sweep(|_| true);
        self.meshes.sweep(|_| true);
        self.occluders.sweep(|_| true);
    }

    pub fn len(&self) -> usize {
        self.meshes.len()
    }
}

/// Two triangles with no area for each point or line, and the `stroke` by which `mesh.wgsl` spreads them.
fn quads(geometry: &Geometry) -> (Geometry, Vec<[f32; 4]>) {
    let width = geometry.stroke_width.max(1e-30);
    let (mut sources, mut strokes) = (Vec::new(), Vec::new());
    for ends in geometry.indices.chunks_exact(geometry.topology.corners()) {
        let (from, to) = (ends[0], ends[ends.len() - 1]);
        let towards =
            |end: u32, side: f32| Vec3::from(geometry.positions[end as usize]).extend(side * width).to_array();
        sources.extend([from, from, to, to]);
        strokes.extend(match geometry.topology {
            Topology::Lines => [towards(to, 1.0), towards(to, -1.0), towards(from, 1.0), towards(from, -1.0)],
            _ => [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|[x, y]| [x, y, 0.0, width]),
        });
    }
    let indices = (0..sources.len() as u32).step_by(4).flat_map(|first| [0, 1, 2, 0, 2, 3].map(|at| first + at));
    let mut quads = geometry.gathered(indices.collect(), &sources);
    if quads.uvs[2..].iter().any(|set| !set.is_empty()) {
        // WebGL2 has no ninth buffer.
        quads.tangents.clear();
    }
    (quads, strokes)
}

fn upload(context: &mut Context, geometry: &Geometry) -> Result<GpuMesh, GpuError> {
    let quads = (geometry.topology != Topology::Triangles).then(|| quads(geometry));
    let (geometry, strokes) = quads.as_ref().map_or((geometry, &[][..]), |(quads, strokes)| (quads, strokes));
    let [uv0, uv1, uv2, uv3] = &geometry.uvs;
    let pair = |index: usize| [uv2, uv3].map(|set| set.get(index).copied().unwrap_or_default());
    let uv23: Vec<_> = (0..uv2.len().max(uv3.len())).map(pair).collect();
    let data: [&[f32]; STREAMS.len()] = [
        geometry.positions.as_flattened(),
        geometry.normals.as_flattened(),
        geometry.tangents.as_flattened(),
        geometry.colors.as_flattened(),
        uv0.as_flattened(),
        uv1.as_flattened(),
        uv23.as_flattened().as_flattened(),
        strokes.as_flattened(),
    ];
    let (mut streams, mut buffers) = (Streams::default(), [const { None }; STREAMS.len()]);
    for (index, floats) in data.into_iter().enumerate().filter(|(_, floats)| !floats.is_empty()) {
        buffers[index] = Some(context.buffer(STREAMS[index].0, BufferUsages::VERTEX, bytemuck::cast_slice(floats))?);
        streams = streams.with(Streams(1 << index));
    }
    context.statistics.meshes_uploaded += 1;
    Ok(GpuMesh { topology: geometry.topology, indices: Indices::new(context, &geometry.indices)?, streams, buffers })
}
