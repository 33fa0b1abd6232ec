//! The nearest surface at each pixel, unlit: for views of one quantity, and for depth and ids.

use glam::{UVec2, Vec2, Vec3, Vec3A, Vec4};
use lustra_material::Quantity;
use lustra_material::builtin::saturate;
use lustra_material::model::Surface;
use lustra_material::model::luminance;
use lustra_render::{Frame, View};
use lustra_scene::{AlphaMode, Stage};
use rayon::prelude::*;

use crate::bvh::{Bvh, Hit, Ray};
use crate::nearest::{Counting, Finder, each_pixel};
use crate::raster::Band;
use crate::visibility::{VisibilityBuffer, VisibilitySample};
use crate::world::World;

/// The direction in view space that a camera looks in at a place in the picture, in pixels, if it looks anywhere. Depth
/// is counted in its lengths.
pub type Directions<'a> = &'a (dyn Fn(Vec2) -> Option<Vec3> + Sync);

/// What shows at the centre of a pixel. Glass counts, and so does a blended surface unless it is all but invisible.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FirstSurface {
    /// Along the view axis.
    pub depth: f32,
    /// In world space, after any normal map, and reversed on a back face.
    pub normal: Vec3,
    /// Linear.
    pub base_color: Vec3,
    /// As authored.
    pub roughness: f32,
    /// As authored, or what stands for an authored specular colour.
    pub metallic: f32,
    /// Its place among the stage's batches.
    pub batch: u32,
    /// Its place among that batch's instances.
    pub instance: u32,
}

/// Where such a surface is, and no more.
#[derive(Clone, Copy, Default)]
pub struct Location {
    depth: f32,
    /// One more than its batch, or 0 if there is no surface.
    batch: u32,
    instance: u32,
}

/// What shows at the centre of each pixel, top row first.
#[derive(Clone)]
pub enum FirstSurfaces {
    /// With no normals or materials, in a quarter of the memory.
    Located(Vec<Location>),
    /// With them.
    Described(Vec<Option<FirstSurface>>),
}

impl FirstSurfaces {
    /// `value` of each.
    #[inline]
    pub fn map<T>(&self, value: impl Fn(Option<&FirstSurface>) -> T) -> Vec<T> {
        let surface = |&Location { depth, batch, instance }: &Location| {
            batch.checked_sub(1).map(|batch| FirstSurface { depth, batch, instance, ..FirstSurface::default() })
        };
        match self {
            Self::Located(all) => all.iter().map(|it| value(surface(it).as_ref())).collect(),
            Self::Described(all) => all.iter().map(|it| value(it.as_ref())).collect(),
        }
    }

    /// Whether no pixel has a surface.
    pub fn is_blank(&self) -> bool {
        match self {
            Self::Located(all) => all.iter().all(|it| it.batch == 0),
            Self::Described(all) => all.iter().all(Option::is_none),
        }
    }
}

/// What is to be found of the first surfaces.
#[derive(Clone, Copy)]
pub struct Search {
    /// Whether their normals and materials are, which takes most of the time.
    pub reads_materials: bool,
    /// Whether what lies behind glass, and behind alpha below a half, is found in its place.
    pub passes_glass: bool,
}

impl Search {
    fn counting(self) -> Counting {
        if self.passes_glass { Counting::MOSTLY_OPAQUE } else { Counting::VISIBLE }
    }
}

/// A point of a stage's triangle.
#[derive(Clone, Copy)]
pub struct SurfacePlace {
    /// Among the stage's.
    pub batch: usize,
    /// Among the batch's.
    pub instance: usize,
    /// Among its geometry's.
    pub primitive: usize,
    /// The shares of the second and third corner.
    pub barycentrics: Vec2,
}

/// The front of the surface at each of `places`, with no depth.
pub fn surfaces_at(stage: &Stage, places: &[SurfacePlace]) -> Vec<FirstSurface> {
    let bvh = Bvh::new(stage, false);
    let world = World::unfiltered(stage, &bvh);
    let at = |place: &SurfacePlace| {
        let placement = bvh.placements.partition_point(|it| (it.batch as usize) < place.batch) + place.instance;
        let (primitive, barycentrics) = (place.primitive as u32, place.barycentrics);
        let hit = Hit { distance: 0.0, placement: placement as u32, primitive, barycentrics, front: true };
        let interaction = world.interaction(&hit);
        let [a, b, c] = interaction.corners();
        let inward = (c - a).cross(b - a) * if bvh.placements[placement].mirrored { -1.0 } else { 1.0 };
        let point = interaction.point(inward, [Vec3A::ZERO; 2]);
        describe(&world, &hit, &VisibilitySample { material: world.material(&hit), interaction, point })
    };
    places.par_iter().map(at).collect()
}

