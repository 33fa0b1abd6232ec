//! From a spot and its material to a `Surface`; the counterpart of the GPU's `material.wgsl` and `cutout.wgsl`.

use glam::{Mat3A, Vec2, Vec3A, Vec4};
use lustra_scene::{AlphaMode, Material, Slot, SlotKind, Texture};
use lustra_shading::common::{any_perpendicular, mix, on_circle, saturate, saturate3, unit_or};
use lustra_shading::lobes::volume;
use lustra_shading::surface::{Surface, dielectric_f0, filtered_roughness};
use lustra_shading::{DrawnFactors, DrawnTexture, Layers, Shading, shows_back_faces};

use crate::spot::{Point, Spot};
use crate::texture::{Filtered, Sum};
use lustra_shading::mips::Level;

const NORMALS: [Slot; 2] = [Slot::Normal, Slot::ClearcoatNormal];

/// A material, ready to be read.
pub struct Prepared<'a> {
    pub material: &'a Material,
    pub drawn: DrawnFactors,
    pub layers: Layers,
    pub shows_back_faces: bool,
    stylized: bool,
    maps: Vec<Map<'a>>,
    /// The places of the maps that are read, in sets whose lookups are at the same texels.
    sets: Vec<Vec<usize>>,
}

struct Map<'a> {
    slot: Slot,
    texture: &'a Texture,
    filtered: Filtered<'a>,
    /// For a slot of one number, what picks it from a texel.
    channel: Option<Vec4>,
    /// The slot whose lookup gives its texel: its own, or an earlier one that reads the very same.
    source: Slot,
    /// Whether that texel may be a normal, whose change from pixel to pixel widens the roughness.
    is_normal: bool,
    /// The mask value that stands for half coverage, if the mips hold coverage.
    threshold: Option<f32>,
}

/// A value for every slot, which is 1 where the slot is empty.
struct Texels([Vec4; Slot::ALL.len()]);

impl Texels {
    fn color(&self, slot: Slot) -> Vec3A {
        Vec3A::from_vec4(self.0[slot as usize])
    }

    /// One number; of a colour, its alpha.
    fn number(&self, slot: Slot) -> f32 {
        self.0[slot as usize].w
    }
}

impl Map<'_> {
    #[inline]
    fn uv(&self, spot: &Spot) -> Vec2 {
        self.texture.transform.transform_point2(spot.uv(self.texture.uv_set, spot.weights))
    }

    #[inline]
    fn slopes(&self, spot: &Spot, point: &Point) -> [Vec2; 2] {
        point.slopes.map(|slope| self.texture.transform.transform_vector2(spot.uv(self.texture.uv_set, slope)))
    }

    #[inline]
    fn fetch(&self, spot: &Spot, point: &Point) -> Vec4 {
        self.filtered.over(self.uv(spot), self.slopes(spot, point))
    }

    #[inline]
    fn value(&self, texel: Vec4) -> Vec4 {
        let Texture { gain, bias, .. } = *self.texture;
        match self.channel {
            Some(channel) => Vec4::splat(saturate(self.texture.scalar(channel.dot(texel)))),
            None if (gain, bias) == (1.0, 0.0) => texel,
            None if self.slot.info().kind == SlotKind::Vector => bias + gain * texel,
            None => (bias + gain * texel).max(Vec4::ZERO).with_w(texel.w),
        }
    }
}

