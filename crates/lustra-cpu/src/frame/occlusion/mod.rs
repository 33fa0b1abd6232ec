//! How the model occludes the environment, worked out for a smaller picture.
//! `lustra-material`'s `wgsl/transport/occlusion_sums.wgsl` has the formulas.

mod gather;
mod guides;
mod lookup;
mod patches;

pub use gather::Gatherer;
use gather::{Probes, Sums};
use glam::{UVec2, Vec2, Vec3A, Vec4};
use guides::Guide;
pub use guides::guides;
pub use lookup::{STRAY, SkyVisibility};
use lustra_material::model::{self, OcclusionSums, OpenShares};
use lustra_render::View;
use lustra_render::environment::BINS;
pub use patches::Patches;
use rayon::prelude::*;

/// The texels that one task takes.
const TASK: usize = 64;

/// How much of the environment one texel sees, with the plane that it is for. The fields are those of [`SkyVisibility`].
#[derive(Clone, Copy, Default)]
struct Texel {
    position: [f32; 3],
    face_normal: [f32; 3],
    diffuse: [f32; 3],
    specular: f32,
    open: f32,
    specular_open: f32,
    rough_light: f32,
    bounced: [f32; 3],
    mirrored: [f32; 3],
}

/// Which texels have a surface.
struct Layout {
    size: UVec2,
    /// For each texel and a border of one around them, one more than the place of its guide, or 0.
    places: Vec<u32>,
}

pub struct OcclusionMap {
    view: View,
    stride: f32,
    has_bounce: bool,
    layout: Layout,
    /// After a first one that stands for no surface.
    texels: Vec<Texel>,
}

impl Layout {
    #[inline]
    fn place(&self, texel: UVec2) -> usize {
        (texel.y as usize + 1) * (self.size.x as usize + 2) + texel.x as usize + 1
    }
}

/// How the 3 x 3 texels about one bear on it. They have each bin once.
struct Near {
    /// The place of each one's guide, and its weight, which is 0 across an edge or a crease.
    others: [(u32, f32); BINS],
    /// How many of those that count face as it does, itself among them, and how many do not.
    alike: u32,
    unlike: u32,
}

impl Near {
    #[inline]
    fn new(layout: &Layout, guides: &[Guide], index: usize) -> Self {
        let (own, width) = (&guides[index], layout.size.x as usize + 2);
        let (corner, per_side) = (layout.place(own.texel) - width - 1, 1.0 / own.side);
        let (mut alike, mut unlike) = (0, 0);
        let others = std::array::from_fn(|at| {
            let Some(place) = layout.places[corner + at / 3 * width + at % 3].checked_sub(1) else {
                return (index as u32, 0.0);
            };
            let other = &guides[place as usize];
            let (height, facing) =
                ((other.position - own.position).dot(own.face_normal).abs(), own.normal.dot(other.normal));
            let likeness = model::neighbour_weight(height * per_side, facing);
            alike += u32::from((likeness > 0.0) & model::faces_alike(facing));
            unlike += u32::from((likeness > 0.0) & !model::faces_alike(facing));
            (place, likeness)
        });
        Self { others, alike, unlike }
    }

    /// A texel with few neighbours on its surface takes their bins too.
    fn bins(&self) -> usize {
        match self.others.iter().map(|(_, weight)| weight).sum::<f32>() {
            weight if !model::is_alone(weight) => 1,
            2.0.. => 2,
            _ => 3,
        }
    }

    /// The weighted sums about it, if all that count have any.
    #[inline]
    fn mean<'a>(&self, sums_of: impl Fn(usize) -> Option<&'a Sums>) -> Option<Sums> {
        let mut total = Sums::default();
        for &(place, weight) in &self.others {
            let Some(sums) = sums_of(place as usize) else { if weight == 0.0 { continue } else { return None } };
            total.iter_mut().zip(sums).for_each(|(total, sum)| *total += weight * sum);
        }
        Some(total)
    }
}

