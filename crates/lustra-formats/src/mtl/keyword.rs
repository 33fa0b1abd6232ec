//! Every MTL statement, declared once with its spellings and what follows it.

/// What follows a keyword.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Argument {
    /// One or three numbers, or `xyz` and the same.
    Color,
    /// One number.
    Number,
    /// Options and a file name.
    MapStatement,
    /// Anything; it is only reported.
    Text,
}

macro_rules! keywords {
    ($($variant:ident $argument:ident $($spelling:literal)|+;)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Keyword {
            $($variant,)+
            Unknown,
        }

        impl Keyword {
            pub fn parse(word: &str) -> (Self, Argument) {
                match word.to_ascii_lowercase().as_str() {
                    $($($spelling)|+ => (Self::$variant, Argument::$argument),)+
                    _ => (Self::Unknown, Argument::Text),
                }
            }
        }
    };
}

keywords! {
    Ka Color "ka";
    Kd Color "kd";
    Ks Color "ks";
    Ke Color "ke";
    Tf Color "tf" | "kt";
    Ps Color "ps";
    Ns Number "ns";
    Ni Number "ni";
    D Number "d";
    Tr Number "tr";
    Illum Number "illum";
    Pr Number "pr";
    Pm Number "pm";
    Pc Number "pc";
    Pcr Number "pcr";
    Aniso Number "aniso";
    Anisor Number "anisor";
    MapKd MapStatement "map_kd";
    MapKs MapStatement "map_ks";
    MapKe MapStatement "map_ke" | "map_emissive";
    MapNs MapStatement "map_ns";
    MapD MapStatement "map_d" | "map_opacity";
    MapTr MapStatement "map_tr";
    MapPr MapStatement "map_pr";
    MapPm MapStatement "map_pm";
    MapPs MapStatement "map_ps";
    MapPc MapStatement "map_pc";
    MapPcr MapStatement "map_pcr";
    MapAo MapStatement "map_ao";
    Bump MapStatement "bump" | "map_bump";
    Norm MapStatement "norm" | "map_kn" | "map_norm" | "map_normal";
    Refl MapStatement "refl" | "map_refl";
    MapKa Text "map_ka";
    Disp MapStatement "disp" | "map_disp";
    Decal Text "decal" | "map_decal";
    Hint Text "sharpness" | "map_aat" | "km";
}