impl<'a> Prepared<'a> {
    pub fn new(material: &'a Material, shading: Shading, mips_of: impl Fn(&DrawnTexture) -> &'a [Level<'a>]) -> Self {
        let (drawn, layers) = (DrawnTexture::all_of(material, shading), Layers::of(material, shading));
        let map = |(index, it): (usize, &DrawnTexture<'a>)| Map {
            slot: it.slot,
            texture: it.texture,
            filtered: Filtered::new(&it.texture.image, mips_of(it), it.texture.sampler, it.style.srgb),
            channel: match it.slot.info().kind {
                SlotKind::Scalar(own) => Some(it.texture.channel.unwrap_or(own).weights()),
                _ => None,
            },
            source: drawn[..index].iter().find(|earlier| earlier.has_texel_of(it)).unwrap_or(it).slot,
            is_normal: drawn.iter().any(|other| NORMALS.contains(&other.slot) && other.has_texel_of(it)),
            threshold: it.style.cutout.map(|cutout| f32::from(cutout.threshold) / 255.0),
        };
        let (maps, mut sets): (Vec<Map>, Vec<Vec<usize>>) = (drawn.iter().enumerate().map(map).collect(), Vec::new());
        let places = |map: &Map| (map.texture.uv_set, map.texture.transform, *map.filtered.shape());
        for (index, map) in maps.iter().enumerate().filter(|(_, map)| map.source == map.slot) {
            match sets.iter_mut().find(|set| places(&maps[set[0]]) == places(map)) {
                Some(set) => set.push(index),
                None => sets.push(vec![index]),
            }
        }
        Self {
            material,
            drawn: DrawnFactors::of(material, shading),
            layers,
            shows_back_faces: shows_back_faces(material, layers),
            stylized: shading == Shading::Stylized,
            maps,
            sets,
        }
    }

    /// Whether what is behind the material shows through it.
    #[inline]
    pub fn is_see_through(&self) -> bool {
        self.material.alpha_mode == AlphaMode::Blend || self.layers.transmission
    }

    /// Points and lines without normals take no light either.
    pub fn is_unlit(&self, spot: &Spot) -> bool {
        self.material.unlit || (!spot.is_on_triangle() && spot.geometry.normals.is_empty())
    }

    fn map(&self, slot: Slot) -> Option<&Map<'a>> {
        self.maps.iter().find(|map| map.slot == slot)
    }

    /// Alpha before the alpha mode. `read` gives the texel of a map.
    #[inline]
    fn alpha_by(&self, spot: &Spot, read: impl Fn(&Map) -> Vec4) -> f32 {
        let maps = self.maps.iter().take_while(|map| map.slot <= Slot::Alpha);
        maps.fold(self.drawn.factors.alpha * spot.color(false).w, |alpha, map| alpha * map.value(read(map)).w)
    }

    /// Alpha from the full-size images, before the alpha mode.
    #[inline]
    pub fn alpha(&self, spot: &Spot) -> f32 {
        self.alpha_by(spot, |map| map.filtered.at(map.uv(spot)))
    }

    /// The share of light that the alpha mode stops at exactly this spot.
    #[inline]
    pub fn presence(&self, spot: &Spot) -> f32 {
        match self.material.alpha_mode {
            AlphaMode::Mask => f32::from(self.alpha(spot) >= self.drawn.factors.alpha_cutoff),
            AlphaMode::Blend => saturate(self.alpha(spot)),
            _ => 1.0,
        }
    }

    /// The share of a pixel that a mask covers, if it is so far away that its own texels would only be noise.
    pub fn distant_coverage(&self, spot: &Spot, point: &Point) -> Option<f32> {
        const FAR: f32 = 4.0;
        let (mask, threshold) = self.maps.iter().find_map(|map| Some((map, map.threshold?)))?;
        if mask.filtered.shape().minification(mask.slopes(spot, point)) < FAR {
            return None;
        }
        let value = mask.value(mask.fetch(spot, point)).w;
        let passing = 0.5 * (saturate(value / threshold) + saturate((value - threshold) / (1.0 - threshold)));
        // The rest of the alpha may still sink the whole pixel.
        let rest = self.alpha_by(spot, |map| if map.slot == mask.slot { Vec4::ONE } else { map.fetch(spot, point) });
        Some(if rest >= self.drawn.factors.alpha_cutoff { passing } else { 0.0 })
    }

    /// The roughness as authored.
    pub fn roughness(&self, spot: &Spot, point: &Point) -> f32 {
        let texel = self.map(Slot::Roughness).map(|map| map.value(map.fetch(spot, point)).w);
        self.drawn.factors.roughness * texel.unwrap_or(1.0)
    }

    /// The value of `slot` from its full-size image; 1 if it has none.
    #[inline]
    fn exactly(&self, slot: Slot, spot: &Spot) -> Vec4 {
        self.map(slot).map_or(Vec4::ONE, |map| map.value(map.filtered.at(map.uv(spot))))
    }

