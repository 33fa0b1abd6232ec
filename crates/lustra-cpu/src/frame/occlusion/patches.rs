//! The environment's patches, eight at a time.

use lustra_material::wide::LANES;
use lustra_render::environment::{self, BINS, Environment, Patch, PatchSet};

/// Spare lanes have no direction, and so are under every horizon.
#[derive(Clone, Copy, Default)]
pub struct PatchGroup {
    pub toward: [[f32; LANES]; 3],
    pub flux: [[f32; LANES]; 3],
    pub area: [f32; LANES],
    pub horizon: [f32; LANES],
}

impl PatchGroup {
    fn of(patches: &[Patch]) -> Self {
        let each = |value: &dyn Fn(&Patch) -> f32| std::array::from_fn(|lane| patches.get(lane).map_or(0.0, value));
        Self {
            toward: [0, 1, 2].map(|axis| each(&|it| it.toward[axis])),
            flux: [0, 1, 2].map(|channel| each(&|it| it.flux[channel])),
            area: each(&|it| it.area),
            horizon: each(&|it| it.horizon),
        }
    }
}

/// A [`PatchSet`], bin by bin.
pub struct PatchBins {
    pub bins: [Vec<PatchGroup>; BINS],
    pub mirror_rays: usize,
}

impl PatchBins {
    fn of(PatchSet { patches, mirror_rays }: PatchSet) -> Self {
        let bin = |bin: usize| Vec::from_iter(patches.iter().copied().skip(bin).step_by(BINS));
        Self { bins: std::array::from_fn(|at| bin(at).chunks(LANES).map(PatchGroup::of).collect()), mirror_rays }
    }
}

/// As [`environment::Patches`].
pub struct Patches {
    pub whole: Vec<Patch>,
    pub usual: PatchBins,
    pub fine: PatchBins,
}

impl Patches {
    pub fn new(environment: &Environment, count: usize) -> Self {
        let environment::Patches { whole, usual, fine } = environment::Patches::new(environment, count);
        Self { whole, usual: PatchBins::of(usual), fine: PatchBins::of(fine) }
    }
}
