//! A stage with its tree and its materials: what rays meet.

use fearless_simd::Level;
use glam::{DVec3, Vec3A};
use lustra_material::Shading;
use lustra_render::{COPLANAR, Frame, may_be_bulb};
use lustra_scene::{AlphaMode, Material, Stage};

use crate::bvh::{Bvh, Hit, PACKET, Ray, Traverser};
use crate::interaction::SurfaceInteraction;
use crate::material::Prepared;

pub struct World<'a> {
    pub stage: &'a Stage,
    pub bvh: &'a Bvh,
    /// One for each batch.
    pub materials: Vec<Prepared<'a>>,
    pub level: Level,
    /// The pixels across every point and line, in place of their own width.
    pub point_size: Option<f32>,
}

/// How much of what lies behind it a hit hides.
#[derive(Clone, Copy, PartialEq)]
pub enum Coverage {
    Nothing,
    Part,
    All,
}

/// The surfaces along one ray.
#[derive(Default)]
pub struct Hits {
    /// Those that hide a part, the nearest first.
    pub layers: Vec<Hit>,
    /// What ends the ray.
    pub solid: Option<Hit>,
}

/// The distance beyond which a solid `hit` hides everything.
#[inline]
pub fn reach_of(hit: &Hit) -> f32 {
    hit.distance * (1.0 + COPLANAR)
}

#[inline]
pub fn lies_on_top(hit: &Hit, other: &Hit) -> bool {
    if (hit.distance - other.distance).abs() <= COPLANAR * other.distance {
        // Of two faces back to back, the one that faces the ray.
        (hit.front, hit.placement, hit.primitive) > (other.front, other.placement, other.primitive)
    } else {
        hit.distance < other.distance
    }
}

impl Hits {
    #[inline]
    pub fn clear(&mut self) {
        self.layers.clear();
        self.solid = None;
    }

    /// Returns the distance beyond which no hit can matter.
    #[inline]
    pub fn add(&mut self, hit: Hit, cover: Coverage) -> f32 {
        match cover {
            Coverage::Part => self.layers.push(hit),
            Coverage::All if self.solid.is_none_or(|solid| lies_on_top(&hit, &solid)) => self.solid = Some(hit),
            _ => {}
        }
        self.reach()
    }

    #[inline]
    fn reach(&self) -> f32 {
        self.solid.as_ref().map_or(f32::MAX, reach_of)
    }

    #[inline]
    pub fn sort(&mut self) {
        if self.layers.is_empty() {
            return;
        }
        let reach = self.reach();
        self.layers.retain(|layer| layer.distance <= reach);
        self.layers.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        // The tolerance gives no total order, so it settles only neighbours.
        for index in 1..self.layers.len() {
            for place in (1..=index).rev() {
                if !lies_on_top(&self.layers[place], &self.layers[place - 1]) {
                    break;
                }
                self.layers.swap(place, place - 1);
            }
        }
    }

    /// The nearest first.
    pub fn iter(&self) -> impl Iterator<Item = &Hit> {
        self.layers.iter().chain(&self.solid)
    }
}

impl<'a> World<'a> {
    pub fn new(frame: &'a Frame, bvh: &'a Bvh, level: Level, prepare: impl Fn(&'a Material) -> Prepared<'a>) -> Self {
        let materials = frame.stage.batches.iter().map(|batch| prepare(&batch.material)).collect();
        Self { stage: &frame.stage, bvh, materials, level, point_size: frame.point_size }
    }

    /// One with no mips, for single places.
    pub fn unfiltered(stage: &'a Stage, bvh: &'a Bvh) -> Self {
        let materials = stage.batches.iter().map(|batch| Prepared::new(&batch.material, Shading::Physical, |_| None));
        Self { stage, bvh, materials: materials.collect(), level: Level::new(), point_size: None }
    }

    pub fn traverser(&self) -> Traverser<'a> {
        Traverser::new(self.bvh, self.level)
    }

