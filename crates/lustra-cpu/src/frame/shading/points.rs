//! Eight places on one mesh as the camera sees them: the counterpart of `interaction`.

use glam::{Mat3A, Vec3A};
use lustra_material::lanes;
use lustra_material::wide::builtin::{cross, dot};
use lustra_material::wide::*;
use lustra_render::Effort;
use lustra_scene::{Geometry, Instance, Topology};

use super::Shader;
use crate::frame::fragments::Fragment;
use crate::world::World;

pub struct Points<'a, S: Simd> {
    pub simd: S,
    world: &'a World<'a>,
    pub geometry: &'a Geometry,
    pub fragments: [&'a Fragment; LANES],
    /// The lanes that count.
    pub count: usize,
    instances: [&'a Instance; LANES],
    /// Whether all are of one instance.
    is_uniform: bool,
    /// For each corner, the vertex of each lane.
    vertices: [[u32; LANES]; 3],
    /// The shares of the second and third corner, and what the next pixel across and the next one down add.
    barycentrics: Vec2<S>,
    derivatives: [Vec2<S>; 2],
    world_from_mesh: Mat3<S>,
    /// In the picture.
    pub place: Vec2<S>,
    pub depth: F32<S>,
    pub position: Vec3<S>,
    pub to_eye: Vec3<S>,
    /// Of the triangle, on the viewer's side.
    pub face_normal: Vec3<S>,
    /// The smooth normal, reversed on a back face: here, in the next pixel across, and in the next one down.
    pub normals: [Vec3<S>; 3],
    pub effort: &'a Effort,
}

/// The first corner's value of an attribute, and what the whole of the second and of the third corner add.
macro_rules! corners {
    ($vector:ident, $simd:expr, $values:expr, $vertices:expr) => {{
        let (values, vertices) = (&$values[..], &$vertices);
        let first = $vector::gather($simd, lanes!(|lane| &values[vertices[0][lane] as usize]));
        let second = $vector::gather($simd, lanes!(|lane| &values[vertices[1][lane] as usize]));
        (first, second - first, $vector::gather($simd, lanes!(|lane| &values[vertices[2][lane] as usize])) - first)
    }};
}

/// What each lane's instance has. Mostly they have the same one.
macro_rules! per_instance {
    ($simd:expr, $is_uniform:expr, |$lane:ident| $value:expr) => {
        if $is_uniform {
            let $lane = 0;
            fill($simd, $value)
        } else {
            pack($simd, lanes!(|$lane| $value))
        }
    };
}

impl<'a, S: Simd> Points<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, shader: &Shader<'a>, batch: usize, fragments: [&'a Fragment; LANES], count: usize) -> Self {
        let (world, camera) = (shader.visible.world, &shader.visible.camera);
        let (batch, hits) = (&world.stage.batches[batch], lanes!(|lane| &fragments[lane].hit));
        let (geometry, is_uniform) = (&*batch.geometry, hits.iter().all(|hit| hit.placement == hits[0].placement));
        let placements = lanes!(|lane| &world.bvh.placements[hits[lane].placement as usize]);
        let instances = lanes!(|lane| &batch.instances[placements[lane].instance as usize]);
        let corners = geometry.topology.corners();
        let indices = lanes!(|lane| &geometry.indices[corners * hits[lane].primitive as usize..][..corners]);
        let (second, third) = (1.min(corners - 1), 2.min(corners - 1));
        let vertices = [
            lanes!(|lane| indices[lane][0]),
            lanes!(|lane| indices[lane][second]),
            lanes!(|lane| indices[lane][third]),
        ];

        let middle = Vec2::gather(simd, lanes!(|lane| shader.middle(fragments[lane].samples)));
        let own = Vec2::gather(simd, lanes!(|lane| shader.middle(fragments[lane].samples & !fragments[lane].borrowed)));
        let pixel = pack(simd, lanes!(|lane| fragments[lane].pixel));
        let (place, depth) =
            (Vec2::new(float(pixel.x), float(pixel.y)) + middle, pack(simd, lanes!(|lane| hits[lane].distance)));
        let ([_, origin_across, origin_down, ahead, across, down], size) = (camera.ramps(), camera.view.size.as_vec2());
        let (offset, across, down) = (place - fill(simd, 0.5 * size), fill(simd, across), fill(simd, down));
        let to_eye = unit_or(simd, -(fill(simd, ahead) + across * offset.x + down * offset.y), fill(simd, Vec3A::Z));

        let world_from_mesh = per_instance!(simd, is_uniform, |lane| instances[lane].world_from_mesh.matrix3);
        let translation = per_instance!(simd, is_uniform, |lane| instances[lane].world_from_mesh.translation);
        let (start, first, second) = corners!(Vec3, simd, geometry.positions, vertices);
        let (first, second) = (world_from_mesh * first, world_from_mesh * second);
        let doubled_area = cross(first, second);
        let normal = unit_or(simd, doubled_area, to_eye);
        let face_normal = blend(dot(normal, to_eye).simd_lt(0.0), -normal, normal);

        let mut barycentrics = pack(simd, lanes!(|lane| hits[lane].barycentrics));
        let mut derivatives = [fill(simd, glam::Vec2::ZERO); 2];
        if geometry.topology == Topology::Triangles {
            let one = fill(simd, 1.0);
            let along = to_eye * (one / dot(face_normal, to_eye).most(one.like(1e-4)));
            let scaled = normal * (one / dot(doubled_area, normal).most(one.like(1e-35)));
            let (toward_second, toward_third) = (cross(second, scaled), cross(scaled, first));
            let gaps = [fill(simd, origin_across) + across * depth, fill(simd, origin_down) + down * depth];
            for axis in 0..2 {
                let step = gaps[axis] - along * dot(face_normal, gaps[axis]);
                derivatives[axis] = Vec2::new(dot(step, toward_second), dot(step, toward_third));
            }
            // Borrowed samples move its middle.
            barycentrics += derivatives[0] * (middle.x - own.x) + derivatives[1] * (middle.y - own.y);
        }
        let position = world_from_mesh * start + translation + first * barycentrics.x + second * barycentrics.y;

        let mut normals = [face_normal; 3];
        if !geometry.normals.is_empty() {
            let (start, first, second) = corners!(Vec3, simd, geometry.normals, vertices);
            let turn = per_instance!(simd, is_uniform, |lane| placements[lane].normal_from_mesh);
            let side = pack(simd, lanes!(|lane| if hits[lane].front { 1.0 } else { -1.0 }));
            let (start, first, second) = (turn * start * side, turn * first * side, turn * second * side);
            let places = [barycentrics, barycentrics + derivatives[0], barycentrics + derivatives[1]];
            for at in 0..3 {
                normals[at] = unit_or(simd, start + first * places[at].x + second * places[at].y, face_normal);
            }
        }
        Self {
            simd,
            world,
            geometry,
            fragments,
            count,
            instances,
            is_uniform,
            vertices,
            barycentrics,
            derivatives,
            world_from_mesh,
            place,
            depth,
            position,
            to_eye,
            face_normal,
            normals,
            effort: &shader.frame.effort,
        }
    }

    pub fn are_on_triangles(&self) -> bool {
        self.geometry.topology == Topology::Triangles
    }

    /// The coordinates of one `set`, and what the next pixel across and the next one down add.
    #[inline(always)]
    pub fn uv(&self, set: u8) -> [Vec2<S>; 3] {
        let (uvs, &Self { barycentrics: at, derivatives: [across, down], .. }) =
            (&self.geometry.uvs[usize::from(set)], self);
        if uvs.is_empty() {
            return [fill(self.simd, glam::Vec2::ZERO); 3];
        }
        let (start, first, second) = corners!(Vec2, self.simd, uvs, self.vertices);
        [start + first * at.x + second * at.y, first * across.x + second * across.y, first * down.x + second * down.y]
    }

    /// What the material model reads of the mesh. Under `stylized` shading, colours are encoded for the display.
    #[inline(always)]
    pub fn interaction(&self, layers: lustra_scene::Layers, stylized: bool) -> Interaction<S> {
        let (&Self { simd, is_uniform, instances, barycentrics: at, .. }, has_tangents) =
            (self, !self.geometry.tangents.is_empty());
        let one = |lane: usize| {
            self.world.interaction(&crate::bvh::Hit { barycentrics: at.lane(lane), ..self.fragments[lane].hit })
        };
        let mut color = per_instance!(simd, is_uniform, |lane| instances[lane].color);
        if stylized {
            color = pack(simd, std::array::from_fn(|lane| one(lane).color(true)));
        } else if !self.geometry.colors.is_empty() {
            let (start, first, second) = corners!(Vec4, simd, self.geometry.colors, self.vertices);
            color = (start + first * at.x + second * at.y) * color;
        }
        let plain = Mat3 { z_axis: self.normals[0], ..fill(simd, Mat3A::ZERO) };
        Interaction {
            basis: if has_tangents || layers != Default::default() { self.basis() } else { plain },
            has_tangents: fill(simd, has_tangents),
            color,
            emission: per_instance!(simd, is_uniform, |lane| Vec3A::from_vec4(instances[lane].data)),
            depth_scale: pack(
                simd,
                if layers.volume { std::array::from_fn(|lane| one(lane).depth_scale()) } else { [0.0; LANES] },
            ),
        }
    }

    /// Tangent, bitangent and smooth normal, all reversed on a back face.
    #[inline(always)]
    fn basis(&self) -> Mat3<S> {
        let (&Self { simd, fragments, barycentrics: at, .. }, normal) = (self, self.normals[0]);
        let side = pack(simd, lanes!(|lane| if fragments[lane].hit.front { 1.0 } else { -1.0 }));
        let (mut tangent, mut handedness) = (fill(simd, Vec3A::ZERO), fill(simd, 1.0));
        if !self.geometry.tangents.is_empty() {
            let (start, first, second) = corners!(Vec4, simd, self.geometry.tangents, self.vertices);
            let stored = start + first * at.x + second * at.y;
            let along = self.world_from_mesh * stored.truncate();
            tangent = unit_or(simd, along - normal * dot(normal, along), tangent);
            let placements = &self.world.bvh.placements;
            let mirrored = per_instance!(simd, self.is_uniform, |lane| placements
                [fragments[lane].hit.placement as usize]
                .mirrored);
            handedness = blend(stored.w.simd_lt(0.0) ^ mirrored, -handedness, handedness);
        }
        let is_missing = dot(tangent, tangent).simd_eq(0.0);
        if is_missing.any_true() {
            tangent = blend(is_missing, any_perpendicular(simd, normal * side), tangent);
        }
        Mat3::from_cols(tangent * side, cross(normal, tangent) * handedness, normal)
    }
}
