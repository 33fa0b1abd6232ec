//! Every MTL statement, declared once with its spellings and what follows it.

/// What follows a keyword.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Argument {
    /// One or three numbers, or `xyz` and the same.
    Color,
    /// One number.
    Number,
    /// Options and a file name.
    Map,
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
    MapKd Map "map_kd";
    MapKs Map "map_ks";
    MapKe Map "map_ke" | "map_emissive";
    MapNs Map "map_ns";
    MapD Map "map_d" | "map_opacity";
    MapTr Map "map_tr";
    MapPr Map "map_pr";
    MapPm Map "map_pm";
    MapPs Map "map_ps";
    MapPc Map "map_pc";
    MapPcr Map "map_pcr";
    MapAo Map "map_ao";
    Bump Map "bump" | "map_bump";
    Norm Map "norm" | "map_kn" | "map_norm" | "map_normal";
    Refl Map "refl" | "map_refl";
    MapKa Text "map_ka";
    Disp Map "disp" | "map_disp";
    Decal Text "decal" | "map_decal";
    Hint Text "sharpness" | "map_aat" | "km";
}
