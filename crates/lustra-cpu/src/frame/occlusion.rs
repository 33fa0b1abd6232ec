//! How the model occludes the environment, worked out for a smaller picture.
//!
//! Light that arrives and light that would arrive are summed apart; their ratio then scales the exact unshadowed
//! result, as in Heitz et al. 2018, "Combining Analytic Direct Illumination and Stochastic Shadows".

use glam::{IVec2, Mat3A, UVec2, Vec2, Vec3A, Vec4};
use lustra_shading::common::{any_perpendicular, luminance, ordered_dither, saturate, smoothstep, square};
use lustra_shading::image_light::dominant_reflection;
use lustra_shading::lobes::ggx;
use lustra_shading::{Frame, Shading, View};

use super::patches::{HANDS, Patches};
use super::sparse::{Layout, Sparse};
use crate::bvh::{Hit, Ray};
use crate::camera::Camera;
use crate::ground::Floor;
use crate::material::passed_by;
use crate::sky::Sky;
use crate::spot::Point;
use crate::trace::{Scratch, Sequence, Tracer};
use crate::world::{Cover, World};

/// Between these roughnesses a reflection's own rays give way to those of the diffuse lobe, which then resolve it.
const SHARP_TO_ROUGH: (f32, f32) = (0.25, 0.45);
/// The brightest that a blocker counts, in means of the environment. So few rays would turn a lamp into blotches.
const BRIGHTEST_BOUNCE: f32 = 6.0;

/// How much of the environment a point sees.
#[derive(Clone, Copy)]
pub struct Visibility {
    /// The share of the environment's irradiance that arrives.
    pub diffuse: Vec3A,
    /// The share of the specular lobe's light that arrives.
    pub specular: f32,
    /// The share of the cosine lobe that is open, whatever the light there.
    pub open: f32,
    /// What the blockers add to the mean radiance over the cosine lobe, if it was gathered.
    pub bounced: Vec3A,
    /// The same for the specular lobe.
    pub mirrored: Vec3A,
    /// Whether any of this was worked out.
    pub is_known: bool,
}

impl Visibility {
    pub const OPEN: Self = Self {
        diffuse: Vec3A::ONE,
        specular: 1.0,
        open: 1.0,
        bounced: Vec3A::ZERO,
        mirrored: Vec3A::ZERO,
        is_known: false,
    };
}

/// The surface that a texel is for.
#[derive(Clone, Copy)]
struct Guide {
    position: Vec3A,
    face_normal: Vec3A,
    normal: Vec3A,
    to_eye: Vec3A,
    clearance: f32,
    /// How far off its plane another texel may lie and still be of this surface.
    tolerance: f32,
    roughness: f32,
    is_floor: bool,
}

/// Diffuse light with the open share in w, as it arrives and as it would; the same two for a rough and for a sharp
/// reflection; and the blockers' light for the diffuse and the sharp lobe.
type Sums = [Vec4; 5];

/// The weights of the blur, of 252. The two ends of a row are the same place in the pattern.
const SHARES: [[f32; 5]; 5] = {
    let (end, middle) = ([63.0, 126.0, 126.0, 126.0, 63.0], [126.0, 252.0, 252.0, 252.0, 126.0]);
    [end, middle, middle, middle, end]
};

impl Guide {
    /// 1 if `other` is of the same surface, falling to 0 across an edge or a crease.
    #[inline]
    fn likeness(&self, other: &Self) -> f32 {
        let height = (other.position - self.position).dot(self.face_normal).abs();
        saturate(2.0 - 2.0 * height / self.tolerance) * saturate(4.0 * self.normal.dot(other.normal) - 2.0)
    }
}

pub struct Occlusion {
    view: View,
    stride: f32,
    has_bounce: bool,
    layout: Layout,
    guides: Sparse<Guide>,
    texels: Sparse<Visibility>,
}

/// All that the rays of a texel need.
struct Gatherer<'a> {
    world: &'a World<'a>,
    frame: &'a Frame,
    sky: &'a Sky<'a>,
    patches: &'a Patches,
    tracer: Option<&'a Tracer<'a>>,
}

