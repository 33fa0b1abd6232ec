//! Lenses that no matrix describes, as OpenCV and nerfstudio define them.

use std::f64::consts::PI;

use glam::{DMat2, DVec2, DVec3};
use serde::{Deserialize, Serialize};

/// How a camera's rays depart from a pinhole's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Distortion {
    /// A point at radius r from the axis, at depth 1, shows at r·(1 + k₁r² + k₂r⁴ + k₃r⁶ + k₄r⁸), and is then shifted by
    /// the tangential terms p₁ and p₂ (Brown 1966).
    RadialTangential(Coefficients),
    /// The same of the angle from the axis in place of r (Kannala and Brandt 2006).
    Fisheye(Coefficients),
    /// A focal length is half a turn across, and half a turn down.
    Equirectangular,
}

/// The terms of a [`Distortion`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Coefficients {
    pub(crate) k: [f64; 4],
    pub(crate) p: [f64; 2],
}

impl Coefficients {
    /// Takes k₁ to k₄, and p₁ and p₂.
    pub fn new(radial: [f64; 4], tangential: [f64; 2]) -> Self {
        Self { k: radial, p: tangential }
    }

    /// k₁ to k₄.
    pub fn radial(&self) -> [f64; 4] {
        self.k
    }

    /// p₁ and p₂.
    pub fn tangential(&self) -> [f64; 2] {
        self.p
    }
}

/// A [`Distortion`], ready to be inverted.
#[derive(Clone)]
pub(crate) struct Inverse {
    distortion: Distortion,
    /// The radius at which the polynomial turns back. No lens shows what lies beyond.
    fold: f64,
}

/// The radial factor at r², and its derivative by r².
fn radial([k1, k2, k3, k4]: [f64; 4], r2: f64) -> (f64, f64) {
    (1.0 + r2 * (k1 + r2 * (k2 + r2 * (k3 + r2 * k4))), k1 + r2 * (2.0 * k2 + r2 * (3.0 * k3 + r2 * 4.0 * k4)))
}

impl Distortion {
    pub(crate) fn inverse(self) -> Inverse {
        let (k, most) = match self {
            Self::RadialTangential(terms) => (terms.k, 64.0),
            Self::Fisheye(terms) => (terms.k, PI),
            Self::Equirectangular => ([0.0; 4], PI),
        };
        let turns_back = |r: &f64| matches!(radial(k, r * r), (factor, slope) if factor + 2.0 * r * r * slope <= 0.0);
        let radii = (1..=4096).map(|step| most * (f64::from(step) / 4096.0).powi(2));
        Inverse { distortion: self, fold: radii.into_iter().find(turns_back).unwrap_or(most) }
    }
}

impl Inverse {
    /// The direction in view space that shows at `place`, which counts focal lengths right and down from the principal
    /// point. It has depth 1, or in a fisheye and a panorama length 1.
    pub fn direction(&self, place: DVec2) -> Option<DVec3> {
        match self.distortion {
            Distortion::RadialTangential(terms) => {
                self.undistorted(terms, place).map(|at| DVec3::new(at.x, -at.y, -1.0))
            }
            Distortion::Fisheye(terms) => self.undistorted(terms, place).map(|at| {
                let (sine, cosine) = libm::sincos(at.length());
                (at.normalize_or_zero() * DVec2::new(sine, -sine)).extend(-cosine)
            }),
            Distortion::Equirectangular => {
                let [(right, ahead), (down, level)] = [place.x, place.y].map(|it| libm::sincos(PI * it));
                (place.y.abs() <= 0.5).then(|| DVec3::new(right * level, -down, -ahead * level))
            }
        }
    }

    /// By Newton's method, held short of the fold.
    fn undistorted(&self, Coefficients { k, p: [p1, p2] }: Coefficients, due: DVec2) -> Option<DVec2> {
        let mut at = due.clamp_length_max(0.5 * self.fold);
        for _ in 0..32 {
            let (DVec2 { x, y }, r2) = (at, at.length_squared());
            let (factor, slope) = radial(k, r2);
            let shift =
                DVec2::new(2.0 * p1 * x * y + p2 * (r2 + 2.0 * x * x), 2.0 * p2 * x * y + p1 * (r2 + 2.0 * y * y));
            let error = at * factor + shift - due;
            if error.length_squared() <= 1e-18 {
                return Some(at);
            }
            let mixed = 2.0 * (slope * x * y + p1 * x + p2 * y);
            let jacobian = DMat2::from_cols(
                DVec2::new(factor + 2.0 * slope * x * x + 2.0 * p1 * y + 6.0 * p2 * x, mixed),
                DVec2::new(mixed, factor + 2.0 * slope * y * y + 2.0 * p2 * x + 6.0 * p1 * y),
            );
            at = (at - jacobian.inverse() * error).clamp_length_max(r2.sqrt().midpoint(self.fold));
        }
        None
    }
}
