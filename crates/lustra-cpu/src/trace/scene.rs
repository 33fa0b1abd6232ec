//! The scene, as the path tracer's formulas read it.

use std::cell::RefCell;

use glam::{Vec2, Vec3A, Vec4};
use lustra_material::model::{self, Emitter, Face, NO_PLACEMENT, PathVertex, ShadowRay};
use lustra_render::environment::sample_equirect;
use lustra_scene::{HdrImage, Layers};

use crate::bvh::{Hit, Ray, Traverser};
use crate::world::World;

/// One thread's view of it.
pub struct Host<'a, 'b> {
    pub world: &'a World<'a>,
    pub rows: &'a [Vec4],
    pub sky: &'a HdrImage,
    pub has_lamps: bool,
    pub traverser: RefCell<&'a mut Traverser<'b>>,
}

impl Host<'_, '_> {
    /// What a ray along `direction` meets at `hit`, and the layers that it has. Textures may be averaged over a `footprint`.
    #[inline]
    pub fn vertex(&self, hit: &Hit, direction: Vec3A, footprint: f32) -> (Layers, PathVertex) {
        let (material, interaction) = (self.world.material(hit), self.world.interaction(hit));
        let point = interaction.point(direction, Default::default());
        let is_curved = self.has_lamps && interaction.is_on_triangle();
        let vertex = PathVertex {
            surface: material.surface(&interaction, &point, footprint),
            position: point.position,
            face_normal: point.face_normal,
            ray_offset: point.ray_offset,
            terminator_offset: if is_curved { interaction.terminator_offset(&point) } else { Vec3A::ZERO },
            distance: hit.distance,
            area: point.area,
            placement: hit.placement,
            primitive: hit.primitive,
            front: hit.front,
            emits: hit.front || material.material.double_sided,
            is_unlit: material.is_unlit(interaction.geometry),
        };
        (material.layers, vertex)
    }
}

impl model::Scene for Host<'_, '_> {
    #[inline]
    fn table_row(&self, row: u32) -> Vec4 {
        self.rows[row as usize]
    }

    #[inline]
    fn table_value(&self, index: u32) -> f32 {
        bytemuck::cast_slice(self.rows)[index as usize]
    }

    #[inline]
    fn sky_texel(&self, place: Vec2) -> Vec3A {
        sample_equirect(self.sky, place).into()
    }

    fn shadow_transmittance(&self, &ShadowRay { origin, direction, far, is_unbent, glass_share }: &ShadowRay) -> Vec3A {
        let (ray, traverser) = (Ray { far, ..Ray::new(origin, direction) }, &mut self.traverser.borrow_mut());
        if is_unbent {
            return self.world.transmittance_by(traverser, &ray, far < 1e38, |material, interaction| {
                material.passed(interaction) * glass_share
            });
        }
        self.world.transmittance_by(traverser, &ray, false, |material, interaction| {
            if material.layers.volume {
                return Vec3A::splat(1.0 - material.opacity(interaction));
            }
            let surface = material.surface(interaction, &interaction.point(direction, Default::default()), 0.0);
            model::clear_transmittance(material.layers, &surface, direction)
        })
    }

    fn emitter_at(&self, placement: u32, primitive: u32, barycentrics: Vec2, viewer: Vec3A) -> Emitter {
        let hit = Hit { placement, primitive, barycentrics, ..Hit::default() };
        let [a, b, c] = self.world.interaction(&hit).corners();
        let direction = a + (b - a) * barycentrics.x + (c - a) * barycentrics.y - viewer;
        let is_wound_toward = (b - a).cross(c - a).dot(direction) < 0.0;
        let hit = Hit { front: is_wound_toward != self.world.bvh.placements[placement as usize].mirrored, ..hit };
        let (layers, vertex) = self.vertex(&hit, direction, 0.0);
        model::emitter_of(layers, &PathVertex { emits: vertex.emits && self.world.is_present(&hit), ..vertex }, viewer)
    }

    fn neighbouring_face(&self, origin: Vec3A, direction: Vec3A, far: f32, placement: u32) -> Face {
        let mut nearest = (far, Face { placement: NO_PLACEMENT, front: false });
        self.traverser.borrow_mut().cast(&Ray { far, ..Ray::new(origin, direction) }, &mut |hit| {
            let is_before = (hit.distance, hit.placement) < (nearest.0, nearest.1.placement);
            if hit.placement != placement && is_before {
                nearest = (hit.distance, Face { placement: hit.placement, front: hit.front });
            }
            far
        });
        nearest.1
    }
}
