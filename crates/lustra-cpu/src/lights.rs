//! Punctual lights, sorted into a grid over the scene by their reach.

use glam::{UVec3, Vec3A};
use lustra_material::Shading;
use lustra_material::builtin::saturate;
use lustra_material::model::{physical_falloff, stylized_falloff};
use lustra_render::{Frame, lights};
use lustra_scene::{LightKind, PlacedLight};

use crate::bvh::Ray;
use crate::interaction::ShadingPoint;

/// Cells along each axis, once there are so many lights that a grid pays.
const CELLS: u32 = 16;
const FEW: usize = 8;

pub struct Lights {
    lights: Vec<(PlacedLight, (f32, f32))>,
    /// Those that reach everywhere.
    everywhere: Vec<u32>,
    cells: Vec<Vec<u32>>,
    corner: Vec3A,
    cells_per_unit: Vec3A,
    exposure: f32,
    stylized: bool,
}

/// What one light sends to one point.
#[derive(Clone, Copy)]
pub struct Incoming {
    pub toward: Vec3A,
    pub distance: f32,
    /// Illuminance before shadows; under stylized shading, a plain factor.
    pub color: Vec3A,
}

impl Incoming {
    /// The ray from `point` to the light. It starts from `terminator_offset` if it grazes the surface or goes under it, unless
    /// the surface `lets_through` light from behind.
    #[inline]
    pub fn shadow_ray(&self, point: &ShadingPoint, terminator_offset: Vec3A, lets_through: bool) -> Ray {
        let facing = point.face_normal.dot(self.toward);
        let origin = if facing < 0.0 && lets_through {
            point.start(self.toward)
        } else {
            point.start(point.face_normal) + terminator_offset * saturate(1.5 - 4.0 * facing)
        };
        // A light that sits on a surface is not hidden by it.
        let far = 0.9995 * self.distance - (origin - point.position).dot(self.toward).max(0.0);
        Ray { far, ..Ray::new(origin, self.toward) }
    }
}

impl Lights {
    pub fn new(frame: &Frame) -> Self {
        let (ranked, bounds) = (lights::ranked(frame), frame.stage.bounds);
        let mut all = Self {
            lights: Vec::new(),
            everywhere: Vec::new(),
            cells: Vec::new(),
            corner: bounds.min.into(),
            cells_per_unit: CELLS as f32 / Vec3A::from(bounds.size()).max(Vec3A::splat(1e-30)),
            exposure: frame.exposure,
            stylized: frame.shading == Shading::Stylized,
        };
        for (index, placed) in (0..).zip(&ranked) {
            let (position, range) = (Vec3A::from(placed.position), placed.light.range);
            if ranked.len() <= FEW || placed.light.kind == LightKind::Directional || range > bounds.size().length() {
                all.everywhere.push(index);
                continue;
            }
            all.cells.resize(CELLS.pow(3) as usize, Vec::new());
            let (low, high) = (all.cell(position - range), all.cell(position + range));
            for z in low.z..=high.z {
                for y in low.y..=high.y {
                    (low.x..=high.x).for_each(|x| all.cells[place(UVec3::new(x, y, z))].push(index));
                }
            }
        }
        all.lights = ranked.into_iter().map(|placed| (placed.clone(), lights::cone(placed.light.kind))).collect();
        all
    }

    pub fn is_empty(&self) -> bool {
        self.lights.is_empty()
    }

    /// Whether there are so few that each can have several shadow rays.
    pub fn are_few(&self) -> bool {
        self.lights.len() <= FEW
    }

    /// The outer cells take all that lies beyond them.
    fn cell(&self, position: Vec3A) -> UVec3 {
        ((position - self.corner) * self.cells_per_unit).as_uvec3().min(UVec3::splat(CELLS - 1))
    }

    /// The lights that reach `position`.
    #[inline]
    pub fn at(&self, position: Vec3A) -> impl Iterator<Item = Incoming> {
        let near = if self.cells.is_empty() { &[][..] } else { &self.cells[place(self.cell(position))] };
        let incoming = self.everywhere.iter().chain(near).map(move |&index| self.incoming(index as usize, position));
        incoming.filter(|incoming| incoming.color.max_element() > 0.0)
    }

    #[inline]
    fn incoming(&self, index: usize, position: Vec3A) -> Incoming {
        let (PlacedLight { light, position: source, direction }, (scale, offset)) = &self.lights[index];
        let (color, axis) = (Vec3A::from(light.color) * light.intensity * self.exposure, Vec3A::from(*direction));
        if light.kind == LightKind::Directional {
            return Incoming { toward: -axis, distance: f32::MAX, color };
        }
        let to_light = Vec3A::from(*source) - position;
        let distance = to_light.length().max(1e-9);
        let (toward, falloff) = (to_light / distance, if self.stylized { stylized_falloff } else { physical_falloff });
        Incoming { toward, distance, color: color * falloff(distance, light.range, -toward.dot(axis) * scale + offset) }
    }
}

fn place(cell: UVec3) -> usize {
    ((cell.z * CELLS + cell.y) * CELLS + cell.x) as usize
}
