//! A material's textures, filtered at a spot for the material model.

use glam::{Mat3A, Vec2, Vec3A, Vec4};
use lustra_material::Shading;
use lustra_material::builtin::saturate;
use lustra_material::model::{self, Factors, Interaction, Surface, Texels};
use lustra_render::{DrawnFactors, DrawnTexture, drawn_layers, shows_back_faces};
use lustra_scene::{AlphaMode, Geometry, Layers, Material, Slot, SlotKind, Texture, Topology};

use crate::interaction::{ShadingPoint, SurfaceInteraction};
use crate::texture::{Filtered, Mips, Sum, Tap};

/// A material, ready to be read.
pub struct Prepared<'a> {
    pub material: &'a Material,
    pub factors: Factors,
    pub layers: Layers,
    pub shows_back_faces: bool,
    pub stylized: bool,
    pub maps: Vec<SlotMap<'a>>,
    /// The places of the maps that are read, in sets whose lookups are at the same texels.
    pub sets: Vec<Vec<usize>>,
}

pub struct SlotMap<'a> {
    pub slot: Slot,
    pub texture: &'a Texture,
    pub filtered: Filtered<'a>,
    /// For a slot of one number, what picks it from a texel.
    pub channel: Option<Vec4>,
    /// The place of the map whose lookup gives its texel: its own, or an earlier one that reads the very same.
    pub source: usize,
    /// The channels that any slot takes from that lookup.
    pub channels: [bool; 4],
    /// Whether that texel may be a normal, whose change from pixel to pixel widens the roughness.
    pub is_normal: bool,
    /// The mask value that stands for half coverage, if the mips hold coverage.
    threshold: Option<f32>,
}

/// A ray has no neighbours, so nothing widens its roughness.
struct Alone;

impl model::Derivatives for Alone {
    #[inline]
    fn widened_roughness(&self, roughness: f32, _: Vec3A, _: u32, _: f32) -> f32 {
        roughness
    }
}

