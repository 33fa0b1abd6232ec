//! A material's textures, filtered at a spot for the material model.

use glam::{Mat3A, Vec2, Vec3A, Vec4};
use lustra_material::Shading;
use lustra_material::builtin::saturate;
use lustra_material::model::{self, Factors, Interaction, Surface, Texels};
use lustra_render::mips::Level;
use lustra_render::{DrawnFactors, DrawnTexture, drawn_layers, shows_back_faces};
use lustra_scene::{AlphaMode, Layers, Material, Slot, SlotKind, Texture};

use crate::spot::{Point, Spot};
use crate::texture::{Filtered, Sum};

/// A material, ready to be read.
pub struct Prepared<'a> {
    pub material: &'a Material,
    pub factors: Factors,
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

/// The filtered texel of each slot that has a lookup of its own.
type Sums = [Sum; Slot::ALL.len()];

/// How normals change from one pixel to the next.
struct Neighbours<'a> {
    material: &'a Prepared<'a>,
    spot: &'a Spot<'a>,
    point: &'a Point,
    sums: &'a Sums,
    at: &'a Interaction,
}

impl model::Derivatives for Neighbours<'_> {
    #[inline]
    fn widened_roughness(&self, roughness: f32, normal: Vec3A, slot: u32, scale: f32) -> f32 {
        let Self { material, spot, point, sums, at } = *self;
        if point.slopes[0] == Vec3A::ZERO || material.stylized || roughness >= 1.0 {
            return roughness;
        }
        let smooth = point.slopes.map(|slope| spot.normal(spot.weights + slope, point.face_normal));
        let [across, down] = material.map(Slot::ALL[slot as usize]).filter(|_| at.has_tangents).map_or(smooth, |map| {
            let slopes = map.slopes(spot, point);
            [0, 1].map(|axis| {
                let texel = Vec3A::from_vec4(map.value(sums[map.source as usize].texel_beside(slopes[axis])));
                model::mapped_normal(texel, scale, Mat3A { z_axis: smooth[axis], ..at.basis })
            })
        });
        model::filtered_roughness(roughness, across - normal, down - normal)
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
        let Texture { gain, bias, is_exponent, .. } = *self.texture;
        match self.channel {
            Some(channel) => Vec4::splat(model::scalar_texel(texel, gain, bias, channel, is_exponent)),
            None if (gain, bias) == (1.0, 0.0) => texel,
            None if self.slot.info().kind == SlotKind::Vector => model::vector_texel(texel, gain, bias).extend(1.0),
            None => model::color_texel(texel, gain, bias),
        }
    }
}

