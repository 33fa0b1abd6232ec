//! Accessors, quantised and compressed as EXT_meshopt_compression has them.

use std::collections::hash_map::Entry;

use meshopt::EncodeExpMode;
use rustc_hash::FxHashMap;
use serde_json::{Map, Value, json};

use super::declare;
use crate::convert::glb::{Glb, items, whole};
use crate::convert::{prune, unwritable};
use crate::error::Result;
use crate::gltf::{Elements, Stored};

const EXTENSION: &str = "EXT_meshopt_compression";
/// Across a primitive's box, across one repeat of a texture, and of each number of an octahedral direction.
const POSITION_BITS: i32 = 15;
const UV_BITS: i32 = 14;
const DIRECTION_BITS: i32 = 10;

// OpenGL's numbers.
const SHORT: u32 = 5122;
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const TRIANGLES: usize = 4;

struct Writer<'a> {
    glb: &'a mut Glb,
    /// Of all views once they are decoded, which a buffer with no data stands for.
    length: usize,
    has_shorts: bool,
}

/// Rewrites every accessor but those that Draco has compressed.
pub(super) fn compress(glb: &mut Glb, stored: &Stored) -> Result<()> {
    let (mut meshes, mut others) = (glb.take_list("meshes"), Vec::new());
    let is_blended: Vec<bool> = glb.items("materials").map(|it| it["alphaMode"] == "BLEND").collect();
    prune::other_accessors(glb, &mut |it| others.extend(whole(it)));
    let (mut writer, mut moved) = (Writer { glb, length: 0, has_shorts: false }, FxHashMap::default());
    for primitive in meshes.iter_mut().flat_map(|mesh| items(mesh, "primitives")) {
        if primitive["extensions"]["KHR_draco_mesh_compression"].is_null() {
            let keeps_order = whole(&primitive["material"]).and_then(|at| is_blended.get(at)) == Some(&true);
            writer.primitive(primitive, stored, keeps_order)?;
        }
    }
    for old in others {
        if let Entry::Vacant(entry) = moved.entry(old) {
            let Elements { numbers, width } = stored.elements(old)?;
            entry.insert(writer.floats(&numbers, width, None, false)?);
        }
    }
    let Writer { length, has_shorts, .. } = writer;
    prune::other_accessors(glb, &mut |it| whole(it).into_iter().for_each(|old| *it = moved[&old].into()));
    meshes.into_iter().for_each(|mesh| _ = glb.push("meshes", mesh));
    glb.take_list("buffers");
    declare(glb, "KHR_meshopt_compression", false);
    declare(glb, EXTENSION, length > 0);
    if length > 0 {
        glb.push("buffers", json!({"byteLength": length, "extensions": {EXTENSION: {"fallback": true}}}));
    }
    if has_shorts {
        declare(glb, "KHR_mesh_quantization", true);
    }
    Ok(())
}

/// Numbers vertices by their first use, with one number for those that have one `key`. Gives the old place of each.
fn renumber<K: std::hash::Hash + Eq>(indices: &mut [u32], key: impl Fn(usize) -> K) -> Vec<usize> {
    let (mut numbers, mut sources) = (FxHashMap::default(), Vec::new());
    for index in indices {
        let old = *index as usize;
        *index = *numbers.entry(key(old)).or_insert_with(|| {
            sources.push(old);
            sources.len() as u32 - 1
        });
    }
    sources
}

/// How far the numbers reach from 0, and how far apart they lie.
fn reach_and_extent(numbers: &[f32], width: usize) -> (f32, f32) {
    let ranges = (0..width).map(|axis| range(numbers, width, axis));
    ranges.fold((0.0, 0.0), |(reach, extent), [low, high]| (reach.max(-low).max(high), extent.max(high - low)))
}

fn range(numbers: &[f32], width: usize, axis: usize) -> [f32; 2] {
    numbers.iter().skip(axis).step_by(width).fold([f32::MAX, f32::MIN], |[low, high], &it| [low.min(it), high.max(it)])
}

