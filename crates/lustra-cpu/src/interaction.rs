//! A place on a mesh: its vertex attributes, and how they change from pixel to pixel.

use std::ops::{Add, Mul};

use glam::{Mat3A, Vec2, Vec3A, Vec4};
use lustra_material::builtin::saturate;
use lustra_material::model::{any_perpendicular, unit_or};
use lustra_scene::{Geometry, Instance, Topology, srgb_encode};

use crate::bvh::{Hit, Placement};

pub struct SurfaceInteraction<'a> {
    pub geometry: &'a Geometry,
    pub instance: &'a Instance,
    placement: &'a Placement,
    /// A line or a point repeats its last vertex.
    pub vertices: [usize; 3],
    /// The share of each vertex.
    pub barycentrics: Vec3A,
    front: bool,
}

/// A spot as something sees it, in world space.
#[derive(Clone, Copy, Default)]
pub struct ShadingPoint {
    pub position: Vec3A,
    pub to_eye: Vec3A,
    /// Of the triangle, on the viewer's side.
    pub face_normal: Vec3A,
    /// The way along the triangle to the next pixel across, and to the next one down.
    pub position_derivatives: [Vec3A; 2],
    /// What each step adds to the weights of the vertices.
    pub derivatives: [Vec3A; 2],
    /// How far off the triangle a ray must start for rounding not to bring it back.
    pub ray_offset: f32,
    /// Of the triangle.
    pub area: f32,
}

impl ShadingPoint {
    /// Where a ray towards `direction` starts, on whichever side that is.
    #[inline]
    pub fn start(&self, direction: Vec3A) -> Vec3A {
        self.position + self.face_normal * self.ray_offset.copysign(self.face_normal.dot(direction))
    }
}

impl<'a> SurfaceInteraction<'a> {
    #[inline]
    pub fn new(geometry: &'a Geometry, instance: &'a Instance, placement: &'a Placement, hit: &Hit) -> Self {
        let count = geometry.topology.corners();
        let indices = &geometry.indices[count * hit.primitive as usize..][..count];
        Self {
            geometry,
            instance,
            placement,
            vertices: [0, 1, 2].map(|corner: usize| indices[corner.min(count - 1)] as usize),
            barycentrics: Vec3A::new(
                1.0 - hit.barycentrics.x - hit.barycentrics.y,
                hit.barycentrics.x,
                hit.barycentrics.y,
            ),
            front: hit.front,
        }
    }

    pub fn is_on_triangle(&self) -> bool {
        self.geometry.topology == Topology::Triangles
    }

    #[inline]
    fn mixed<A: Copy, V>(&self, values: &[A], barycentrics: Vec3A) -> V
    where
        V: From<A> + Add<Output = V> + Mul<f32, Output = V>,
    {
        let [a, b, c] = self.vertices.map(|vertex| V::from(values[vertex]));
        a * barycentrics.x + b * barycentrics.y + c * barycentrics.z
    }

    #[inline]
    pub fn corners(&self) -> [Vec3A; 3] {
        self.vertices
            .map(|vertex| self.instance.world_from_mesh.transform_point3a(self.geometry.positions[vertex].into()))
    }

    /// With slopes for `barycentrics`, this gives the slopes of the coordinates.
    #[inline]
    pub fn uv(&self, set: u8, barycentrics: Vec3A) -> Vec2 {
        let uvs = &self.geometry.uvs[usize::from(set)];
        if uvs.is_empty() { Vec2::ZERO } else { self.mixed(uvs, barycentrics) }
    }

    /// The colour of the vertices times that of the instance, each `encoded` for the display first if asked.
    #[inline]
    pub fn color(&self, encoded: bool) -> Vec4 {
        let (colors, own) = (&self.geometry.colors, self.instance.color);
        let read = |color: Vec4| {
            if encoded && color != Vec4::ONE { color.truncate().map(srgb_encode).extend(color.w) } else { color }
        };
        if colors.is_empty() {
            return read(own);
        }
        let [a, b, c] = self.vertices.map(|vertex| read(colors[vertex].into()));
        (a + (b - a) * self.barycentrics.y + (c - a) * self.barycentrics.z) * read(own)
    }

