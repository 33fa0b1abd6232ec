//! How a pass declares itself: its WGSL, and what it reads and writes, by name and type.
//!
//! [`declare_pass!`] makes a struct with a field for each input. The same names are declared to its WGSL, in group 1.

use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use lustra_scene::Slot;

use crate::context::bindings::{Binding, Group};
use crate::fixed_state::Blend;
use crate::resources::placeholders::Placeholders;
use crate::uniforms::Wgsl;

pub use crate::context::{COLOR_FORMAT, DEPTH_FORMAT, PACKED_FORMAT};

/// An input's name, and what declares a variable of that name in WGSL.
pub type Read = (&'static str, fn(&str) -> String);

#[derive(Debug)]
pub struct Declaration<S> {
    /// No two passes share one.
    pub name: &'static str,
    pub files: &'static [&'static str],
    pub shader: S,
    pub reads: &'static [Read],
    /// Its colour targets. A pass that draws into the caller's own, or only depth, has none.
    pub writes: &'static [(&'static str, wgpu::TextureFormat)],
}

impl<S> PartialEq for Declaration<S> {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl<S> Eq for Declaration<S> {}

impl<S> Hash for Declaration<S> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl<S> Declaration<S> {
    pub fn wgsl(&self) -> String {
        input_declarations(self.reads) + &self.files.concat()
    }
}

/// Every shader holds the functions that shade, so their inputs are declared even where they are neither used nor bound.
pub fn input_declarations(reads: &[Read]) -> String {
    let of_shading: [Read; 2] = [("occlusion_image", Packed::wgsl), ("backdrop_image", Color::wgsl)];
    let unread = of_shading.iter().filter(|(name, _)| reads.iter().all(|read| read.0 != *name));
    let line = |(number, (name, wgsl)): (usize, &Read)| format!("@group(1) @binding({number}) {};\n", wgsl(name));
    reads.iter().chain(unread).enumerate().map(line).collect()
}

/// What a pass that draws meshes needs of their materials.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    /// A light's depths.
    DepthMap,
    /// The camera's depths.
    Prepass,
    /// Where there is a surface, and these of its textures.
    Coverage(&'static [Slot]),
    /// The whole surface, over the prepass.
    Surface,
    /// The same, lit.
    Shading,
    Wireframe,
}

#[derive(Debug)]
pub struct MeshShader {
    pub purpose: Purpose,
    pub blend: Blend,
    /// Whether it reads the first texture coordinates itself.
    pub reads_uv: bool,
    /// Whether it is a compute shader over the visibility buffer.
    pub computes: bool,
}

impl MeshShader {
    pub const fn new(purpose: Purpose, blend: Blend) -> Self {
        Self { purpose, blend, reads_uv: false, computes: false }
    }
}

/// A pass that covers its target.
#[derive(Debug)]
pub struct ScreenShader {
    /// Whether it depends on the shading model.
    pub is_colored: bool,
    /// Whether it depends on the lights too.
    pub is_lit: bool,
    /// Whether it defines `texel_at`, for each surface in its first input, in place of an entry point.
    pub per_surface: bool,
    pub entry: &'static str,
}

impl ScreenShader {
    pub const PLAIN: Self = Self { is_colored: false, is_lit: false, per_surface: false, entry: "fragment_main" };
    pub const COLORED: Self = Self { is_colored: true, ..Self::PLAIN };
    pub const LIT: Self = Self { is_lit: true, ..Self::COLORED };
    /// A compute shader with its own entry point.
    pub const KERNEL: Self = Self { entry: "compute_main", ..Self::PLAIN };
    pub const PER_SURFACE: Self = Self { per_surface: true, ..Self::PLAIN };
}

/// What one pass reads.
pub trait Inputs {
    type Shader: 'static;
    const DECLARATION: &'static Declaration<Self::Shader>;

    fn bindings(&self, placeholders: &Placeholders) -> Vec<Binding>;
}

/// A pass with its inputs.
pub struct Bound<S: 'static> {
    pub declaration: &'static Declaration<S>,
    pub group: Group,
}

/// The type of an input.
pub trait Kind {
    type Given<'a>: Copy;

