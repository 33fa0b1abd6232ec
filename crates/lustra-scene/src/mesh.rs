//! Meshes: geometry with its material, morph targets and joint weights.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use crate::tangents::WithTangents;
use crate::{Bounds, Geometry, MAX_UV_SETS, TangentSpace};

/// Primitives that are placed together.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    /// The name in the file, or empty.
    pub name: String,
    /// Its parts.
    pub primitives: Vec<Primitive>,
    /// Morph weights for nodes that have none; those missing at the end are 0.
    pub weights: Vec<f32>,
}

/// One geometry with one material.
#[derive(Clone, Debug)]
pub struct Primitive {
    /// The shape at rest.
    pub geometry: Arc<Geometry>,
    /// Its material, unless the chosen variant names another.
    pub material: usize,
    /// Pairs of a variant and the material that it takes.
    pub variants: Vec<(usize, usize)>,
    /// What each morph weight adds.
    pub targets: Arc<[MorphTarget]>,
    /// Sets of four joints that move each vertex, when its node has a skin.
    pub influences: Arc<[Influences]>,
    /// Whether other faces lie on the back of these, so that only the front is drawn whatever the material says.
    pub is_backed: bool,
    cache: Cache,
}

/// Offsets at full weight. Each list is empty or has one entry for each vertex.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MorphTarget {
    /// Added to the positions.
    pub positions: Vec<[f32; 3]>,
    /// Added to the normals.
    pub normals: Vec<[f32; 3]>,
    /// Added to the tangents.
    pub tangents: Vec<[f32; 3]>,
    /// Added to the texture coordinates.
    pub uvs: [Vec<[f32; 2]>; MAX_UV_SETS],
    /// Added to the colours.
    pub colors: Vec<[f32; 4]>,
}

/// Four joints for each vertex. The weights of all sets together are scaled to sum to 1.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Influences {
    /// Places in the skin's list of joints.
    pub joints: Vec<[u16; 4]>,
    /// How much each of them counts.
    pub weights: Vec<[f32; 4]>,
}

/// What follows from a geometry alone, kept so that every stage gets the same allocations.
#[derive(Clone, Debug, Default)]
pub(crate) struct Derived {
    /// The geometry that the rest belongs to. A caller may replace or edit the primitive's at any time, and
    /// either gives it another address for as long as this reference lives.
    source: Weak<Geometry>,
    pub bounds: Option<Bounds>,
    pub tangents: [Option<(TangentSpace, Arc<WithTangents>)>; MAX_UV_SETS],
}

#[derive(Debug, Default)]
struct Cache(Mutex<Derived>);

impl Cache {
    fn lock(&self) -> MutexGuard<'_, Derived> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Clone for Cache {
    fn clone(&self) -> Self {
        Self(Mutex::new(self.lock().clone()))
    }
}

impl Primitive {
    /// A rigid primitive without variants.
    pub fn new(geometry: Arc<Geometry>, material: usize) -> Self {
        Self {
            geometry,
            material,
            variants: Vec::new(),
            targets: Arc::default(),
            influences: Arc::default(),
            is_backed: false,
            cache: Cache::default(),
        }
    }

    /// Its material under `variant`.
    pub fn material_in(&self, variant: Option<usize>) -> usize {
        self.variants.iter().find(|pair| Some(pair.0) == variant).map_or(self.material, |pair| pair.1)
    }

    pub(crate) fn derived(&self) -> MutexGuard<'_, Derived> {
        let mut derived = self.cache.lock();
        if derived.source.as_ptr() != Arc::as_ptr(&self.geometry) {
            *derived = Derived { source: Arc::downgrade(&self.geometry), ..Derived::default() };
        }
        derived
    }
}
