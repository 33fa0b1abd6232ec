//! Which layers a material has, so that it pays for no others.

use lustra_scene::{Material, Slot};

use crate::Shading;

macro_rules! layers {
    ($($field:ident $constant:literal: $present:expr, [$($slot:ident),*];)+) => {
        /// The optional layers that shading must evaluate.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct Layers {
            $(#[doc = concat!("Whether there is ", stringify!($field), ".")] pub $field: bool,)+
        }

        impl Layers {
            /// Every layer.
            pub const ALL: Self = Self { $($field: true,)+ };

            /// The layers of `material` that show under `shading`.
            pub fn of(material: &Material, shading: Shading) -> Self {
                if material.unlit || shading == Shading::Stylized {
                    return Self::default();
                }
                let present = |test: fn(&lustra_scene::Factors) -> bool| test(&material.factors);
                Self { $($field: present($present),)+ }
            }

            /// The WGSL constants that switch them.
            pub fn wgsl(self) -> String {
                [$(format!("const {} = {};\n", $constant, self.$field),)+].concat()
            }

            /// Whether `slot` belongs to a layer that is absent.
            pub fn lacks(self, slot: Slot) -> bool {
                $((!self.$field && [$(Slot::$slot),*].contains(&slot)))||+
            }

            /// The name of the first layer present.
            pub fn first(self) -> Option<&'static str> {
                [$(self.$field.then_some(stringify!($field)),)+].into_iter().flatten().next()
            }
        }
    };
}

layers! {
    transmission "HAS_TRANSMISSION": |f| f.transmission > 0.0, [Transmission];
    diffuse_transmission "HAS_DIFFUSE_TRANSMISSION": |f| f.diffuse_transmission > 0.0, [DiffuseTransmission, DiffuseTransmissionColor];
    volume "HAS_VOLUME": |f| f.thickness > 0.0 && f.transmission + f.diffuse_transmission > 0.0, [Thickness];
    dispersion "HAS_DISPERSION": |f| f.dispersion > 0.0 && f.thickness > 0.0 && f.transmission > 0.0, [];
    clearcoat "HAS_CLEARCOAT": |f| f.clearcoat > 0.0, [Clearcoat, ClearcoatRoughness, ClearcoatNormal];
    sheen "HAS_SHEEN": |f| f.sheen_color.max_element() > 0.0, [SheenColor, SheenRoughness];
    iridescence "HAS_IRIDESCENCE": |f| f.iridescence > 0.0, [Iridescence, IridescenceThickness];
    anisotropy "HAS_ANISOTROPY": |f| f.anisotropy > 0.0, [Anisotropy];
}