    /// The light that a shadow ray keeps at a spot that no mask has cut away. Each face of a solid takes half its
    /// thickness.
    pub fn passed(&self, spot: &Spot) -> Vec3A {
        let alpha = if self.material.alpha_mode == AlphaMode::Blend { self.presence(spot) } else { 1.0 };
        if !self.layers.transmission {
            return Vec3A::splat(1.0 - alpha);
        }
        let (factors, number) = (&self.drawn.factors, |slot| self.exactly(slot, spot).w);
        let color = |slot| Vec3A::from_vec4(self.exactly(slot, spot));
        let base = Vec3A::from(factors.base_color) * color(Slot::BaseColor) * Vec3A::from_vec4(spot.color(false));
        let f0 = dielectric_f0(factors.ior, Vec3A::from(factors.specular_tint) * color(Slot::SpecularTint));
        let share =
            factors.transmission * number(Slot::Transmission) * (1.0 - factors.metallic * number(Slot::Metallic));
        let mut through = share * saturate3(base) * (1.0 - factors.specular_weight * number(Slot::SpecularWeight) * f0);
        if self.layers.volume && self.drawn.absorption.max_element() > 0.0 {
            let thickness = 0.5 * factors.thickness * number(Slot::Thickness) * spot.depth_scale();
            through *= volume::transmittance(&Surface {
                thickness,
                absorption: self.drawn.absorption.into(),
                ..Surface::default()
            });
        }
        Vec3A::ONE.lerp(through, alpha)
    }

    /// The emitted radiance at exactly this spot.
    pub fn emission(&self, spot: &Spot) -> Vec3A {
        self.emitted(spot, Vec3A::from_vec4(self.exactly(Slot::Emissive, spot)))
    }

    #[inline]
    fn emitted(&self, spot: &Spot, texel: Vec3A) -> Vec3A {
        let factors = &self.drawn.factors;
        let own = Vec3A::from(factors.emissive) * factors.emissive_strength * texel;
        (own + Vec3A::from_vec4(spot.instance.data)).max(Vec3A::ZERO)
    }

    /// The surface as authored: its alpha is from before the alpha mode, and no roughness is widened.
    pub fn authored(&self, spot: &Spot, point: &Point) -> Surface {
        self.evaluate(spot, point, false)
    }

    /// The surface to shade. Whether a mask keeps it has been settled already.
    pub fn surface(&self, spot: &Spot, point: &Point) -> Surface {
        let mut surface = self.evaluate(spot, point, point.slopes[0] != Vec3A::ZERO);
        surface.alpha = if self.material.alpha_mode == AlphaMode::Blend { saturate(surface.alpha) } else { 1.0 };
        surface
    }

    /// Makes the lookup of each slot that has one of its own.
    #[inline]
    fn look_up(&self, spot: &Spot, point: &Point, sums: &mut [Sum; Slot::ALL.len()]) {
        for set in &self.sets {
            let first = &self.maps[set[0]];
            first.filtered.shape().for_each_tap(first.uv(spot), first.slopes(spot, point), |tap| {
                for map in set.iter().map(|&index| &self.maps[index]) {
                    map.filtered.add(tap, map.is_normal, &mut sums[map.slot as usize]);
                }
            });
        }
    }

