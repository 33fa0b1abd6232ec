//! The physical model as a function of two directions, with a way to sample it.
//!
//! Each lobe is scaled to return just the share that `lobe_shares` gives it under uniform light. The real-time
//! paths use the same shares, so the two differ in how light travels and not in how much a material keeps.

use std::f32::consts::FRAC_1_PI;

use glam::{Mat3A, Vec2, Vec3A};
use lustra_shading::common::{any_perpendicular, basis_about, mix, on_circle, saturate, saturate3, square, unit_or};
use lustra_shading::image_light::{Lobes, lobe_shares};
use lustra_shading::lobes::{ggx, sheen, volume};
use lustra_shading::physical::{self, Response};
use lustra_shading::surface::Surface;
use lustra_shading::table;

/// A thin wall that blurs less than this is clear: light goes straight on.
const CLEAR_ALPHA: f32 = 0.01;

/// A GGX distribution as one viewer sees it.
#[derive(Clone, Copy)]
struct Facets {
    basis: Mat3A,
    /// In that basis.
    v: Vec3A,
    alpha: Vec2,
}

impl Facets {
    #[inline]
    fn new(basis: Mat3A, v: Vec3A, alpha: Vec2) -> Self {
        Self { basis, v: basis.transpose_mul_vec3a(v), alpha }
    }

    #[inline]
    fn sample(&self, point: Vec2) -> Vec3A {
        self.basis * ggx::visible_normal(self.v, self.alpha, point)
    }

    /// The density of the facet normal `h` among those that are sampled, over V·H.
    #[inline]
    fn density(&self, h: Vec3A) -> f32 {
        let (stretch, h) = (Vec3A::from((self.alpha, 1.0)), self.basis.transpose_mul_vec3a(h));
        let distribution = FRAC_1_PI / (self.alpha.element_product() * square((h / stretch).length_squared()));
        if h.z > 0.0 { 2.0 * distribution / (self.v.z + (self.v * stretch).length()) } else { 0.0 }
    }

    /// For light from `l` by way of `h`: the lobe without Fresnel times the light's cosine, and the density of `l`.
    #[inline]
    fn reflection(&self, l: Vec3A, h: Vec3A) -> (f32, f32) {
        let (stretch, l) = (Vec3A::from((self.alpha, 1.0)), self.basis.transpose_mul_vec3a(l));
        let (density, seen, lit) = (0.25 * self.density(h), (self.v * stretch).length(), (l * stretch).length());
        // The share of the visible facets that the light reaches too.
        let unshadowed = if l.z > 0.0 { l.z * (self.v.z + seen) / (l.z * seen + self.v.z * lit) } else { 0.0 };
        (density * unshadowed, density)
    }
}

/// How transmitted light goes on.
#[derive(Clone, Copy)]
enum Through {
    Straight,
    /// A rough thin wall shows its reflection, mirrored to the far side. The lobe's albedo is given.
    Mirrored(Facets, f32),
    /// With the index of the far side over that of the near side: Walter et al. 2007, "Microfacet Models for
    /// Refraction through Rough Surfaces".
    Refracted(Facets, f32),
}

pub struct Bsdf<'a> {
    surface: &'a Surface,
    v: Vec3A,
    pub response: Response,
    shares: Lobes,
    /// The reflectance of a facet head-on and at grazing incidence, with the layers over it taken off.
    fresnel: [Vec3A; 2],
    facets: Facets,
    coat: Option<Facets>,
    through: Through,
    /// Of sampling the diffuse, specular, coat, diffuse transmission and transmission lobes.
    chances: [f32; 5],
}

/// A direction in which a path goes on.
pub struct Scatter {
    pub direction: Vec3A,
    /// The function times the cosine, over the density.
    pub weight: Vec3A,
    /// `None` for light that goes straight through.
    pub density: Option<f32>,
}

/// A direction about `normal` whose density is its cosine over π.
pub fn cosine_direction(normal: Vec3A, point: Vec2) -> Vec3A {
    basis_about(normal) * Vec3A::from((on_circle(point.x) * point.y.sqrt(), (1.0 - point.y).sqrt()))
}

/// Readies `surface` for a [`Bsdf`] seen from `v`. Normals that face away are bent until they do not, and the
/// thickness goes, since a path measures its own.
pub fn ready(surface: &mut Surface, v: Vec3A) {
    let facing = |n: Vec3A| if n.dot(v) < 0.01 { unit_or(n + v * (0.01 - n.dot(v)), v) } else { n };
    (surface.normal, surface.thickness) = (facing(surface.normal), 0.0);
    if surface.clearcoat > 0.0 {
        surface.clearcoat_normal = facing(surface.clearcoat_normal);
    }
    if surface.anisotropy > 0.0 {
        let n = surface.normal;
        surface.anisotropy_bitangent = unit_or(n.cross(surface.anisotropy_tangent), any_perpendicular(n));
        surface.anisotropy_tangent = surface.anisotropy_bitangent.cross(n);
    }
}