impl Writer<'_> {
    fn primitive(&mut self, primitive: &mut Value, stored: &Stored, keeps_order: bool) -> Result<()> {
        let read = |set: &Value| -> Result<Vec<(String, Elements)>> {
            let named = set.as_object().into_iter().flatten().filter_map(|(name, it)| Some((name.clone(), whole(it)?)));
            named.map(|(name, accessor)| Ok((name, stored.elements(accessor)?))).collect()
        };
        let sets = [&primitive["attributes"]].into_iter().chain(primitive["targets"].as_array().into_iter().flatten());
        let sets: Vec<_> = sets.map(read).collect::<Result<_>>()?;
        let streams = || sets.iter().flatten().map(|(_, elements)| elements);
        let count = streams().map(|it| it.numbers.len() / it.width).min().unwrap_or(0) as u32;
        let mut indices =
            whole(&primitive["indices"]).map_or_else(|| Ok((0..count).collect()), |it| stored.indices(it))?;
        let is_list = whole(&primitive["mode"]).unwrap_or(TRIANGLES) == TRIANGLES;
        indices.truncate(if is_list { indices.len() / 3 * 3 } else { indices.len() });
        if indices.is_empty() || indices.iter().any(|index| *index >= count) {
            return Err(unwritable(
                "a primitive that is empty, or has an index beyond its vertices, cannot be compressed",
            ));
        }

        let bits = |vertex: usize| -> Vec<u32> {
            streams().flat_map(|it| &it.numbers[vertex * it.width..][..it.width]).map(|it| it.to_bits()).collect()
        };
        let mut sources = renumber(&mut indices, bits);
        if is_list && !keeps_order {
            indices = meshopt::optimize_vertex_cache(&indices, sources.len());
            sources = renumber(&mut indices, |vertex| vertex).into_iter().map(|vertex| sources[vertex]).collect();
        }
        primitive["indices"] = self.indices(&indices, sources.len(), is_list)?.into();
        for (number, set) in sets.iter().enumerate() {
            let mut written = Map::new();
            for (name, Elements { numbers, width }) in set {
                let own: Vec<f32> =
                    sources.iter().flat_map(|vertex| &numbers[vertex * width..][..*width]).copied().collect();
                written.insert(name.clone(), self.attribute(name, &own, *width, number > 0)?.into());
            }
            *(if number == 0 { &mut primitive["attributes"] } else { &mut primitive["targets"][number - 1] }) =
                written.into();
        }
        Ok(())
    }

    fn attribute(&mut self, name: &str, numbers: &[f32], width: usize, is_offset: bool) -> Result<usize> {
        let ((reach, extent), count) = (reach_and_extent(numbers, width), numbers.len() / width);
        // The exponent follows the greatest number, so what lies far out needs more bits for the same step.
        let bits =
            |least: i32, unit: f32| Some((least + (reach / unit).max(1.0).log2().ceil().min(24.0) as i32).min(24));
        match (name.split('_').next().unwrap_or_default(), width) {
            ("NORMAL", 3) | ("TANGENT", 4) if !is_offset => {
                let directions =
                    numbers.chunks(width).map(|it| [it[0], it[1], it[2], it.get(3).copied().unwrap_or(0.0)]);
                let filtered = meshopt::encode_filter_oct::<i16>(&directions.collect::<Vec<_>>(), DIRECTION_BITS);
                self.has_shorts = true;
                let accessor = json!({"componentType": SHORT, "normalized": true});
                self.elements(bytemuck::cast_slice(&filtered), [count, width], "OCTAHEDRAL", accessor, true)
            }
            ("JOINTS", 4) => {
                let joints: Vec<u16> = numbers.iter().map(|&joint| joint as u16).collect();
                self.elements(
                    bytemuck::cast_slice(&joints),
                    [count, width],
                    "NONE",
                    json!({"componentType": UNSIGNED_SHORT}),
                    true,
                )
            }
            ("POSITION" | "NORMAL" | "TANGENT", _) => self.floats(numbers, width, bits(POSITION_BITS, extent), true),
            ("TEXCOORD" | "COLOR", _) => self.floats(numbers, width, bits(UV_BITS, extent.min(1.0)), true),
            _ => self.floats(numbers, width, None, true),
        }
    }

    /// With so many `bits` of the greatest, or exactly.
    fn floats(&mut self, numbers: &[f32], width: usize, bits: Option<i32>, is_attribute: bool) -> Result<usize> {
        let filter =
            |bits| meshopt::encode_filter_exp::<1>(bytemuck::cast_slice(numbers), bits, EncodeExpMode::SharedComponent);
        let filtered = bits.filter(|_| numbers.iter().all(|it| it.is_finite())).map(filter);
        let mut decoded = filtered.clone();
        decoded.iter_mut().for_each(|it| meshopt::decode_filter_exp(it));
        let kept: &[f32] = decoded.as_ref().map_or(numbers, |it| bytemuck::cast_slice(it));
        let (min, max): (Vec<f64>, Vec<f64>) =
            (0..width).map(|axis| range(kept, width, axis).map(f64::from).into()).unzip();
        // Positions and times must have their range.
        let accessor = match width {
            1 | 3 => json!({"componentType": FLOAT, "min": min, "max": max}),
            _ => json!({"componentType": FLOAT}),
        };
        let (words, filter) =
            filtered.as_ref().map_or((bytemuck::cast_slice(numbers), "NONE"), |it| (it.as_flattened(), "EXPONENTIAL"));
        self.elements(words, [numbers.len() / width, width], filter, accessor, is_attribute)
    }

    fn elements(
        &mut self,
        words: &[u32],
        [count, width]: [usize; 2],
        filter: &str,
        mut accessor: Value,
        is_attribute: bool,
    ) -> Result<usize> {
        // The extension knows only the first version of the format.
        fn encoded<const N: usize>(words: &[u32]) -> meshopt::Result<Vec<u8>> {
            meshopt::encode_vertex_buffer_level(words.as_chunks::<N>().0, 2, Some(0))
        }
        let stride = 4 * words.len() / count.max(1);
        let stream = match stride / 4 {
            1 => encoded::<1>(words),
            2 => encoded::<2>(words),
            3 => encoded::<3>(words),
            4 => encoded::<4>(words),
            16 => encoded::<16>(words),
            _ => return Err(unwritable("an accessor with no elements cannot be compressed")),
        };
        let view = if is_attribute { json!({"byteStride": stride, "target": 34962}) } else { json!({}) };
        accessor["type"] = match width {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{width}").into(),
        };
        self.accessor(stream, [count, stride], json!({"mode": "ATTRIBUTES", "filter": filter}), view, accessor)
    }

    fn indices(&mut self, indices: &[u32], vertices: usize, is_list: bool) -> Result<usize> {
        let (kind, stride) = if vertices <= usize::from(u16::MAX) { (UNSIGNED_SHORT, 2) } else { (UNSIGNED_INT, 4) };
        let (stream, mode) = match is_list {
            true => (meshopt::encode_index_buffer(indices, vertices), "TRIANGLES"),
            false => (meshopt::encode_index_sequence(indices, vertices), "INDICES"),
        };
        let accessor = json!({"componentType": kind, "type": "SCALAR"});
        self.accessor(stream, [indices.len(), stride], json!({"mode": mode}), json!({"target": 34963}), accessor)
    }

    fn accessor(
        &mut self,
        stream: meshopt::Result<Vec<u8>>,
        [count, stride]: [usize; 2],
        mut extension: Value,
        mut view: Value,
        mut accessor: Value,
    ) -> Result<usize> {
        let stream = stream.map_err(|error| unwritable(error.to_string()))?;
        let place = |owner: &mut Value, numbers: [usize; 3]| {
            ["buffer", "byteOffset", "byteLength"]
                .into_iter()
                .zip(numbers)
                .for_each(|(key, number)| owner[key] = number.into());
        };
        place(&mut extension, [0, self.glb.append(&stream), stream.len()]);
        place(&mut view, [1, self.length, count * stride]);
        self.length += (count * stride).next_multiple_of(4);
        (extension["count"], extension["byteStride"]) = (count.into(), stride.into());
        view["extensions"][EXTENSION] = extension;
        (accessor["bufferView"], accessor["count"]) = (self.glb.push("bufferViews", view).into(), count.into());
        Ok(self.glb.push("accessors", accessor))
    }
}