pub fn first_surfaces(world: &World, frame: &Frame, search: Search) -> FirstSurfaces {
    let visible = VisibilityBuffer::new(world, &frame.view, false, Vec2::ZERO);
    if search.reads_materials {
        let described = |band: &Band, pixel| {
            band.solid_at(pixel, 0).map(|hit| describe(world, &hit, &visible.seen(&visible.ray(pixel, 0), &hit)))
        };
        return FirstSurfaces::Described(each_pixel(&visible, search.counting(), false, described));
    }
    let located = |hit: Hit| {
        let FirstSurface { depth, batch, instance, .. } = locate(world, &hit);
        Location { depth, batch: batch + 1, instance }
    };
    FirstSurfaces::Located(each_pixel(&visible, search.counting(), true, |band, pixel| {
        band.solid_at(pixel, 0).map(located).unwrap_or_default()
    }))
}

/// The same through a lens that no matrix describes. It shows no points or lines.
pub fn first_surfaces_along(
    world: &World,
    frame: &Frame,
    directions: Directions,
    search: Search,
) -> Vec<Option<FirstSurface>> {
    let View { world_from_view, size, .. } = frame.view;
    let toward = |place: Vec2| Some(Vec3A::from(world_from_view.transform_vector3(directions(place)?)));
    let at = |finder: &mut Finder, index: u32| {
        let place = UVec2::new(index % size.x, index / size.x).as_vec2() + 0.5;
        let ray = Ray::new(frame.view.eye().into(), toward(place)?);
        let (hit, spacing) =
            (finder.nearest(&ray)?, |step| toward(place + step).map_or(Vec3A::ZERO, |next| next - ray.direction));
        let interaction = world.interaction(&hit);
        let point = interaction.point(ray.direction, Vec2::AXES.map(|step| spacing(step) * hit.distance));
        Some(describe(world, &hit, &VisibilitySample { material: world.material(&hit), interaction, point }))
    };
    (0..size.x * size.y).into_par_iter().map_init(|| Finder::new(world, search.counting()), at).collect()
}

fn locate(world: &World, hit: &Hit) -> FirstSurface {
    let placement = &world.bvh.placements[hit.placement as usize];
    FirstSurface {
        depth: hit.distance,
        batch: placement.batch,
        instance: placement.instance,
        ..FirstSurface::default()
    }
}

fn describe(
    world: &World,
    hit: &Hit,
    VisibilitySample { material, interaction, point }: &VisibilitySample,
) -> FirstSurface {
    let surface = material.authored(interaction, point);
    let (base_color, metallic) = match material.is_unlit(interaction.geometry) {
        true => (surface.base_color, 0.0),
        false if surface.ior == 0.0 => as_metallic(&surface),
        false => (surface.base_color, surface.metallic),
    };
    FirstSurface {
        normal: surface.normal.into(),
        base_color: base_color.into(),
        roughness: surface.roughness,
        metallic,
        ..locate(world, hit)
    }
}

/// The base colour and metalness that reflect most like a surface whose specular colour is given outright, as
/// specular-glossiness materials and MTL's mirrors have it.
fn as_metallic(surface: &Surface) -> (Vec3A, f32) {
    const DIELECTRIC: f32 = 0.04;
    let given = surface.f0 * surface.specular_weight;
    let specular = given.lerp(surface.base_color, surface.metallic);
    let diffuse = surface.base_color * (1.0 - surface.metallic) * (1.0 - given.max_element()) / (1.0 - DIELECTRIC);
    // With base colour c and metalness m, diffuse = c·(1 − m) and specular = 0.04·(1 − m) + c·m. Their sum gives c, and
    // their brightnesses a quadratic in m.
    let (d, s) = (luminance(diffuse), luminance(specular));
    let (b, c) = (d + s - 2.0 * DIELECTRIC, DIELECTRIC - s);
    let metallic =
        if c >= 0.0 { 0.0 } else { saturate(((b * b - 4.0 * DIELECTRIC * c).sqrt() - b) / (2.0 * DIELECTRIC)) };
    if metallic == 0.0 {
        return (surface.base_color, 0.0);
    }
    ((diffuse + specular - DIELECTRIC * (1.0 - metallic)).clamp(Vec3A::ZERO, Vec3A::ONE), metallic)
}

/// The picture of a [`Quantity`] other than light.
pub fn draw_quantity(visible: &VisibilityBuffer, quantity: Quantity) -> Vec<[f32; 4]> {
    let least_alpha = if quantity == Quantity::Alpha { 0.0 } else { f32::MIN_POSITIVE };
    each_pixel(visible, Counting { least_alpha, glass: true }, false, |band, pixel| {
        let samples =
            (0..visible.offsets.len()).filter_map(|at| Some((band.solid_at(pixel, at)?, visible.ray(pixel, at))));
        let sum: Vec4 = samples.map(|(hit, ray)| quantity_of(&visible.seen(&ray, &hit), quantity).extend(1.0)).sum();
        (sum / visible.offsets.len() as f32).into()
    })
}

fn quantity_of(VisibilitySample { material, interaction, point }: &VisibilitySample, quantity: Quantity) -> Vec3A {
    let is_opaque = material.material.alpha_mode == AlphaMode::Opaque;
    lustra_material::model::quantity_of(
        &material.authored(interaction, point),
        quantity as u32,
        is_opaque,
        interaction.uv(0, interaction.barycentrics),
    )
}