impl<'a> Bsdf<'a> {
    /// `eta` is the index of the far side over that of the near side, or `None` for a thin wall.
    pub fn new(surface: &'a Surface, v: Vec3A, eta: Option<f32>) -> Self {
        let albedos = table::albedos_of(surface, v);
        let response = physical::response(surface, v, &albedos);
        let mut shares = lobe_shares(surface, &response, &albedos);
        shares.diffuse = shares.diffuse.max(Vec3A::ZERO);

        let (alpha, basis) = (ggx::alpha(surface.roughness), basis_about(surface.normal));
        let facets = if surface.anisotropy > 0.0 {
            let basis = Mat3A::from_cols(surface.anisotropy_tangent, surface.anisotropy_bitangent, surface.normal);
            Facets::new(basis, v, Vec2::new(mix(alpha, 1.0, square(surface.anisotropy)), alpha))
        } else {
            Facets::new(basis, v, Vec2::splat(alpha))
        };
        let coat = (surface.clearcoat > 0.0).then(|| {
            Facets::new(basis_about(surface.clearcoat_normal), v, Vec2::splat(ggx::alpha(surface.clearcoat_roughness)))
        });
        let blur = alpha * volume::blur_of_index(surface.ior);
        let through = match eta {
            _ if surface.transmission <= 0.0 => Through::Straight,
            Some(eta) if (eta - 1.0).abs() > 0.005 => {
                Through::Refracted(Facets::new(basis, v, Vec2::splat(alpha)), eta)
            }
            _ if blur < CLEAR_ALPHA => Through::Straight,
            _ => {
                let albedo = table::entry(response.n_dot_v, blur.sqrt());
                Through::Mirrored(Facets::new(basis, v, Vec2::splat(blur)), albedo.x + albedo.y)
            }
        };

        let body = (1.0 - shares.clearcoat.x) * response.under_sheen;
        let film = saturate3(response.dielectric_film).lerp(saturate3(response.metal_film), surface.metallic);
        let fresnel = [(surface.f0, surface.base_color), (Vec3A::ONE, Vec3A::ONE)].map(|(dielectric, metal)| {
            body * (surface.specular_weight * dielectric).lerp(metal, surface.metallic).lerp(film, response.film)
        });
        // Reflections are dim but show the brightest things, so they get more than their share.
        let lobes = [
            shares.diffuse + shares.sheen,
            2.0 * shares.specular,
            2.0 * shares.clearcoat,
            shares.diffuse_behind,
            shares.transmitted,
        ];
        let weights = lobes.map(Vec3A::max_element);
        let total = weights.iter().sum::<f32>().max(1e-30);
        Self {
            surface,
            v,
            response,
            shares,
            fresnel,
            facets,
            coat,
            through,
            chances: weights.map(|weight| weight / total),
        }
    }

    /// The light that goes straight on.
    pub fn clear_share(&self) -> Vec3A {
        if matches!(self.through, Through::Straight) { self.shares.transmitted } else { Vec3A::ZERO }
    }

    /// Whether it scatters light so widely that what follows need not be sharp.
    pub fn is_matte(&self) -> bool {
        self.chances[0] + self.chances[3] > 0.2 || self.surface.roughness > 0.25
    }

    /// The function times the light's cosine, and the density with which [`Self::sample`] gives `l`.
    pub fn evaluate(&self, l: Vec3A) -> (Vec3A, f32) {
        let (Self { surface, shares, chances, .. }, v) = (self, self.v);
        let n = surface.normal;
        let (n_dot_l, h) = (n.dot(l), unit_or(v + l, n));
        let (mut value, mut density) = (Vec3A::ZERO, 0.0);
        if n_dot_l > 0.0 {
            let grazing = ggx::schlick_weight(v.dot(h));
            let (lobe, its_density) = self.facets.reflection(l, h);
            value = shares.diffuse * (n_dot_l * FRAC_1_PI) + self.fresnel[0].lerp(self.fresnel[1], grazing) * lobe;
            density = chances[0] * n_dot_l * FRAC_1_PI + chances[1] * its_density;
            if surface.has_sheen() {
                let lobe = sheen::lobe(self.response.n_dot_v, n_dot_l, n.dot(h), sheen::alpha(surface.sheen_roughness));
                value += (1.0 - shares.clearcoat) * surface.sheen_color * lobe;
            }
        } else {
            value += shares.diffuse_behind * (-n_dot_l * FRAC_1_PI);
            density += chances[3] * -n_dot_l * FRAC_1_PI;
        }
        if let Some(coat) = self.coat.filter(|_| n_dot_l > 0.0) {
            let fresnel = surface.clearcoat * mix(0.04, 1.0, ggx::schlick_weight(v.dot(h)));
            let (lobe, its_density) = coat.reflection(l, h);
            value += fresnel * lobe;
            density += chances[2] * its_density;
        }
        let (passed, its_density) = self.transmitted(l, n_dot_l, h);
        (value + passed, density + chances[4] * its_density)
    }

