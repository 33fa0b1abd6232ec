//! The table of a material's optional layers, so that it pays for none that it lacks.

use crate::{Factors, Slot};

macro_rules! layers {
    ($($field:ident: $present:expr, [$($slot:ident),*];)+) => {
        /// The optional layers that shading must evaluate. In WGSL each is a constant, such as `HAS_SHEEN`.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct Layers {
            $(#[doc = concat!("Whether there is ", stringify!($field), ".")] pub $field: bool,)+
        }

        impl Layers {
            /// Every layer.
            pub const ALL: Self = Self { $($field: true,)+ };
            /// Their names, innermost first.
            pub const NAMES: &[&str] = &[$(stringify!($field),)+];

            /// Those that `factors` switch on.
            pub fn of(factors: &Factors) -> Self {
                let present = |test: fn(&Factors) -> bool| test(factors);
                Self { $($field: present($present),)+ }
            }

            /// Each name, and whether that layer is present.
            pub fn each(self) -> impl Iterator<Item = (&'static str, bool)> {
                Self::NAMES.iter().copied().zip([$(self.$field,)+])
            }

            /// Whether `slot` belongs to a layer that is absent.
            pub fn lacks(self, slot: Slot) -> bool {
                $((!self.$field && [$(Slot::$slot),*].contains(&slot)))||+
            }
        }
    };
}

layers! {
    transmission: |f| f.transmission > 0.0, [Transmission];
    diffuse_transmission: |f| f.diffuse_transmission > 0.0, [DiffuseTransmission, DiffuseTransmissionColor];
    volume: |f| f.thickness > 0.0 && f.transmission + f.diffuse_transmission > 0.0, [Thickness];
    dispersion: |f| f.dispersion > 0.0 && f.thickness > 0.0 && f.transmission > 0.0, [];
    anisotropy: |f| f.anisotropy > 0.0, [Anisotropy];
    iridescence: |f| f.iridescence > 0.0, [Iridescence, IridescenceThickness];
    sheen: |f| f.sheen_color.max_element() > 0.0, [SheenColor, SheenRoughness];
    clearcoat: |f| f.clearcoat > 0.0, [Clearcoat, ClearcoatRoughness, ClearcoatNormal];
}