    fn evaluate(&self, spot: &Spot, point: &Point, widens: bool) -> Surface {
        let (mut sums, mut texels) = ([Sum::default(); _], Texels([Vec4::ONE; _]));
        self.look_up(spot, point, &mut sums);
        for map in &self.maps {
            texels.0[map.slot as usize] = map.value(sums[map.source as usize].texel());
        }
        let factors = &self.drawn.factors;
        let smooth = spot.normal(spot.weights, point.face_normal);
        let has_tangents = !spot.geometry.tangents.is_empty();
        let basis = if has_tangents || self.layers.anisotropy { spot.basis(smooth) } else { Mat3A::IDENTITY };
        let next_weights = point.slopes.map(|slope| spot.weights + slope);
        let next_smooth =
            next_weights.map(|weights| if widens { spot.normal(weights, point.face_normal) } else { smooth });
        let layer = |slot: Slot, scale: f32, roughness: f32| {
            let map = self.map(slot).filter(|_| has_tangents);
            let normal = map.map_or(smooth, |_| mapped_normal(texels.color(slot), scale, basis));
            if !widens || self.stylized || roughness >= 1.0 {
                return (normal, roughness);
            }
            let [across, down] = map.map_or(next_smooth, |map| {
                let slopes = map.slopes(spot, point);
                [0, 1].map(|axis| {
                    let texel = Vec3A::from_vec4(map.value(sums[map.source as usize].texel_beside(slopes[axis])));
                    mapped_normal(texel, scale, Mat3A { z_axis: next_smooth[axis], ..basis })
                })
            });
            (normal, filtered_roughness(roughness, across - normal, down - normal))
        };

        let color = spot.color(self.stylized).max(Vec4::ZERO);
        let tint = Vec3A::from(factors.specular_tint) * texels.color(Slot::SpecularTint);
        let (normal, roughness) =
            layer(Slot::Normal, factors.normal_scale, factors.roughness * texels.number(Slot::Roughness));
        let mut surface = Surface {
            base_color: Vec3A::from(factors.base_color) * texels.color(Slot::BaseColor) * Vec3A::from_vec4(color),
            alpha: factors.alpha * texels.number(Slot::BaseColor) * texels.number(Slot::Alpha) * color.w,
            normal,
            roughness,
            metallic: factors.metallic * texels.number(Slot::Metallic),
            occlusion: mix(1.0, texels.number(Slot::Occlusion), factors.occlusion_strength),
            emissive: self.emitted(spot, texels.color(Slot::Emissive)),
            ior: factors.ior,
            f0: if self.stylized { tint } else { dielectric_f0(factors.ior, tint) },
            specular_weight: factors.specular_weight * texels.number(Slot::SpecularWeight),
            shininess: self.drawn.shininess,
            ..Surface::default()
        };
        if self.layers.clearcoat {
            let roughness = factors.clearcoat_roughness * texels.number(Slot::ClearcoatRoughness);
            (surface.clearcoat_normal, surface.clearcoat_roughness) =
                layer(Slot::ClearcoatNormal, factors.clearcoat_normal_scale, roughness);
            surface.clearcoat = factors.clearcoat * texels.number(Slot::Clearcoat);
        }
        self.add_layers(&mut surface, spot, &texels, basis);
        surface
    }

    fn add_layers(&self, surface: &mut Surface, spot: &Spot, texels: &Texels, basis: Mat3A) {
        let (factors, layers) = (&self.drawn.factors, self.layers);
        if layers.transmission {
            surface.transmission = factors.transmission * texels.number(Slot::Transmission);
        }
        if layers.volume {
            surface.thickness = factors.thickness * texels.number(Slot::Thickness) * spot.depth_scale();
            (surface.absorption, surface.dispersion) = (self.drawn.absorption.into(), factors.dispersion);
        }
        if layers.diffuse_transmission {
            surface.diffuse_transmission = factors.diffuse_transmission * texels.number(Slot::DiffuseTransmission);
            surface.diffuse_transmission_color =
                Vec3A::from(factors.diffuse_transmission_color) * texels.color(Slot::DiffuseTransmissionColor);
        }
        if layers.sheen {
            surface.sheen_color = Vec3A::from(factors.sheen_color) * texels.color(Slot::SheenColor);
            surface.sheen_roughness = factors.sheen_roughness * texels.number(Slot::SheenRoughness);
        }
        if layers.iridescence {
            surface.iridescence = factors.iridescence * texels.number(Slot::Iridescence);
            surface.iridescence_ior = factors.iridescence_ior;
            let (least, most) = (factors.iridescence_thickness_min, factors.iridescence_thickness_max);
            surface.iridescence_thickness_nm = mix(least, most, texels.number(Slot::IridescenceThickness));
        }
        if layers.anisotropy {
            let texel = texels.color(Slot::Anisotropy);
            let course = self.map(Slot::Anisotropy).map_or(Vec2::X, |_| 2.0 * texel.truncate() - 1.0);
            let turned = on_circle(factors.anisotropy_rotation / std::f32::consts::TAU).rotate(course);
            let across = surface.normal.cross(basis * Vec3A::from((turned, 0.0)));
            surface.anisotropy = factors.anisotropy * texel.z;
            surface.anisotropy_bitangent = unit_or(across, any_perpendicular(surface.normal));
            surface.anisotropy_tangent = surface.anisotropy_bitangent.cross(surface.normal);
        }
    }
}

#[inline]
fn mapped_normal(texel: Vec3A, scale: f32, basis: Mat3A) -> Vec3A {
    // 8 bits cannot hold one half, so a flat map would tilt every normal a little.
    let tilt = 2.0 * texel - 1.0;
    let level = Vec3A::select(tilt.abs().cmplt(Vec3A::new(0.005, 0.005, 0.0)), Vec3A::ZERO, tilt);
    unit_or(basis * (level * Vec3A::new(scale, scale, 1.0)), basis.z_axis)
}
