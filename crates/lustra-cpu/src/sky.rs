//! Lookups in the environment; the counterpart of the GPU's `environment.wgsl` and `sky.wgsl`.

use std::f32::consts::PI;

use glam::{Mat3A, UVec2, Vec2, Vec3A, Vec4};
use lustra_scene::srgb_encode;
use lustra_shading::common::{any_perpendicular, mix, saturate, square, unit_or};
use lustra_shading::environment::{
    Environment, IRRADIANCE_MAP, ROUGHNESS_MAPS, SHEEN_MAP, equirect_place, octahedral, sample_equirect,
};
use lustra_shading::image_light::dominant_reflection;
use lustra_shading::lobes::ggx;
use lustra_shading::{Frame, Shading};

/// The environment in world space, with its intensity and the exposure applied.
pub struct Sky<'a> {
    frame: &'a Frame,
    pub environment: &'a Environment,
    pub environment_from_world: Mat3A,
    pub scale: f32,
    pub mean: Vec3A,
}

impl<'a> Sky<'a> {
    pub fn new(frame: &'a Frame) -> Self {
        let (environment, scale) = (&*frame.environment, frame.environment_intensity * frame.exposure);
        let mean = Vec3A::from(environment.mean) * scale;
        Self { frame, environment, environment_from_world: frame.environment_from_world.into(), scale, mean }
    }

    #[inline]
    fn place(&self, direction: Vec3A) -> Vec2 {
        0.5 + 0.5 * octahedral::encode((self.environment_from_world * direction).into())
    }

    #[inline]
    fn map(&self, map: usize, place: Vec2) -> Vec3A {
        let (atlas, area) = (&self.environment.atlas, self.environment.maps[map]);
        let position = place * (area.size - 1) as f32;
        let corner = position.as_uvec2().min(UVec2::splat(area.size - 2));
        let (share, at, width) =
            (position - corner.as_vec2(), (area.origin + corner).as_usizevec2(), atlas.width as usize);
        let row = |y: usize| {
            let pair = &atlas.texels[y * width + at.x..][..2];
            Vec3A::from(pair[0]).lerp(pair[1].into(), share.x)
        };
        self.scale * row(at.y).lerp(row(at.y + 1), share.y)
    }

    /// The mean radiance over the cosine lobe: irradiance over π.
    #[inline]
    pub fn diffuse(&self, normal: Vec3A) -> Vec3A {
        self.map(IRRADIANCE_MAP, self.place(normal))
    }

    pub fn sheen(&self, normal: Vec3A) -> Vec3A {
        self.map(SHEEN_MAP, self.place(normal))
    }

    #[inline]
    pub fn glossy(&self, direction: Vec3A, roughness: f32) -> Vec3A {
        let (place, level) = (self.place(direction), saturate(roughness) * (ROUGHNESS_MAPS - 1) as f32);
        let sharper = (level as usize).min(ROUGHNESS_MAPS - 2);
        let share = (level * level - square(sharper as f32)) / (2 * sharper + 1) as f32;
        if share == 0.0 {
            return self.map(sharper, place);
        }
        self.map(sharper, place).lerp(self.map(sharper + 1, place), share)
    }

    /// The mean radiance over a GGX lobe, from one lookup or from several that follow its true shape.
    pub fn lobe(&self, n: Vec3A, v: Vec3A, roughness: f32, f0: f32) -> Vec3A {
        let (n_dot_v, count) = (n.dot(v), self.frame.effort.lobe_samples);
        if count == 1 || roughness < 0.08 || n_dot_v < 0.01 {
            return self.glossy(dominant_reflection(n, v, roughness), roughness);
        }
        let alpha = roughness * roughness * (1.0 - 0.6 / (count as f32).sqrt());
        let tangent = unit_or(v - n_dot_v * n, any_perpendicular(n));
        let basis = Mat3A::from_cols(tangent, n.cross(tangent), n);
        let local_v = Vec3A::new(saturate(1.0 - n_dot_v * n_dot_v).sqrt(), 0.0, n_dot_v);
        let masking = n_dot_v + mix(n_dot_v * n_dot_v, 1.0, alpha * alpha).sqrt();
        let lookup = |index: u32| {
            let (index, turns) = (index as f32 + 0.5, (index as f32 + 0.5) * 0.618_034);
            let point = Vec2::new(turns - turns as u32 as f32, index / count as f32);
            let h = ggx::visible_normal(local_v, Vec2::splat(alpha), point);
            let l = (-local_v).reflect(h);
            let density = ggx::distribution(h.truncate().length_squared(), alpha) / (2.0 * masking);
            let fresnel = mix(f0, 1.0, ggx::schlick_weight(local_v.dot(h)));
            let weight = saturate(l.z) * ggx::visibility(n_dot_v, saturate(l.z), alpha) * fresnel;
            let blur = 1.0 / (4.0 * PI * count as f32 * density).sqrt().sqrt();
            (weight + 1e-9) * self.glossy(basis * l, blur).extend(1.0)
        };
        let sum: Vec4 = (0..count).map(lookup).sum();
        Vec3A::from_vec4(sum) / sum.w
    }

    /// Where a unit direction lies in the source image.
    #[inline]
    pub fn source_place(&self, direction: Vec3A) -> Vec2 {
        equirect_place((self.environment_from_world * direction).into())
    }

    /// The unfiltered radiance at a place in the source image.
    #[inline]
    pub fn source(&self, place: Vec2) -> Vec3A {
        self.scale * Vec3A::from(sample_equirect(&self.environment.source, place))
    }

    /// `color` over the sky that shows along `direction`, if the frame shows one.
    #[inline]
    pub fn put_behind(&self, color: Vec4, direction: Vec3A) -> Vec4 {
        let Some((sky, intensity)) = self.frame.sky.as_ref().filter(|_| color.w < 1.0) else { return color };
        let place = self.source_place(unit_or(direction, Vec3A::Z));
        let mut radiance = sample_equirect(&sky.source, place) * *intensity * self.frame.exposure;
        if self.frame.shading == Shading::Stylized {
            radiance = radiance.map(|value| srgb_encode(saturate(value)));
        }
        (color + (1.0 - color.w) * radiance.extend(0.0)).with_w(1.0)
    }
}
