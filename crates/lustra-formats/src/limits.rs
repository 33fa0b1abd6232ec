//! Ceilings on what a file may ask for, checked before anything is allocated for it.

use std::sync::atomic::{AtomicU64, Ordering};

use lustra_scene::Code;

use crate::error::{LoadError, Result};

macro_rules! limits {
    ($($variant:ident $name:literal = $default:expr, $counts:literal;)+) => {
        /// Names one of the [`Limits`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Limit {
            $(#[doc = concat!("The most ", $counts, ".")] $variant,)+
        }

        impl Limit {
            /// Every limit.
            pub const ALL: &[Self] = &[$(Self::$variant,)+];

            /// Its name after `--limit`.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)+ }
            }

            /// What it counts.
            pub fn counts(self) -> &'static str {
                match self { $(Self::$variant => $counts,)+ }
            }
        }

        impl Default for Limits {
            fn default() -> Self {
                Self([$($default,)+])
            }
        }
    };
}

limits! {
    FileBytes "file-bytes" = 1 << 32, "bytes in one file";
    Vertices "vertices" = 200_000_000, "vertices in one model";
    Triangles "triangles" = 2_000_000_000, "triangles drawn, counting every instance";
    TexturePixels "texture-pixels" = 1 << 28, "pixels in one image";
    DecodedBytes "decoded-bytes" = 1 << 33, "bytes of decoded images and geometry in one model";
    ImageExpansion "image-expansion" = 16_384, "pixels for each byte of an image above 4096 × 4096";
    ArchiveExpansion "archive-expansion" = 100, "bytes unpacked for each byte of an archive, beyond the first 512 MiB";
    ImplicitElements "implicit-elements" = 500_000, "accessor elements and repeated nodes with no data of their own";
    Nesting "nesting" = 128, "levels of XML elements, USD prims or USD layers within one another";
    NodeRepeats "node-repeats" = 100, "repeats of the average node, through nodes with several parents";
    PosedBytes "posed-bytes" = 1 << 31, "bytes that placements and deformed copies of meshes take when they are drawn";
    NodeDepth "node-depth" = 10_000, "levels of nested nodes";
    Instances "instances" = 10_000_000, "placements of nodes and primitives";
    ConcaveCorners "concave-corners" = 10_000, "corners in one concave polygon";
    PicturePixels "picture-pixels" = 1 << 28, "pixels in the picture";
}

/// A value for each [`Limit`]. The defaults lie far above real files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Limits([u64; Limit::ALL.len()]);

impl Limit {
    /// The limit called `name`.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|limit| limit.name() == name)
    }
}

impl Limits {
    /// The most that `limit` allows.
    pub fn get(&self, limit: Limit) -> u64 {
        self.0[limit as usize]
    }

    /// Changes the most that `limit` allows.
    pub fn set(&mut self, limit: Limit, value: u64) {
        self.0[limit as usize] = value;
    }

    /// An error that names `limit` if `asked` passes it.
    pub fn check(&self, limit: Limit, asked: u64) -> Result<()> {
        if asked <= self.get(limit) {
            return Ok(());
        }
        let (counts, most, name) = (limit.counts(), self.get(limit), limit.name());
        let message = format!("{asked} {counts} exceed the limit of {most}; --limit {name}=N raises it");
        Err(LoadError::new(Code::LimitExceeded, message))
    }
}

/// Running totals against the limits that hold for a whole model.
pub(crate) struct Budget<'a> {
    pub limits: &'a Limits,
    spent: [AtomicU64; Limit::ALL.len()],
}

impl<'a> Budget<'a> {
    pub fn new(limits: &'a Limits) -> Self {
        Self { limits, spent: Default::default() }
    }

    pub fn spend(&self, limit: Limit, amount: u64) -> Result<()> {
        let add = |spent: u64| Some(spent.saturating_add(amount));
        let (Ok(before) | Err(before)) =
            self.spent[limit as usize].fetch_update(Ordering::Relaxed, Ordering::Relaxed, add);
        self.limits.check(limit, before.saturating_add(amount))
    }
}