impl Occlusion {
    /// With a `tracer`, the light that blockers send is gathered too.
    pub fn new(world: &World, frame: &Frame, sky: &Sky, patches: &Patches, tracer: Option<&Tracer>) -> Self {
        let gatherer = Gatherer { world, frame, sky, patches, tracer };
        let (layout, guides) = gatherer.guides();
        let sums = layout.map(
            &guides,
            || Scratch::new(world),
            |scratch, texel, guide| {
                let mut weights = [0; 25];
                layout.for_each_near(&guides, texel, |index, other| {
                    weights[index] = (SHARES.as_flattened()[index] * guide.likeness(other)) as u8
                });
                // A texel with few neighbours on its surface takes their hands too.
                let hands = match weights.iter().map(|weight| u32::from(*weight)).sum::<u32>() / 252 {
                    11.. => 1,
                    6.. => 2,
                    _ => 4,
                };
                (gatherer.sums(scratch, guide, texel, hands), weights, guide.roughness)
            },
        );
        let texels = layout.map(
            &sums,
            || (),
            |(), texel, (_, weights, roughness)| {
                let mut total: Sums = [Vec4::ZERO; 5];
                layout.for_each_near(&sums, texel, |index, (sums, ..)| {
                    total.iter_mut().zip(sums).for_each(|(total, sum)| *total += f32::from(weights[index]) * *sum);
                });
                divide(total.map(|sum| sum / 252.0), *roughness)
            },
        );
        let stride = frame.effort.occlusion_stride as f32;
        Self { view: frame.view, stride, has_bounce: tracer.is_some(), layout, guides, texels }
    }

    pub fn has_bounce(&self) -> bool {
        self.has_bounce
    }

    /// For `point`, which shows at `position` in the picture. `stray` is the weight of texels on other surfaces.
    pub fn at(&self, position: Vec2, point: &Point, depth: f32, stray: f32) -> Visibility {
        let position = position / self.view.size.as_vec2() * self.layout.size.as_vec2() + 0.5;
        let (after, tolerance) = (position.as_ivec2(), 2.0 * self.stride * self.view.footprint(depth));
        let (mut sums, mut total) = ([Vec4::ZERO; 3], 0.0);
        for texel in [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|back| after - back) {
            let Some((guide, seen)) = self.layout.get(&self.guides, texel).zip(self.layout.get(&self.texels, texel))
            else {
                continue;
            };
            let height = (guide.position - point.position).dot(point.face_normal).abs();
            let alike =
                saturate(1.0 - height / tolerance) * saturate(4.0 * point.face_normal.dot(guide.face_normal) - 2.9);
            let weight = (1.01 - (position - 1.0 - texel.as_vec2()).abs()).element_product() * (alike + stray);
            let values =
                [seen.diffuse.extend(seen.specular), seen.bounced.extend(seen.open), seen.mirrored.extend(0.0)];
            sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
            total += weight;
        }
        if total < 1e-7 {
            return Visibility::OPEN;
        }
        let means = sums.map(|sum| sum / total);
        let [diffuse, bounced, mirrored] = means.map(Vec3A::from_vec4);
        Visibility { diffuse, specular: means[0].w, open: means[1].w, bounced, mirrored, is_known: true }
    }
}

/// About exp(−x).
fn bell(x: f32) -> f32 {
    square(square(square(square(saturate(1.0 - x / 16.0)))))
}

fn divide([arriving, possible, glossy, bounced, mirrored]: Sums, roughness: f32) -> Visibility {
    // Where no direction counts, nothing is blocked.
    let (shares, glossy) = ((arriving + 1e-9) / (possible + 1e-9), glossy + 1e-12);
    let (rough, sharp) = (glossy.x / glossy.y, glossy.z / glossy.w);
    let blockers = Vec3A::from_vec4(bounced) / (possible.w - arriving.w).max(1e-6);
    let to_rough = smoothstep(SHARP_TO_ROUGH.0, SHARP_TO_ROUGH.1, roughness);
    Visibility {
        diffuse: Vec3A::from_vec4(shares),
        specular: sharp + (rough - sharp) * to_rough,
        open: shares.w,
        bounced: blockers * (1.0 - shares.w),
        mirrored: (Vec3A::from_vec4(mirrored) / mirrored.w.max(1e-9)).lerp(blockers * (1.0 - rough), to_rough),
        is_known: true,
    }
}