    fn wgsl(name: &str) -> String;
    fn binding(given: Self::Given<'_>, placeholders: &Placeholders) -> Binding;
}

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident $wgsl:literal, |$given:ident: $type:ty, $spare:pat_param| $binding:expr;)+) => {
        $($(#[$doc])*
        pub struct $kind;

        impl Kind for $kind {
            type Given<'a> = $type;

            fn wgsl(name: &str) -> String {
                format!("var {name}: {}", $wgsl)
            }

            fn binding<'a>($given: $type, $spare: &Placeholders) -> Binding {
                $binding
            }
        })+
    };
}

kinds! {
    /// An image of integers. `None` has no surface in it.
    Packed "texture_2d<u32>", |view: Option<&'a wgpu::TextureView>, spare| Binding::Uint(view.unwrap_or(&spare.nothing).clone());
    /// `None` is zero.
    Color "texture_2d<f32>", |view: Option<&'a wgpu::TextureView>, spare| Binding::Color(view.unwrap_or(&spare.no_color).clone());
    /// Depth as plain numbers, which takes a [`Nearest`] sampler.
    RawDepth "texture_2d<f32>", |view: &'a wgpu::TextureView, _| Binding::RawDepth(view.clone());
    Nearest "sampler", |sampler: &'a wgpu::Sampler, _| Binding::Nearest(sampler.clone());
}

macro_rules! compute_kinds {
    ($($(#[$doc:meta])* $kind:ident $wgsl:literal, $binding:ident of $type:ty;)+) => {
        $($(#[$doc])*
        pub struct $kind;

        impl Kind for $kind {
            type Given<'a> = &'a $type;

            fn wgsl(name: &str) -> String {
                format!($wgsl, name)
            }

            fn binding(given: &$type, _: &Placeholders) -> Binding {
                Binding::$binding(given.clone())
            }
        })+
    };
}

compute_kinds! {
    Words "var<storage> {}: array<u32>", Read of wgpu::Buffer;
    Floats "var<storage> {}: array<f32>", Read of wgpu::Buffer;
    Vectors "var<storage> {}: array<vec4f>", Read of wgpu::Buffer;
    Atomics "var<storage, read_write> {}: array<atomic<u32>>", Written of wgpu::Buffer;
    WrittenWords "var<storage, read_write> {}: array<u32>", Written of wgpu::Buffer;
    WrittenQuads "var<storage, read_write> {}: array<vec4u>", Written of wgpu::Buffer;
    WrittenVectors "var<storage, read_write> {}: array<vec4f>", Written of wgpu::Buffer;
    WrittenColor "var {}: texture_storage_2d<rgba16float, write>", Storage of wgpu::TextureView;
    WrittenPacked "var {}: texture_storage_2d<rgba32uint, write>", Storage of wgpu::TextureView;
    WrittenDepth "var {}: texture_storage_2d<r32float, write>", Storage of wgpu::TextureView;
}

pub struct Uniform<T>(PhantomData<T>);

impl<T: Wgsl> Kind for Uniform<T> {
    type Given<'a> = &'a wgpu::Buffer;

    fn wgsl(name: &str) -> String {
        format!("var<uniform> {name}: {}", T::wgsl())
    }

    fn binding(buffer: &wgpu::Buffer, _: &Placeholders) -> Binding {
        Binding::Uniform(buffer.clone())
    }
}

macro_rules! declare_pass {
    (
        $name:ident $(<$life:lifetime>)?: $type:ident = $shader:expr, [$($file:literal),+],
        reads { $($(#[$doc:meta])* $read:ident: $kind:ty),* $(,)? }
        writes { $($write:ident: $format:expr),* $(,)? }
    ) => {
        #[derive(Clone, Copy)]
        pub struct $name $(<$life>)? {
            $($(#[$doc])* pub $read: <$kind as $crate::pass::Kind>::Given<'a>,)*
        }

        impl $(<$life>)? $crate::pass::Inputs for $name $(<$life>)? {
            type Shader = $type;
            const DECLARATION: &'static $crate::pass::Declaration<$type> = &$crate::pass::Declaration {
                name: stringify!($name),
                files: &[$(include_str!($file)),+],
                shader: $shader,
                reads: &[$((stringify!($read), <$kind as $crate::pass::Kind>::wgsl)),*],
                writes: &[$((stringify!($write), $format)),*],
            };

            fn bindings(&self, _spare: &$crate::resources::placeholders::Placeholders) -> Vec<$crate::context::bindings::Binding> {
                vec![$(<$kind as $crate::pass::Kind>::binding(self.$read, _spare)),*]
            }
        }
    };
}

pub(crate) use declare_pass;
