//! The nearest surface at each pixel, unlit: for views of one quantity, and for depth and ids.

use glam::{UVec2, Vec2, Vec3, Vec3A, Vec4};
use lustra_scene::AlphaMode;
use lustra_shading::common::saturate;
use lustra_shading::{Frame, Quantity};
use rayon::prelude::*;

use crate::bvh::Hit;
use crate::raster::Band;
use crate::sight::{BAND, Seen, Sight};
use crate::world::{Cover, Hits, World};

/// What shows at the centre of a pixel. Glass and blended surfaces count wherever their alpha is above 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FirstSurface {
    /// Along the view axis.
    pub depth: f32,
    /// In world space, after any normal map, and reversed on a back face.
    pub normal: Vec3,
    /// Linear.
    pub base_color: Vec3,
    /// As authored.
    pub roughness: f32,
    /// As authored.
    pub metallic: f32,
    /// Its place among the stage's batches.
    pub batch: u32,
    /// Its place among that batch's instances.
    pub instance: u32,
}

/// `value` for each pixel, which gets a way to find the nearest surface at a sample. Without `cuts`, alpha hides nothing.
fn each_pixel<'a, T: Send>(
    sight: &Sight<'a>,
    cuts: bool,
    value: impl Fn(&mut dyn FnMut(usize) -> Option<(Hit, Seen<'a>)>) -> T + Sync,
) -> Vec<T> {
    let size = sight.camera.view.size;
    let rows = |(band, hits): &mut (Band, Hits), index: usize| {
        sight.fill(
            band,
            index,
            |hit, _, _| if !cuts || sight.world.is_present(hit) { Cover::All } else { Cover::Nothing },
        );
        let pixels = band.rows.clone().flat_map(|y| (0..size.x).map(move |x| UVec2::new(x, y)));
        let at = |pixel: UVec2| {
            value(&mut |sample| {
                hits.clear();
                band.add_hits(pixel, sample, hits);
                hits.solid.map(|hit| (hit, sight.seen(&sight.ray(pixel, sample), &hit)))
            })
        };
        pixels.map(at).collect::<Vec<T>>()
    };
    (0..(size.y as usize).div_ceil(BAND)).into_par_iter().map_init(Default::default, rows).flatten_iter().collect()
}

pub fn first_surfaces(world: &World, frame: &Frame) -> Vec<Option<FirstSurface>> {
    each_pixel(&Sight::new(world, &frame.view, false, Vec2::ZERO), true, |nearest| {
        let (hit, Seen { material, spot, point }) = nearest(0)?;
        let (surface, placement) = (material.authored(&spot, &point), &world.bvh.placements[hit.placement as usize]);
        Some(FirstSurface {
            depth: hit.distance,
            normal: surface.normal.into(),
            base_color: surface.base_color.into(),
            roughness: surface.roughness,
            metallic: surface.metallic,
            batch: placement.batch,
            instance: placement.instance,
        })
    })
}

/// The picture of a [`Quantity`] other than light.
pub fn draw_quantity(sight: &Sight, quantity: Quantity) -> Vec<[f32; 4]> {
    each_pixel(sight, quantity != Quantity::Alpha, |nearest| {
        let samples = (0..sight.offsets.len()).filter_map(nearest);
        let sum: Vec4 = samples.map(|(_, seen)| quantity_of(&seen, quantity).extend(1.0)).sum();
        (sum / sight.offsets.len() as f32).into()
    })
}

fn quantity_of(Seen { material, spot, point }: &Seen, quantity: Quantity) -> Vec3A {
    let surface = material.authored(spot, point);
    match quantity {
        Quantity::Normal => 0.5 + 0.5 * surface.normal,
        Quantity::Roughness => Vec3A::splat(surface.roughness),
        Quantity::Metallic => Vec3A::splat(surface.metallic),
        Quantity::F0 => (surface.f0 * surface.specular_weight).lerp(surface.base_color, surface.metallic),
        Quantity::Alpha if material.material.alpha_mode == AlphaMode::Opaque => Vec3A::ONE,
        Quantity::Alpha => Vec3A::splat(saturate(surface.alpha)),
        Quantity::Occlusion => Vec3A::splat(surface.occlusion),
        Quantity::Uv => (spot.uv(0, spot.weights).fract_gl(), 0.0).into(),
        _ => surface.base_color,
    }
}