    #[inline]
    fn transmitted(&self, l: Vec3A, n_dot_l: f32, half_way: Vec3A) -> (Vec3A, f32) {
        let (v, n, share) = (self.v, self.surface.normal, self.shares.transmitted);
        match self.through {
            Through::Mirrored(facets, albedo) if n_dot_l < 0.0 => {
                let mirrored = l.reflect(n);
                let (lobe, density) = facets.reflection(mirrored, unit_or(v + mirrored, n));
                (share * lobe / albedo, density)
            }
            Through::Refracted(facets, eta) if n_dot_l > 0.0 => {
                // Light that stays on its side has not crossed the surface, and so takes none of its colour.
                let untinted = share.max_element() / self.surface.base_color.max_element().max(1e-30);
                let density = 0.25 * facets.density(half_way) * kept_inside(v.dot(half_way), eta);
                (Vec3A::splat(untinted * density), density)
            }
            Through::Refracted(facets, eta) => {
                let h = unit_or(v + eta * l, n);
                let h = if h.dot(n) < 0.0 { -h } else { h };
                let (v_dot_h, l_dot_h) = (v.dot(h), l.dot(h));
                if v_dot_h <= 0.0 || l_dot_h >= 0.0 {
                    return (Vec3A::ZERO, 0.0);
                }
                let stretch = -l_dot_h * square(eta / (v_dot_h + eta * l_dot_h));
                let density = facets.density(h) * v_dot_h * stretch * (1.0 - kept_inside(v_dot_h, eta));
                (share * density, density)
            }
            _ => (Vec3A::ZERO, 0.0),
        }
    }

    /// `choice` picks a lobe and `point` a direction in it. `None` if the light is absorbed.
    pub fn sample(&self, point: Vec2, mut choice: f32) -> Option<Scatter> {
        let lobe = self.chances.iter().position(|chance| {
            choice -= chance;
            choice < 0.0
        })?;
        let (v, n) = (self.v, self.surface.normal);
        let (direction, crosses) = match (lobe, self.through) {
            (0, _) => (cosine_direction(n, point), false),
            (1, _) => ((-v).reflect(self.facets.sample(point)), false),
            (2, _) => ((-v).reflect(self.coat?.sample(point)), false),
            (3, _) => (cosine_direction(-n, point), true),
            (_, Through::Straight) => {
                return Some(Scatter {
                    direction: -v,
                    weight: self.shares.transmitted / self.chances[4],
                    density: None,
                });
            }
            (_, Through::Mirrored(facets, _)) => ((-v).reflect(facets.sample(point)).reflect(n), true),
            (_, Through::Refracted(facets, eta)) => {
                let h = facets.sample(point);
                let stays = -choice / self.chances[4] <= kept_inside(v.dot(h), eta);
                (if stays { (-v).reflect(h) } else { (-v).refract(h, 1.0 / eta) }, !stays)
            }
        };
        // A steep facet can send light to the wrong side, where no lobe has it.
        if (direction.dot(n) < 0.0) != crosses {
            return None;
        }
        let direction = direction.try_normalize()?;
        let (value, density) = self.evaluate(direction);
        (density > 1e-20).then(|| Scatter { direction, weight: value / density, density: Some(density) })
    }
}

/// Of the light that the specular lobe leaves, the share that a facet keeps on the dense side: Schlick's term
/// belongs to the angle outside, and beyond the critical angle it is all.
fn kept_inside(cosine: f32, eta: f32) -> f32 {
    if eta >= 1.0 {
        return 0.0;
    }
    let outside = saturate(1.0 - (1.0 - cosine * cosine) / (eta * eta)).sqrt();
    saturate(1.0 - (1.0 - ggx::schlick_weight(outside)) / (1.0 - ggx::schlick_weight(cosine)).max(1e-9))
}