    #[inline]
    pub fn material(&self, hit: &Hit) -> &Prepared<'a> {
        &self.materials[self.bvh.placements[hit.placement as usize].batch as usize]
    }

    #[inline]
    pub fn interaction(&self, hit: &Hit) -> SurfaceInteraction<'a> {
        let placement = &self.bvh.placements[hit.placement as usize];
        let batch = &self.stage.batches[placement.batch as usize];
        SurfaceInteraction::new(&batch.geometry, &batch.instances[placement.instance as usize], placement, hit)
    }

    /// Whether the camera sees this side of the surface.
    #[inline]
    pub fn is_drawn(&self, hit: &Hit) -> bool {
        hit.front || self.material(hit).shows_back_faces
    }

    /// Whether the alpha mode leaves anything of the surface at `hit`.
    #[inline]
    pub fn is_present(&self, hit: &Hit) -> bool {
        let material = self.material(hit);
        material.material.alpha_mode == AlphaMode::Opaque || material.opacity(&self.interaction(hit)) > 0.0
    }

    /// Fills `hits`, which are then still to be sorted.
    #[inline]
    pub fn gather(&self, traverser: &mut Traverser, ray: &Ray, hits: &mut Hits, cover: impl Fn(&Hit) -> Coverage) {
        hits.clear();
        traverser.cast(ray, &mut |hit| hits.add(hit, cover(&hit)));
    }

    /// The light that is left at the end of a shadow ray. Glass tints it and does not bend it. A ray of
    /// limited length ends at a lamp, and passes into the bulb around that.
    #[inline]
    pub fn transmittance(&self, traverser: &mut Traverser, ray: &Ray) -> Vec3A {
        self.transmittance_by(traverser, ray, ray.far < 1e38, |material, interaction| material.passed(interaction))
    }

    /// Fills `left` with the same for endless rays from one point, which all rise along one normal. `glass_share`
    /// multiplies what each face of glass lets by.
    pub fn transmittance_each(
        &self,
        traverser: &mut Traverser,
        start: (Vec3A, Vec3A),
        directions: &[Vec3A],
        glass_share: f32,
        left: &mut Vec<Vec3A>,
    ) {
        left.clear();
        for directions in directions.chunks(PACKET) {
            let mut kept = [DVec3::ONE; PACKET];
            traverser.cast_packet(start, directions, &mut |ray, hit| {
                self.dim(&mut kept[ray], &hit, |material, interaction| material.passed(interaction) * glass_share)
            });
            left.extend(kept[..directions.len()].iter().map(|it| it.as_vec3a()));
        }
    }

    /// The light that is left of one ray, where `glass` tells what a surface with transmission lets through.
    #[inline]
    pub fn transmittance_by(
        &self,
        traverser: &mut Traverser,
        ray: &Ray,
        enters_bulbs: bool,
        glass: impl Fn(&Prepared, &SurfaceInteraction) -> Vec3A,
    ) -> Vec3A {
        let mut left = DVec3::ONE;
        traverser.cast(ray, &mut |hit| {
            let is_bulb = enters_bulbs && hit.front && may_be_bulb(self.material(&hit).material);
            if is_bulb || self.dim(&mut left, &hit, &glass) { f32::MAX } else { -1.0 }
        });
        left.as_vec3a()
    }

    /// Takes from `left` what `hit` stops, and says whether anything remains. In 64 bits the order of the hits, which
    /// is the tree's, does not show in the result.
    #[inline]
    fn dim(&self, left: &mut DVec3, hit: &Hit, glass: impl Fn(&Prepared, &SurfaceInteraction) -> Vec3A) -> bool {
        let material = self.material(hit);
        let passed = if material.material.shadowless {
            Vec3A::ONE
        } else if material.layers.transmission {
            if self.is_present(hit) { glass(material, &self.interaction(hit)) } else { Vec3A::ONE }
        } else if material.material.alpha_mode == AlphaMode::Opaque {
            Vec3A::ZERO
        } else {
            Vec3A::splat(1.0 - material.opacity(&self.interaction(hit)))
        };
        *left *= passed.as_dvec3();
        if left.max_element() < 1e-4 {
            *left = DVec3::ZERO;
        }
        *left != DVec3::ZERO
    }
}