impl OcclusionMap {
    /// With a tracer in `gatherer`, the light that blockers send is gathered too.
    pub fn new(gatherer: &Gatherer, patches: &Patches, guides: Vec<Vec<Guide>>) -> Self {
        let (&Gatherer { world, frame, tracer, .. }, guides) = (gatherer, guides.concat());
        let size = frame.view.size.map(|side| side.div_ceil(frame.ray_stride()));
        let mut layout = Layout { size, places: vec![0; (size + 2).as_usizevec2().element_product()] };
        for (place, guide) in (1..).zip(&guides) {
            let at = layout.place(guide.texel);
            layout.places[at] = place;
        }
        let each = || (0..guides.len()).into_par_iter().with_min_len(TASK / 2).with_max_len(TASK);
        let first = |probes: &mut Probes, index: usize| {
            let (guide, near) = (&guides[index], Near::new(&layout, &guides, index));
            let patches = if guide.is_floor { &patches.fine } else { &patches.usual };
            (gatherer.sums(probes, guide, patches, near.bins()), near)
        };
        let first: Vec<_> = each().map_init(|| Probes::new(world), first).collect();
        let second = |probes: &mut Probes, index: usize| {
            let (guide, near) = (&guides[index], &first[index].1);
            let blurred = near.mean(|at| Some(&first[at].0)).unwrap_or_default();
            let shows_steps = model::shows_steps(&named(&blurred), near.alike, near.unlike, guide.is_glossy_metal());
            // The quality that gathers the blockers' light has enough directions already.
            let wants_more = shows_steps && !guide.is_floor && tracer.is_none();
            (
                divide(blurred, guide),
                wants_more.then(|| Box::new(gatherer.sums(probes, guide, &patches.fine, near.bins()))),
            )
        };
        let second: Vec<_> = each().map_init(|| Probes::new(world), second).collect();
        let finish = |index: usize| {
            let (usual, fine) = &second[index];
            let missing = guides[index].is_glossy_metal().then_some(&[Vec4::ZERO; _]);
            let finer = fine.as_ref().and_then(|_| first[index].1.mean(|at| second[at].1.as_deref().or(missing)));
            finer.map_or(*usual, |sums| divide(sums, &guides[index]))
        };
        let texels = rayon::iter::once(Texel::default()).chain(each().map(finish)).collect();
        Self { view: frame.view, stride: frame.ray_stride() as f32, has_bounce: tracer.is_some(), layout, texels }
    }

    /// The greatest shares of the cosine and the specular lobe that are blocked in the four texels around `place`.
    pub fn blocked(&self, place: Vec2) -> Vec2 {
        let corner = (place / self.stride + 0.5).as_uvec2().min(self.layout.size).as_usizevec2();
        let width = self.layout.size.x as usize + 2;
        let places = [0, 1, width, width + 1].map(|offset| self.layout.places[corner.y * width + corner.x + offset]);
        let texels = places.into_iter().filter(|&place| place > 0).map(|place| &self.texels[place as usize]);
        texels.fold(Vec2::ZERO, |most, texel| most.max(1.0 - Vec2::new(texel.open, texel.specular)))
    }
}

#[inline]
fn named(&[arriving, possible, glossy, areas, ..]: &Sums) -> OcclusionSums {
    OcclusionSums { arriving, possible, glossy, areas }
}

fn divide(sums @ [arriving, possible, glossy, _, bounced, mirrored]: Sums, guide: &Guide) -> Texel {
    let OpenShares { diffuse, specular, rough_light } = model::open_shares(&named(&sums), guide.roughness);
    let blockers = Vec3A::from_vec4(bounced) / (possible.w - arriving.w).max(1e-6);
    let roughly_mirrored = blockers * (glossy.y - glossy.x) / (glossy.y + 1e-12);
    let sharply_mirrored = Vec3A::from_vec4(mirrored) / mirrored.w.max(1e-9);
    Texel {
        position: guide.position.into(),
        face_normal: guide.face_normal.into(),
        diffuse: diffuse.truncate().into(),
        specular: specular.x,
        open: diffuse.w,
        specular_open: specular.y,
        rough_light,
        bounced: (blockers * (1.0 - diffuse.w)).into(),
        mirrored: sharply_mirrored.lerp(roughly_mirrored, model::rough_occlusion_share(guide.roughness)).into(),
    }
}