impl<'a> Prepared<'a> {
    pub fn new(material: &'a Material, shading: Shading, mips_of: impl Fn(&DrawnTexture) -> &'a [Level<'a>]) -> Self {
        let (drawn, layers) = (DrawnTexture::all_of(material, shading), drawn_layers(material, shading));
        let DrawnFactors { factors, absorption, shininess } = DrawnFactors::of(material, shading);
        let map = |(index, it): (usize, &DrawnTexture<'a>)| Map {
            slot: it.slot,
            texture: it.texture,
            filtered: Filtered::new(&it.texture.image, mips_of(it), it.texture.sampler, it.style.srgb),
            channel: match it.slot.info().kind {
                SlotKind::Scalar(own) => Some(it.texture.channel.unwrap_or(own).weights()),
                _ => None,
            },
            source: drawn[..index].iter().find(|earlier| earlier.has_texel_of(it)).unwrap_or(it).slot,
            is_normal: drawn.iter().any(|other| other.slot.info().kind == SlotKind::Vector && other.has_texel_of(it)),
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
            factors: Factors::new(&factors, absorption.into(), shininess),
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
        maps.fold(self.factors.alpha * spot.color(false).w, |alpha, map| alpha * map.value(read(map)).w)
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
            AlphaMode::Mask => f32::from(self.alpha(spot) >= self.factors.alpha_cutoff),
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
        let passing = model::mask_coverage(mask.value(mask.fetch(spot, point)).w, threshold);
        // The rest of the alpha may still sink the whole pixel.
        let rest = self.alpha_by(spot, |map| if map.slot == mask.slot { Vec4::ONE } else { map.fetch(spot, point) });
        Some(if rest >= self.factors.alpha_cutoff { passing } else { 0.0 })
    }

    /// The roughness as authored.
    pub fn roughness(&self, spot: &Spot, point: &Point) -> f32 {
        let texel = self.map(Slot::Roughness).map(|map| map.value(map.fetch(spot, point)).w);
        self.factors.roughness * texel.unwrap_or(1.0)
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
        let mut texels = Texels::EMPTY;
        for slot in [Slot::BaseColor, Slot::Metallic, Slot::SpecularWeight, Slot::SpecularTint, Slot::Transmission] {
            texels.set(slot, self.exactly(slot, spot));
        }
        let at = Interaction { color: spot.color(false), ..Interaction::default() };
        let mut surface = model::authored_surface(&self.factors, &texels, &at, false);
        (surface.transmission, surface.absorption) =
            (self.factors.transmission * texels.transmission, self.factors.absorption);
        if self.layers.volume && surface.absorption.max_element() > 0.0 {
            surface.thickness =
                0.5 * self.factors.thickness * self.exactly(Slot::Thickness, spot).w * spot.depth_scale();
        }
        Vec3A::ONE.lerp(model::face_transmittance(&surface) * model::volume_transmittance(&surface), alpha)
    }

    /// The emitted radiance at exactly this spot.
    pub fn emission(&self, spot: &Spot) -> Vec3A {
        let [texel, added] = [self.exactly(Slot::Emissive, spot), spot.instance.data].map(Vec3A::from_vec4);
        model::emission_of(&self.factors, texel, added)
    }

    /// The surface as authored: it has no layers, its alpha is from before the alpha mode, and no roughness is widened.
    pub fn authored(&self, spot: &Spot, point: &Point) -> Surface {
        let texels = self.look_up(spot, point, &mut [Sum::default(); _]);
        model::authored_surface(&self.factors, &texels, &self.interaction(spot, point), self.stylized)
    }

    /// The surface to shade. Whether a mask keeps it has been settled already.
    pub fn surface(&self, spot: &Spot, point: &Point) -> Surface {
        let mut sums = [Sum::default(); _];
        let (texels, at) = (self.look_up(spot, point, &mut sums), self.interaction(spot, point));
        let authored = model::authored_surface(&self.factors, &texels, &at, self.stylized);
        let neighbours = Neighbours { material: self, spot, point, sums: &sums, at: &at };
        let is_blended = self.material.alpha_mode == AlphaMode::Blend;
        model::layered_surface(self.layers, &self.factors, &neighbours, &authored, &texels, &at, is_blended)
    }

    #[inline]
    fn interaction(&self, spot: &Spot, point: &Point) -> Interaction {
        let (smooth, has_tangents) = (spot.normal(spot.weights, point.face_normal), !spot.geometry.tangents.is_empty());
        let needs_basis = has_tangents || self.layers != Layers::default();
        Interaction {
            basis: if needs_basis { spot.basis(smooth) } else { Mat3A { z_axis: smooth, ..Mat3A::ZERO } },
            has_tangents,
            color: spot.color(self.stylized),
            emission: Vec3A::from_vec4(spot.instance.data),
            depth_scale: if self.layers.volume { spot.depth_scale() } else { 0.0 },
        }
    }

    #[inline]
    fn look_up(&self, spot: &Spot, point: &Point, sums: &mut Sums) -> Texels {
        for set in &self.sets {
            let first = &self.maps[set[0]];
            first.filtered.shape().for_each_tap(first.uv(spot), first.slopes(spot, point), |tap| {
                for map in set.iter().map(|&index| &self.maps[index]) {
                    map.filtered.add(tap, map.is_normal, &mut sums[map.slot as usize]);
                }
            });
        }
        let mut texels = Texels::EMPTY;
        for map in &self.maps {
            texels.set(map.slot, map.value(sums[map.source as usize].texel()));
        }
        texels
    }
}