impl Gatherer<'_> {
    fn guides(&self) -> (Layout, Sparse<Guide>) {
        let (camera, stride) = (Camera::new(&self.frame.view), self.frame.effort.occlusion_stride);
        let size = self.frame.view.size.map(|side| side.div_ceil(stride));
        Layout::new(
            size,
            || Scratch::new(self.world),
            |scratch, texel| {
                self.guide(scratch, &camera, (texel.as_vec2() + 0.5) / size.as_vec2() * self.frame.view.size.as_vec2())
            },
        )
    }

    /// The nearest surface at `position`. One that mostly lets light through gives way to what it shows.
    fn guide(&self, Scratch { caster, hits }: &mut Scratch, camera: &Camera, position: Vec2) -> Option<Guide> {
        let (world, ray) = (self.world, camera.ray(position));
        let seen = |hit: &Hit| {
            let spot = world.spot(hit);
            let point = spot.point(ray.direction, camera.spacing(hit.distance));
            (world.material(hit), spot, point)
        };
        world.gather(caster, &ray, hits, |hit| {
            let material = world.material(hit);
            let is_clear = || {
                let (_, spot, point) = seen(hit);
                luminance(passed_by(&material.surface(&spot, &point))) > 0.2
            };
            let is_drawn = world.is_drawn(hit) && world.is_present(hit);
            if is_drawn && !(material.is_see_through() && is_clear()) { Cover::All } else { Cover::Nothing }
        });
        let (point, normal, roughness, depth) = match &hits.solid {
            Some(hit) => {
                let (material, spot, point) = seen(hit);
                (point, spot.normal(spot.weights, point.face_normal), material.roughness(&spot, &point), hit.distance)
            }
            None => {
                Floor::at(self.frame, camera, position).map(|it| (it.point, it.point.face_normal, 1.0, it.depth))?
            }
        };
        let Point { position, face_normal, to_eye, clearance, .. } = point;
        let tolerance = 2.0 * self.frame.effort.occlusion_stride as f32 * camera.view.footprint(depth);
        Some(Guide {
            position,
            face_normal,
            normal,
            to_eye,
            clearance,
            tolerance,
            roughness,
            is_floor: hits.solid.is_none(),
        })
    }

    /// The mean over so many `hands`, the texel's own first.
    fn sums(&self, scratch: &mut Scratch, guide: &Guide, texel: UVec2, hands: usize) -> Sums {
        let Guide { normal, face_normal, to_eye, roughness, .. } = *guide;
        let origin = guide.position + face_normal * guide.clearance;
        let mut sequence = Sequence::new(texel);
        // The light that passes along a direction, and that which its blocker sends.
        let mut test = |toward: Vec3A| {
            let ray = Ray::new(origin, toward);
            let passing = self.world.passing(&mut scratch.caster, &ray);
            let Some(tracer) = self.tracer.filter(|_| !guide.is_floor && passing.max_element() < 0.5) else {
                return (passing, Vec3A::ZERO);
            };
            let radiance = tracer.bounced(scratch, ray, sequence.next_path());
            let brightest = BRIGHTEST_BOUNCE * self.sky.mean.max_element();
            (passing, radiance * (1.0 - passing) * (brightest / radiance.max_element().max(brightest)))
        };

        let [mut arriving, mut possible, mut glossy, mut bounced, mut mirrored] = [Vec4::ZERO; 5];
        let reflected = dominant_reflection(normal, to_eye, roughness);
        let sharpness = 1.0 / (1.5 * square(roughness * roughness) + 0.01);
        let world_from_environment = self.sky.environment_from_world.transpose();
        let patches = if guide.is_floor { &self.patches.for_floor } else { &self.patches.for_model };
        let own = (ordered_dither(texel) * HANDS as f32) as usize;
        for hand in (0..hands).map(|more| (own + more * HANDS / hands) % HANDS) {
            for patch in &patches[hand] {
                let toward = world_from_environment * patch.toward;
                // Under the triangle's own horizon it blocks itself, which the smooth normal is there to hide.
                let (above, facing) = (saturate(8.0 * face_normal.dot(toward)), normal.dot(toward));
                if above * facing <= 0.0 {
                    continue;
                }
                let (passing, radiance) = test(toward);
                let (light, share) = (patch.flux.extend(patch.area) * above * facing, luminance(passing));
                let lobe = above * luminance(patch.flux) * (bell((1.0 - reflected.dot(toward)) * sharpness) + 1e-4);
                arriving += light * passing.extend(share);
                possible += light;
                glossy += Vec4::new(share * lobe, lobe, 0.0, 0.0);
                bounced += radiance.extend(0.0) * light.w;
            }
            if roughness >= SHARP_TO_ROUGH.1 || self.frame.shading == Shading::Stylized {
                continue;
            }
            let tangent = any_perpendicular(normal);
            let basis = Mat3A::from_cols(tangent, normal.cross(tangent), normal);
            let local_v = basis.transpose() * to_eye;
            let count = self.frame.effort.occlusion_directions.div_ceil(64);
            for index in (0..count).map(|more| hand + more * HANDS) {
                let point = Vec2::new(0.618_034 * index as f32, (index as f32 + 0.5) / (count * HANDS) as f32);
                let h =
                    ggx::visible_normal(local_v.with_z(local_v.z.max(0.01)), Vec2::splat(ggx::alpha(roughness)), point);
                let toward = (-to_eye).reflect(basis * h);
                let above = saturate(8.0 * face_normal.dot(toward));
                if above > 0.0 {
                    let (passing, radiance) = test(toward);
                    let light = above * (luminance(self.sky.glossy(toward, 0.3)) / self.sky.mean.max_element() + 1e-3);
                    glossy += Vec4::new(0.0, 0.0, luminance(passing) * light, light);
                    mirrored += above * radiance.extend(1.0);
                }
            }
        }
        [arriving, possible, glossy, bounced, mirrored].map(|sum| sum / hands as f32)
    }
}
