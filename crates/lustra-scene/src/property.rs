//! Every material factor and texture slot, each declared once. Importers, `--set`, the GPU's uniform block
//! and its WGSL all follow these two tables.

use glam::Vec3;

use crate::Channel;

/// What is declared of a [`Property`].
#[derive(Clone, Copy, Debug)]
pub struct PropertyInfo {
    /// Its name in code, in WGSL and on the command line.
    pub name: &'static str,
    /// Whether it has three numbers rather than one.
    pub is_color: bool,
    /// The default of every component.
    pub default: f32,
    /// The least value.
    pub min: f32,
    /// The greatest value.
    pub max: f32,
}

trait FactorValue: Copy {
    const IS_COLOR: bool;
    fn widen(self) -> Vec3;
    fn narrow(value: Vec3) -> Self;
}

impl FactorValue for f32 {
    const IS_COLOR: bool = false;
    fn widen(self) -> Vec3 {
        Vec3::splat(self)
    }
    fn narrow(value: Vec3) -> Self {
        value.x
    }
}

impl FactorValue for Vec3 {
    const IS_COLOR: bool = true;
    fn widen(self) -> Vec3 {
        self
    }
    fn narrow(value: Vec3) -> Self {
        value
    }
}

macro_rules! properties {
    ($($(#[$doc:meta])+ $variant:ident $field:ident: $type:ty = $default:expr, $min:expr, $max:expr;)+) => {
        /// The numbers of a material. Colours are linear, and each factor multiplies its texture.
        #[derive(Clone, Debug, PartialEq)]
        pub struct Factors {
            $($(#[$doc])+ pub $field: $type,)+
        }

        /// A number or a linear colour of a material. Each multiplies its texture, if it has one.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Property {
            $($(#[$doc])+ $variant,)+
        }

        impl Default for Factors {
            fn default() -> Self {
                Self { $($field: FactorValue::narrow(Vec3::splat($default)),)+ }
            }
        }

        impl Factors {
            /// The value of `property`; one number fills all three components.
            pub fn get(&self, property: Property) -> Vec3 {
                match property { $(Property::$variant => self.$field.widen(),)+ }
            }

            /// Sets `property` without checking its range; one number is taken from x.
            pub fn set(&mut self, property: Property, value: Vec3) {
                match property { $(Property::$variant => self.$field = FactorValue::narrow(value),)+ }
            }
        }

        impl Property {
            /// Every property, in the order of declaration.
            pub const ALL: &[Self] = &[$(Self::$variant,)+];

            /// Its name, default and range.
            #[doc(hidden)]
            pub fn info(self) -> PropertyInfo {
                match self {
                    $(Self::$variant => PropertyInfo {
                        name: stringify!($field),
                        is_color: <$type>::IS_COLOR,
                        default: $default,
                        min: $min,
                        max: $max,
                    },)+
                }
            }
        }
    };
}

const ANY: f32 = f32::MAX;

properties! {
    /// Diffuse colour of a dielectric, or reflectance of a metal. MTL files may exceed 1.
    BaseColor base_color: Vec3 = 1.0, 0.0, ANY;
    /// Coverage, which the alpha mode interprets.
    Alpha alpha: f32 = 1.0, 0.0, 1.0;
    /// The least alpha that a masked material keeps.
    AlphaCutoff alpha_cutoff: f32 = 0.5, 0.0, ANY;
    /// 0 is a dielectric and 1 a metal. (glTF's own default is 1.)
    Metallic metallic: f32 = 0.0, 0.0, 1.0;
    /// Perceptual roughness.
    Roughness roughness: f32 = 1.0, 0.0, 1.0;
    /// Emitted radiance.
    Emissive emissive: Vec3 = 0.0, 0.0, ANY;
    /// Multiplies the emitted radiance.
    EmissiveStrength emissive_strength: f32 = 1.0, 0.0, ANY;
    /// Scales the tilt of the normal map.
    NormalScale normal_scale: f32 = 1.0, -ANY, ANY;
    /// How much of the occlusion map applies.
    OcclusionStrength occlusion_strength: f32 = 1.0, 0.0, 1.0;
    /// Index of refraction; exactly 0 stands for an infinite index.
    Ior ior: f32 = 1.5, 1.0, ANY;
    /// Scales the whole specular lobe of a dielectric.
    SpecularWeight specular_weight: f32 = 1.0, 0.0, 1.0;
    /// Colours the head-on reflectance of a dielectric.
    SpecularTint specular_tint: Vec3 = 1.0, 0.0, ANY;
    /// The share of light that passes through rather than scattering.
    Transmission transmission: f32 = 0.0, 0.0, 1.0;
    /// Depth of the volume in mesh units; 0 is a thin wall.
    Thickness thickness: f32 = 0.0, 0.0, ANY;
    /// The path, in world units, after which white light has the attenuation colour.
    AttenuationDistance attenuation_distance: f32 = f32::INFINITY, f32::MIN_POSITIVE, f32::INFINITY;
    /// What is left of white light after the attenuation distance.
    AttenuationColor attenuation_color: Vec3 = 1.0, 0.0, 1.0;
    /// 20 over the Abbe number.
    Dispersion dispersion: f32 = 0.0, 0.0, ANY;
    /// Weight of the clear coat.
    Clearcoat clearcoat: f32 = 0.0, 0.0, 1.0;
    /// Roughness of the clear coat.
    ClearcoatRoughness clearcoat_roughness: f32 = 0.0, 0.0, 1.0;
    /// Scales the tilt of the coat's normal map.
    ClearcoatNormalScale clearcoat_normal_scale: f32 = 1.0, -ANY, ANY;
    /// Colour of the sheen; black is none.
    SheenColor sheen_color: Vec3 = 0.0, 0.0, 1.0;
    /// Roughness of the sheen.
    SheenRoughness sheen_roughness: f32 = 0.0, 0.0, 1.0;
    /// Weight of the thin film.
    Iridescence iridescence: f32 = 0.0, 0.0, 1.0;
    /// Index of refraction of the thin film.
    IridescenceIor iridescence_ior: f32 = 1.3, 1.0, ANY;
    /// Film thickness in nanometres where its map is 0.
    IridescenceThicknessMin iridescence_thickness_min: f32 = 100.0, 0.0, ANY;
    /// Film thickness in nanometres where its map is 1, or without a map.
    IridescenceThicknessMax iridescence_thickness_max: f32 = 400.0, 0.0, ANY;
    /// How far highlights stretch along the tangent.
    Anisotropy anisotropy: f32 = 0.0, 0.0, 1.0;
    /// Turns that direction from the tangent towards the bitangent, in radians.
    AnisotropyRotation anisotropy_rotation: f32 = 0.0, -ANY, ANY;
    /// The share of diffuse light that leaves on the far side.
    DiffuseTransmission diffuse_transmission: f32 = 0.0, 0.0, 1.0;
    /// The colour of that light.
    DiffuseTransmissionColor diffuse_transmission_color: Vec3 = 1.0, 0.0, 1.0;
}

impl Property {
    /// Its name on the command line, such as `specular_weight`.
    pub fn name(self) -> &'static str {
        self.info().name
    }

    /// The property called `name`.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|property| property.info().name == name)
    }

    /// Whether one component may have this value. NaN never may.
    #[doc(hidden)]
    pub fn allows(self, value: f32) -> bool {
        let info = self.info();
        (info.min..=info.max).contains(&value) || (self == Self::Ior && value == 0.0)
    }
}

/// How a slot reads its texel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SlotKind {
    /// sRGB colour.
    Color,
    /// One linear number, from this channel unless the texture names another.
    Scalar(Channel),
    /// Linear RGB that encodes a direction in tangent space.
    Vector,
}

/// What is declared of a [`Slot`].
#[derive(Clone, Copy, Debug)]
pub struct SlotInfo {
    /// Its name in code and in WGSL.
    pub name: &'static str,
    /// How it reads its texel.
    pub kind: SlotKind,
}

macro_rules! slots {
    ($($(#[$doc:meta])+ $variant:ident $name:literal: $kind:expr;)+) => {
        /// A place on a material for a texture.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Slot {
            $($(#[$doc])+ $variant,)+
        }

        impl Slot {
            /// Every slot, the most common first.
            pub const ALL: &[Self] = &[$(Self::$variant,)+];

            /// Its name, channel and colour space.
            #[doc(hidden)]
            pub fn info(self) -> SlotInfo {
                use {Channel::*, SlotKind::*};
                match self { $(Self::$variant => SlotInfo { name: $name, kind: $kind },)+ }
            }
        }
    };
}

slots! {
    /// Multiplies `base_color`; its alpha multiplies `alpha`.
    BaseColor "base_color": Color;
    /// Multiplies `alpha`, before the cutout.
    Alpha "alpha": Scalar(R);
    /// Tangent-space normals, green towards the top of the image.
    Normal "normal": Vector;
    /// Multiplies `roughness`.
    Roughness "roughness": Scalar(G);
    /// Multiplies `metallic`.
    Metallic "metallic": Scalar(B);
    /// The share of indirect light that reaches the surface.
    Occlusion "occlusion": Scalar(R);
    /// Multiplies `emissive`.
    Emissive "emissive": Color;
    /// Multiplies `specular_weight`.
    SpecularWeight "specular_weight": Scalar(A);
    /// Multiplies `specular_tint`, and a stylized `specular` that was set outright.
    SpecularTint "specular_tint": Color;
    /// Multiplies `transmission`.
    Transmission "transmission": Scalar(R);
    /// Multiplies `thickness`.
    Thickness "thickness": Scalar(G);
    /// Multiplies `clearcoat`.
    Clearcoat "clearcoat": Scalar(R);
    /// Multiplies `clearcoat_roughness`.
    ClearcoatRoughness "clearcoat_roughness": Scalar(G);
    /// Tangent-space normals of the coat.
    ClearcoatNormal "clearcoat_normal": Vector;
    /// Multiplies `sheen_color`.
    SheenColor "sheen_color": Color;
    /// Multiplies `sheen_roughness`.
    SheenRoughness "sheen_roughness": Scalar(A);
    /// Multiplies `iridescence`.
    Iridescence "iridescence": Scalar(R);
    /// Mixes the least and the greatest film thickness.
    IridescenceThickness "iridescence_thickness": Scalar(G);
    /// Red and green hold the direction; blue multiplies `anisotropy`.
    Anisotropy "anisotropy": Vector;
    /// Multiplies `diffuse_transmission`.
    DiffuseTransmission "diffuse_transmission": Scalar(A);
    /// Multiplies `diffuse_transmission_color`.
    DiffuseTransmissionColor "diffuse_transmission_color": Color;
}

impl Slot {
    /// Its name in reports, such as `base_color`.
    pub fn name(self) -> &'static str {
        self.info().name
    }

    /// The slot called `name`.
    #[doc(hidden)]
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|slot| slot.info().name == name)
    }
}