impl SlotMap<'_> {
    #[inline]
    fn uv(&self, interaction: &SurfaceInteraction) -> Vec2 {
        self.texture.transform.transform_point2(interaction.uv(self.texture.uv_set, interaction.barycentrics))
    }

    #[inline]
    fn derivatives(&self, interaction: &SurfaceInteraction, point: &ShadingPoint) -> [Vec2; 2] {
        point
            .derivatives
            .map(|derivative| self.texture.transform.transform_vector2(interaction.uv(self.texture.uv_set, derivative)))
    }

    /// That of the triangle, in texture coordinates.
    #[inline]
    fn area(&self, interaction: &SurfaceInteraction) -> f32 {
        let [first, second] = [Vec3A::Y, Vec3A::Z].map(|corner| interaction.uv(self.texture.uv_set, corner - Vec3A::X));
        0.5 * (first.perp_dot(second) * self.texture.transform.matrix2.determinant()).abs()
    }

    #[inline]
    fn fetch(&self, interaction: &SurfaceInteraction, point: &ShadingPoint) -> Vec4 {
        self.filtered.over(self.uv(interaction), self.derivatives(interaction, point))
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
    pub fn new(material: &'a Material, shading: Shading, mips_of: impl Fn(&DrawnTexture) -> Option<&'a Mips>) -> Self {
        Self::with_textures(material, shading, &DrawnTexture::all_of(material, shading), mips_of)
    }

    /// One that reads only the `drawn` textures.
    pub fn with_textures(
        material: &'a Material,
        shading: Shading,
        drawn: &[DrawnTexture<'a>],
        mips_of: impl Fn(&DrawnTexture) -> Option<&'a Mips>,
    ) -> Self {
        let layers = drawn_layers(material, shading);
        let DrawnFactors { factors, absorption, shininess } = DrawnFactors::of(material, shading);
        let channel = |it: &DrawnTexture| match it.slot.info().kind {
            SlotKind::Scalar(own) => Some(it.texture.channel.unwrap_or(own).weights()),
            _ => None,
        };
        let read = |it: &DrawnTexture| {
            channel(it).unwrap_or(Vec4::ONE.with_w(f32::from(material.alpha_mode == AlphaMode::Blend)))
        };
        let map = |(index, it): (usize, &DrawnTexture<'a>)| SlotMap {
            slot: it.slot,
            texture: it.texture,
            filtered: Filtered::new(&it.texture.image, mips_of(it), it.texture.sampler, it.style.srgb),
            channel: channel(it),
            source: drawn[..index].iter().position(|earlier| earlier.has_texel_of(it)).unwrap_or(index),
            channels: drawn
                .iter()
                .filter(|other| other.has_texel_of(it))
                .map(read)
                .sum::<Vec4>()
                .cmpgt(Vec4::ZERO)
                .into(),
            is_normal: drawn.iter().any(|other| other.slot.info().kind == SlotKind::Vector && other.has_texel_of(it)),
            threshold: it.style.cutout.map(|cutout| f32::from(cutout.threshold) / 255.0),
        };
        let (maps, mut sets): (Vec<SlotMap>, Vec<Vec<usize>>) =
            (drawn.iter().enumerate().map(map).collect(), Vec::new());
        let places = |map: &SlotMap| (map.texture.uv_set, map.texture.transform, *map.filtered.shape());
        for (index, map) in maps.iter().enumerate().filter(|(index, map)| map.source == *index) {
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
    pub fn is_unlit(&self, geometry: &Geometry) -> bool {
        self.material.unlit || (geometry.topology != Topology::Triangles && geometry.normals.is_empty())
    }

    pub fn map(&self, slot: Slot) -> Option<&SlotMap<'a>> {
        self.maps.iter().find(|map| map.slot == slot)
    }

    /// Alpha before the alpha mode. `read` gives the texel of a map.
    #[inline]
    fn alpha_by(&self, interaction: &SurfaceInteraction, read: impl Fn(&SlotMap) -> Vec4) -> f32 {
        let maps = self.maps.iter().take_while(|map| map.slot <= Slot::Alpha);
        maps.fold(self.factors.alpha * interaction.color(false).w, |alpha, map| alpha * map.value(read(map)).w)
    }

    /// Alpha from the full-size images, before the alpha mode.
    #[inline]
    pub fn alpha(&self, interaction: &SurfaceInteraction) -> f32 {
        self.alpha_by(interaction, |map| map.filtered.at(map.uv(interaction)))
    }

    /// The share of light that the alpha mode stops at exactly this spot.
    #[inline]
    pub fn opacity(&self, interaction: &SurfaceInteraction) -> f32 {
        match self.material.alpha_mode {
            AlphaMode::Mask => f32::from(self.alpha(interaction) >= self.factors.alpha_cutoff),
            AlphaMode::Blend => saturate(self.alpha(interaction)),
            _ => 1.0,
        }
    }

    /// The share of a pixel that a mask covers, if it is so far away that its own texels would only be noise.
    pub fn distant_coverage(&self, interaction: &SurfaceInteraction, point: &ShadingPoint) -> Option<f32> {
        const FAR: f32 = 4.0;
        let (mask, threshold) = self.maps.iter().find_map(|map| Some((map, map.threshold?)))?;
        if mask.filtered.shape().minification(mask.derivatives(interaction, point)) < FAR {
            return None;
        }
        let transmittance = model::mask_coverage(mask.value(mask.fetch(interaction, point)).w, threshold);
        // The rest of the alpha may still sink the whole pixel.
        let rest = self
            .alpha_by(interaction, |map| if map.slot == mask.slot { Vec4::ONE } else { map.fetch(interaction, point) });
        Some(if rest >= self.factors.alpha_cutoff { transmittance } else { 0.0 })
    }

    /// The number in `slot`, over about so many `pixels` across; 1 if it has no texture.
    pub fn mean_texel(&self, slot: Slot, interaction: &SurfaceInteraction, point: &ShadingPoint, pixels: f32) -> f32 {
        let texel = self.map(slot).map(|map| {
            let sides = map.derivatives(interaction, point).map(|side| side * pixels);
            map.value(map.filtered.about(map.uv(interaction), sides)).w
        });
        texel.unwrap_or(1.0)
    }

    /// The value of `slot` from its full-size image; 1 if it has none.
    #[inline]
    fn exactly(&self, slot: Slot, interaction: &SurfaceInteraction) -> Vec4 {
        self.map(slot).map_or(Vec4::ONE, |map| map.value(map.filtered.at(map.uv(interaction))))
    }

    /// The light that a shadow ray keeps at a spot that no mask has cut away. Each face of a solid takes half its
    /// thickness.
    pub fn passed(&self, interaction: &SurfaceInteraction) -> Vec3A {
        let alpha = if self.material.alpha_mode == AlphaMode::Blend { self.opacity(interaction) } else { 1.0 };
        if !self.layers.transmission {
            return Vec3A::splat(1.0 - alpha);
        }
        let mut texels = Texels::EMPTY;
        for slot in [Slot::BaseColor, Slot::Metallic, Slot::SpecularWeight, Slot::SpecularTint, Slot::Transmission] {
            texels.set(slot, self.exactly(slot, interaction));
        }
        let at = Interaction { color: interaction.color(false), ..Interaction::default() };
        let mut surface = model::authored_surface(&self.factors, &texels, &at, false);
        (surface.transmission, surface.absorption) =
            (self.factors.transmission * texels.transmission, self.factors.absorption);
        if self.layers.volume && surface.absorption.max_element() > 0.0 {
            surface.thickness =
                0.5 * self.factors.thickness * self.exactly(Slot::Thickness, interaction).w * interaction.depth_scale();
        }
        Vec3A::ONE.lerp(model::face_transmittance(&surface) * model::volume_transmittance(&surface), alpha)
    }

    /// The share of the surface at exactly this spot that is neither metal nor diffuse.
    pub fn transmission(&self, interaction: &SurfaceInteraction) -> f32 {
        let [transmission, metallic] =
            [Slot::Transmission, Slot::Metallic].map(|slot| self.exactly(slot, interaction).w);
        self.factors.transmission * transmission * (1.0 - self.factors.metallic * metallic)
    }

    /// The surface as authored: it has no layers, its alpha is from before the alpha mode, and no roughness is widened.
    pub fn authored(&self, interaction: &SurfaceInteraction, point: &ShadingPoint) -> Surface {
        let texels = self.look_up(|first, add| {
            first.filtered.shape().for_each_tap(first.uv(interaction), first.derivatives(interaction, point), add)
        });
        model::authored_surface(&self.factors, &texels, &self.mesh_inputs(interaction, point), self.stylized)
    }

    /// The surface that a ray meets, from mips whose texels are no wider than its `footprint`. Whether a mask keeps it
    /// has been settled already.
    pub fn surface(&self, interaction: &SurfaceInteraction, point: &ShadingPoint, footprint: f32) -> Surface {
        let texels = self.look_up(|first, add| {
            let area = if footprint > 0.0 { first.area(interaction) * footprint * footprint / point.area } else { 0.0 };
            add(&first.filtered.shape().tap_within(first.uv(interaction), area))
        });
        let at = self.mesh_inputs(interaction, point);
        let authored = model::authored_surface(&self.factors, &texels, &at, self.stylized);
        let is_blended = self.material.alpha_mode == AlphaMode::Blend;
        model::layered_surface(self.layers, &self.factors, &Alone, &authored, &texels, &at, is_blended)
    }

    #[inline]
    fn mesh_inputs(&self, interaction: &SurfaceInteraction, point: &ShadingPoint) -> Interaction {
        let (smooth, has_tangents) = (
            interaction.normal(interaction.barycentrics, point.face_normal),
            !interaction.geometry.tangents.is_empty(),
        );
        let needs_basis = has_tangents || self.layers != Layers::default();
        Interaction {
            basis: if needs_basis { interaction.basis(smooth) } else { Mat3A { z_axis: smooth, ..Mat3A::ZERO } },
            has_tangents,
            color: interaction.color(self.stylized),
            emission: Vec3A::from_vec4(interaction.instance.data),
            depth_scale: if self.layers.volume { interaction.depth_scale() } else { 0.0 },
        }
    }

    /// `taps` visits those of a set, given its first map.
    #[inline]
    fn look_up(&self, taps: impl Fn(&SlotMap, &mut dyn FnMut(&Tap))) -> Texels {
        let mut sums = [Sum::default(); Slot::ALL.len()];
        for set in &self.sets {
            taps(&self.maps[set[0]], &mut |tap| {
                set.iter().for_each(|&index| self.maps[index].filtered.add(tap, &mut sums[index]));
            });
        }
        let mut texels = Texels::EMPTY;
        for map in &self.maps {
            texels.set(map.slot, map.value(sums[map.source].texel()));
        }
        texels
    }
}
