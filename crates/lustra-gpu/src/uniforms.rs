//! Uniform blocks. Each is declared once, in Rust, and its WGSL is generated.

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, Mat4, UVec2, UVec4, Vec2, Vec3, Vec4};
use lustra_render::environment::MAPS;

/// The depth maps in one atlas.
pub const MAPS_IN_ATLAS: usize = 64;

/// A type that WGSL has too.
pub trait Wgsl {
    fn wgsl() -> String;
}

macro_rules! wgsl_types {
    ($($type:ty => $name:literal),+) => {
        $(impl Wgsl for $type {
            fn wgsl() -> String {
                $name.to_owned()
            }
        })+
    };
}

wgsl_types!(f32 => "f32", u32 => "u32", Vec2 => "vec2f", UVec2 => "vec2u", IVec2 => "vec2i", Vec3 => "vec3f", UVec4 => "vec4u", Vec4 => "vec4f", Mat4 => "mat4x4f");

impl<T: Wgsl, const N: usize> Wgsl for [T; N] {
    fn wgsl() -> String {
        format!("array<{}, {N}>", T::wgsl())
    }
}

/// A struct as WGSL should see it.
pub struct Layout {
    pub name: &'static str,
    /// Name, WGSL type and byte offset.
    pub fields: Vec<(String, String, usize)>,
    pub size: usize,
}

impl Layout {
    pub fn wgsl(&self) -> String {
        let fields: String = self.fields.iter().map(|(name, kind, _)| format!("    {name}: {kind},\n")).collect();
        format!("struct {} {{\n{fields}}}\n", self.name)
    }
}

macro_rules! blocks {
    ($($(#[$doc:meta])* struct $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)+ })+) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Pod, Zeroable)]
            #[repr(C)]
            pub struct $name { $($(#[$field_doc])* pub $field: $type,)+ }

            impl Wgsl for $name {
                fn wgsl() -> String {
                    stringify!($name).to_owned()
                }
            }
        )+

        /// Every block declared here.
        pub fn layouts() -> Vec<Layout> {
            vec![$(Layout {
                name: stringify!($name),
                fields: vec![$((stringify!($field).to_owned(), <$type>::wgsl(), std::mem::offset_of!($name, $field)),)+],
                size: size_of::<$name>(),
            },)+]
        }
    };
}

pub(crate) use blocks;

blocks! {
    /// What is the same in every pass of a frame.
    struct FrameBlock {
        view_from_world: Mat4,
        world_from_view: Mat4,
        clip_from_view: Mat4,
        environment_from_world: Mat4,
        /// For each map, the centre of its first texel and the way to its last, in the atlas's coordinates.
        environment_maps: [Vec4; MAPS],
        /// Opposite corners of the whole picture in normalised device coordinates.
        whole: Vec4,
        /// As `background_radiance` gives it.
        background: Vec4,
        /// What is added to clip z, and how much of clip w, to lift a surface over one in the same plane.
        lift: Vec2,
        /// 1 or 4.
        samples: u32,
        /// Whether the view reverses the winding of triangles.
        mirrored: u32,
        eye: Vec3,
        orthographic: u32,
        /// Towards the viewer along the view axis.
        backward: Vec3,
        exposure: f32,
        /// Scaled and exposed. Under stylized shading, the ambient term.
        environment_mean: Vec3,
        environment_scale: f32,
        ground_centre: Vec3,
        /// How far beyond the model's footprint its shadow may reach.
        ground_radius: f32,
        ground_half_size: Vec3,
        lobe_samples: u32,
        ground_up: Vec3,
        /// The most that clear glass leaves to the picture's background.
        glass_reveal: f32,
        size: Vec2,
        /// A pixel's height in world units is x + y·depth.
        footprint: Vec2,
        near: f32,
        slices_per_octave: f32,
        global_lights: u32,
        /// Where the clusters start in the light table; 0 if there are none.
        cluster_texel: u32,
        /// 0 without occlusion.
        occlusion_stride: f32,
        sky_scale: f32,
        quantity: u32,
        /// The pixels across every point and line; 0 leaves each its own width.
        point_size: f32,
        ground_strength: f32,
        ground_softness: f32,
        highlight_widening: f32,
        texture_footprint: f32,
    }

    /// The camera, or a depth map's view.
    struct ViewBlock {
        clip_from_world: Mat4,
        /// How far the picture is shifted, in pixels.
        jitter: Vec2,
        /// This view's share of the final picture.
        weight: f32,
        unused: f32,
    }

    /// One depth map of a light.
    struct ShadowMapBlock {
        clip_from_world: Mat4,
        /// In the atlas, in texels.
        origin: Vec2,
        /// In world units, at clip w = 1.
        texel: f32,
        unused: f32,
    }

    /// The lights' depth maps.
    struct ShadowBlock {
        maps: [ShadowMapBlock; MAPS_IN_ATLAS],
        atlas_size: Vec2,
        map_size: f32,
        unused: f32,
    }

    /// One direction of the environment, with its depth map.
    struct DirectionBlock {
        clip_from_world: Mat4,
        toward: Vec3,
        /// In world units.
        texel: f32,
        flux: Vec3,
        area: f32,
        /// In the atlas, from 0 to 1.
        origin: Vec2,
        /// The world units from depth 0 to depth 1.
        depth_range: f32,
        spread: f32,
    }

    /// The directions in one atlas.
    struct DirectionsBlock {
        directions: [DirectionBlock; MAPS_IN_ATLAS],
        /// The share of the atlas that one map spans.
        map_share: Vec2,
        count: u32,
        least_lobe_width: f32,
        /// The side of one map in texels.
        map_size: f32,
        unused: f32,
        /// Whether the maps are for the model, and whether they are for the floor.
        receivers: UVec2,
    }

    /// One draw, as the compute rasteriser sees it.
    struct DrawBlock {
        /// That of its first triangle. They count from 1, in the order of the file.
        first_id: u32,
        first_instance: u32,
        instances: u32,
        /// Its instances' triangles together.
        triangles: u32,
        single_sided: u32,
        mirrored: u32,
        unused: Vec2,
    }

    /// How a material reads one texture.
    struct SlotBlock {
        u_row: Vec3,
        gain: f32,
        v_row: Vec3,
        bias: f32,
        channel: Vec4,
        /// The rest is for a layer of an array texture, whose sampler is not the slot's own.
        wrap: UVec2,
        /// The image's size if it magnifies without filtering, else 0.
        nearest_size: Vec2,
        /// Whether a roughness map holds Blinn-Phong exponents.
        is_exponent: u32,
        unused: f32,
        layer: u32,
        /// 0 to read the full-size level alone.
        mip_scale: f32,
    }

    /// How the picture goes into the caller's target.
    struct PresentBlock {
        /// The caller's own projection.
        clip_from_view: Mat4,
        backdrop: Vec4,
        tone_map: u32,
        linear_output: u32,
        /// Whether the target encodes sRGB on writing.
        target_encodes: u32,
        dither: f32,
        unused: Vec2,
        /// Whether the pixels are plain numbers.
        data: u32,
        far_depth: f32,
    }
}