    /// The spot at the end of a ray along `direction`. `spacing` leads to the rays of the next pixels, or is zero.
    #[inline]
    pub fn point(&self, direction: Vec3A, spacing: [Vec3A; 2]) -> ShadingPoint {
        let [a, b, c] = self.corners();
        let (first, second, to_eye) = (b - a, c - a, unit_or(-direction, Vec3A::Z));
        let doubled_area = first.cross(second);
        let normal = unit_or(doubled_area, to_eye);
        let extent = a.abs().max(b.abs()).max(c.abs()) + self.instance.world_from_mesh.translation.abs();
        let mut point = ShadingPoint {
            position: a + first * self.barycentrics.y + second * self.barycentrics.z,
            to_eye,
            face_normal: if normal.dot(to_eye) < 0.0 { -normal } else { normal },
            ray_offset: 2e-6 * normal.abs().dot(extent) + 1e-6 * first.abs().max(second.abs()).max_element(),
            area: 0.5 * doubled_area.dot(normal),
            ..ShadingPoint::default()
        };
        if self.is_on_triangle() && spacing[0] != Vec3A::ZERO {
            let along = to_eye / point.face_normal.dot(to_eye).max(1e-4);
            let scaled = normal / doubled_area.dot(normal).max(1e-35);
            let (toward_second, toward_third) = (second.cross(scaled), scaled.cross(first));
            point.position_derivatives = spacing.map(|gap| gap - along * point.face_normal.dot(gap));
            point.derivatives = point.position_derivatives.map(|step| {
                let (v, w) = (step.dot(toward_second), step.dot(toward_third));
                Vec3A::new(-v - w, v, w)
            });
        }
        point
    }

    /// The smooth normal at `barycentrics`, reversed on a back face.
    #[inline]
    pub fn normal(&self, barycentrics: Vec3A, face_normal: Vec3A) -> Vec3A {
        if self.geometry.normals.is_empty() {
            return face_normal;
        }
        let normal = self.placement.normal_from_mesh * self.mixed::<_, Vec3A>(&self.geometry.normals, barycentrics);
        unit_or(if self.front { normal } else { -normal }, face_normal)
    }

    /// Tangent, bitangent and `normal`, all reversed on a back face.
    #[inline]
    pub fn basis(&self, normal: Vec3A) -> Mat3A {
        let side = if self.front { 1.0 } else { -1.0 };
        let (mut tangent, mut handedness) = (Vec3A::ZERO, 1.0);
        if !self.geometry.tangents.is_empty() {
            let stored: Vec4 = self.mixed(&self.geometry.tangents, self.barycentrics);
            let along = self.instance.world_from_mesh.transform_vector3a(Vec3A::from_vec4(stored));
            tangent = unit_or(along - normal * normal.dot(along), Vec3A::ZERO);
            handedness = if (stored.w < 0.0) == self.placement.mirrored { 1.0 } else { -1.0 };
        }
        if tangent == Vec3A::ZERO {
            tangent = any_perpendicular(normal * side);
        }
        Mat3A::from_cols(tangent * side, normal.cross(tangent) * handedness, normal)
    }

    /// World units to one mesh unit of thickness.
    pub fn depth_scale(&self) -> f32 {
        let diagonal = Vec3A::splat(0.57735);
        let normals = &self.geometry.normals;
        let normal =
            if normals.is_empty() { diagonal } else { unit_or(self.mixed(normals, self.barycentrics), diagonal) };
        self.instance.world_from_mesh.transform_vector3a(normal).as_dvec3().length() as f32
    }

    /// The way from `point` up to the curved surface that the normals suggest. A shadow ray that grazes must start
    /// there, or it shows the facets: Hanika 2021, "Hacking the Shadow Terminator".
    pub fn terminator_offset(&self, point: &ShadingPoint) -> Vec3A {
        let rise = |(corner, only): (Vec3A, Vec3A)| {
            let normal = self.normal(only, point.face_normal);
            normal * (corner - point.position).dot(normal).max(0.0) * saturate(self.barycentrics.dot(only))
        };
        self.corners().into_iter().zip(Vec3A::AXES).map(rise).sum()
    }
}
