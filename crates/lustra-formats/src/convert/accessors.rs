//! Arrays as glTF accessors.

use lustra_scene::Geometry;
use serde_json::{Value, json};

use super::glb::Glb;

// OpenGL's numbers.
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

impl Glb {
    /// Elements of `width` numbers that are no vertex attribute.
    pub(super) fn floats(&mut self, numbers: &[f32], width: usize) -> usize {
        let bytes: Vec<u8> = numbers.iter().flat_map(|value| value.to_le_bytes()).collect();
        let kind = match width {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{width}"),
        };
        self.accessor(&bytes, json!({"componentType": FLOAT, "type": kind, "count": numbers.len() / width}))
    }

    pub(super) fn attribute<const N: usize>(&mut self, elements: &[[f32; N]]) -> usize {
        let accessor = self.floats(elements.as_flattened(), N);
        self.targeted(accessor, ARRAY_BUFFER)
    }

    /// Gives `accessor` the range of its `elements`, to the last bit, or validators object.
    pub(super) fn bounded<const N: usize>(&mut self, accessor: usize, elements: &[[f32; N]]) -> usize {
        for (key, pick) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)] {
            let extreme = |axis: usize| elements.iter().map(|element| element[axis]).reduce(pick).map(f64::from);
            self.json["accessors"][accessor][key] = (0..N).filter_map(extreme).collect();
        }
        accessor
    }

    pub(super) fn positions(&mut self, positions: &[[f32; 3]]) -> usize {
        let accessor = self.attribute(positions);
        self.bounded(accessor, positions)
    }

    pub(super) fn joints(&mut self, joints: &[[u16; 4]]) -> usize {
        let bytes: Vec<u8> = joints.as_flattened().iter().flat_map(|joint| joint.to_le_bytes()).collect();
        let accessor =
            self.accessor(&bytes, json!({"componentType": UNSIGNED_SHORT, "type": "VEC4", "count": joints.len()}));
        self.targeted(accessor, ARRAY_BUFFER)
    }

    pub(super) fn indices(&mut self, Geometry { indices, positions, .. }: &Geometry) -> usize {
        // The greatest number of a type restarts a strip, and so is no index.
        let (kind, width) =
            if positions.len() <= usize::from(u16::MAX) { (UNSIGNED_SHORT, 2) } else { (UNSIGNED_INT, 4) };
        let bytes: Vec<u8> = indices.iter().flat_map(|index| index.to_le_bytes().into_iter().take(width)).collect();
        let accessor = self.accessor(&bytes, json!({"componentType": kind, "type": "SCALAR", "count": indices.len()}));
        self.targeted(accessor, ELEMENT_ARRAY_BUFFER)
    }

    fn accessor(&mut self, bytes: &[u8], mut accessor: Value) -> usize {
        accessor["bufferView"] = self.view(bytes).into();
        self.push("accessors", accessor)
    }

    fn targeted(&mut self, accessor: usize, target: u32) -> usize {
        let view = self.json["accessors"][accessor]["bufferView"].as_u64().unwrap_or_default() as usize;
        self.json["bufferViews"][view]["target"] = target.into();
        accessor
    }
}
