//! The vertices and indices of one primitive.

use std::rc::Rc;
use std::sync::Arc;

use lustra_scene::{Code, Geometry, Influences, MAX_UV_SETS, MorphTarget, Primitive, Split, Topology};

use super::accessor::{Accessor, Component};
use super::document::Document;
use super::draco::Draco;
use super::json::At;
use crate::error::Result;
use crate::{Limit, repair};

/// Sets of four joints that are read. Exporters write one or two.
const MAX_INFLUENCE_SETS: usize = 8;

/// The primitive with material 0, or `None` if it has no positions to draw.
pub(super) fn read(document: &Document, primitive: &At, uv_sets: [usize; MAX_UV_SETS]) -> Result<Option<Primitive>> {
    let attributes = primitive.require("attributes")?;
    let draco = primitive.extension("KHR_draco_mesh_compression").map(|at| Draco::decode(document, at)).transpose()?;
    let positions = attributes.get("POSITION").map(|at| Accessor::open(document, &at, &[3])).transpose()?;
    let count = match (&positions, &draco) {
        (Some(_), Some(draco)) => draco.vertex_count(),
        (Some(positions), None) => positions.count,
        (None, _) => 0,
    };
    document
        .session
        .limits
        .check(Limit::Vertices, count as u64)
        .map_err(|error| error.at_pointer(&primitive.pointer))?;
    let is_stored =
        draco.is_some() || positions.as_ref().is_some_and(|positions| positions.at.get("bufferView").is_some());
    if positions.is_none_or(|positions| !positions.has_data() && draco.is_none() && primitive.get("targets").is_none())
    {
        document.session.report(Code::BadVertex, primitive.place(), "a primitive has no positions, and is left out");
        return Ok(None);
    }

    let mut written = match (&draco, primitive.get("indices")) {
        (Some(draco), _) if primitive.whole_or("mode", 4)? >= 4 => Some(draco.indices()),
        (None, Some(reference)) => Some(Accessor::open(document, &reference, &[1])?.indices(document)?),
        _ => None,
    };
    if let Some(index) = written.iter().flatten().find(|&&index| index as usize >= count) {
        let message = format!("vertex index {index} is out of range: the primitive has {count} vertices");
        return Err(primitive.error(Code::IndexOutOfRange, message));
    }
    let used = written.as_mut().filter(|indices| indices.len() < count).map(|indices| renumber(indices));
    document.spend(primitive, Limit::Vertices, used.as_ref().map_or(count, Vec::len))?;

    let mut source =
        Attributes { document, attributes, draco: draco.as_ref(), count, backed: 0, used: used.as_deref() };
    // The count is only a claim until the positions have been read.
    let positions = source.raw("POSITION", &[3], 0.0)?;
    source.backed = if is_stored { count } else { 0 };
    let written = written.unwrap_or_else(|| (0..count as u32).collect());
    let (topology, indices) = as_list(document, primitive, written, draco.is_some())?;
    let mut geometry = Geometry {
        topology,
        indices,
        positions,
        normals: source.raw("NORMAL", &[3], 0.0)?,
        tangents: source.raw("TANGENT", &[4], 0.0)?,
        uvs: source.uvs(uv_sets)?,
        colors: source.finite("COLOR_0", &[3, 4], 1.0)?,
        stroke_width: 0.0,
    };
    mend(document, primitive, &mut geometry);

    let mut influences = Vec::new();
    for set in 0..MAX_INFLUENCE_SETS {
        let joints: Vec<[f32; 4]> = source.finite(&format!("JOINTS_{set}"), &[1, 2, 3, 4], 0.0)?;
        let weights = source.finite(&format!("WEIGHTS_{set}"), &[1, 2, 3, 4], 0.0)?;
        if joints.is_empty() != weights.is_empty() {
            let message = format!("only one of JOINTS_{set} and WEIGHTS_{set} exists, and is ignored");
            document.session.report(Code::BadSkin, primitive.place(), message);
        }
        if joints.is_empty() || weights.is_empty() {
            break;
        }
        influences
            .push(Influences { joints: joints.iter().map(|four| four.map(|joint| joint as u16)).collect(), weights });
    }
    let mut targets = Vec::new();
    for attributes in primitive.list("targets")? {
        let source = Attributes { attributes, draco: None, ..source };
        targets.push(MorphTarget {
            positions: source.finite("POSITION", &[3], 0.0)?,
            normals: source.finite("NORMAL", &[3], 0.0)?,
            tangents: source.finite("TANGENT", &[3, 4], 0.0)?,
            uvs: source.uvs(uv_sets)?,
            colors: source.finite("COLOR_0", &[3, 4], 0.0)?,
        });
    }
    if let Some(split) = repair::turn_inward_normals(&mut geometry) {
        document.session.report(Code::Interpreted, primitive.place(), repair::TURNED_NORMALS);
        follow(&split, &mut targets, &mut influences);
    }
    let mut read = Primitive::new(Arc::new(geometry), 0);
    (read.targets, read.influences) = (targets.into(), influences.into());
    Ok(Some(read))
}

/// Gives the targets and influences the vertices of `split`, whose values say which normals were reversed.
fn follow(split: &Split<bool>, targets: &mut [MorphTarget], influences: &mut [Influences]) {
    fn gather<T: Copy>(values: &mut Vec<T>, split: &Split<bool>) {
        *values = split.sources.iter().filter_map(|&source| values.get(source as usize).copied()).collect();
    }
    for MorphTarget { positions, normals, tangents, uvs, colors } in targets {
        [positions, &mut *normals, tangents].into_iter().for_each(|values| gather(values, split));
        uvs.iter_mut().for_each(|values| gather(values, split));
        gather(colors, split);
        normals.iter_mut().zip(&split.values).filter(|pair| *pair.1).for_each(|(it, _)| *it = it.map(|number| -number));
    }
    for Influences { joints, weights } in influences {
        gather(joints, split);
        gather(weights, split);
    }
}

/// The attributes of a primitive or of one of its morph targets.
struct Attributes<'a, 'd> {
    document: &'a Document<'d>,
    attributes: At<'a>,
    draco: Option<&'a Draco<'a>>,
    count: usize,
    /// The vertices whose positions the file stores, so that an accessor without data may have as many.
    backed: usize,
    /// The vertices to keep, if not all.
    used: Option<&'a [u32]>,
}

impl Attributes<'_, '_> {
    /// One element for each vertex, cut or filled with `padding` to `N` numbers; empty if it is absent.
    fn raw<const N: usize>(&self, name: &str, widths: &[usize], padding: f32) -> Result<Vec<[f32; N]>> {
        let Some(reference) = self.attributes.get(name) else { return Ok(Vec::new()) };
        let mut accessor = Accessor::open(self.document, &reference, widths)?;
        // Whole-number colours and weights can only be meant as fractions, whether or not the writer says so.
        accessor.is_normalized |=
            accessor.component != Component::F32 && (name == "COLOR_0" || name.starts_with("WEIGHTS"));
        let compressed = self.draco.map(|draco| draco.attribute(self.document, name, &accessor)).transpose()?.flatten();
        let numbers = match compressed {
            Some(numbers) => Rc::new(numbers),
            None if accessor.count < self.count => {
                let message = format!("{name} has {} elements, but POSITION has {}", accessor.count, self.count);
                return Err(reference.error(Code::Malformed, message));
            }
            None if self.used.is_some() => accessor.shared_floats(self.document, self.backed)?,
            None => Rc::new(accessor.floats(self.document, self.backed)?),
        };
        let widen = |element: &[f32]| std::array::from_fn(|at| element.get(at).copied().unwrap_or(padding));
        let Some(used) = self.used else {
            return Ok(numbers.chunks_exact(accessor.width).take(self.count).map(widen).collect());
        };
        self.document.spend(&reference, Limit::DecodedBytes, size_of::<[f32; N]>() * used.len())?;
        Ok(used.iter().map(|&vertex| widen(&numbers[vertex as usize * accessor.width..][..accessor.width])).collect())
    }

    fn finite<const N: usize>(&self, name: &str, widths: &[usize], padding: f32) -> Result<Vec<[f32; N]>> {
        let mut elements = self.raw(name, widths, padding)?;
        if repair::zero_non_finite(elements.as_flattened_mut()) {
            let message = format!("{name} holds numbers that are not finite; 0 is used");
            self.document.session.report(Code::BadValue, self.attributes.place(), message);
        }
        Ok(elements)
    }

    fn uvs(&self, sets: [usize; MAX_UV_SETS]) -> Result<[Vec<[f32; 2]>; MAX_UV_SETS]> {
        let mut uvs: [Vec<_>; MAX_UV_SETS] = Default::default();
        for (uvs, set) in uvs.iter_mut().zip(sets) {
            *uvs = self.finite(&format!("TEXCOORD_{set}"), &[2, 3], 0.0)?;
        }
        Ok(uvs)
    }
}

fn mend(document: &Document, primitive: &At, geometry: &mut Geometry) {
    let report = |code: Code, count: usize, message: &str| {
        if count > 0 {
            document.session.report_times(code, primitive.place(), message, count as u64);
        }
    };
    report(Code::BadVertex, repair::drop_non_finite(geometry), "a position is not finite; what uses it is left out");
    report(Code::BadNormal, repair::mend_normals(geometry), "a normal is zero or not finite; the face normal is used");
    geometry.colors.as_flattened_mut().iter_mut().for_each(|number| *number = number.max(0.0));
    // The specification has tangents ignored where normals are missing.
    if geometry.normals.is_empty() {
        geometry.tangents.clear();
    }
    let mut directionless = 0;
    for (tangent, normal) in geometry.tangents.iter_mut().zip(&geometry.normals) {
        let [x, y, z] = repair::unit([tangent[0], tangent[1], tangent[2]]).unwrap_or_else(|| {
            directionless += 1;
            glam::Vec3::from(*normal).any_orthonormal_vector().into()
        });
        *tangent = [x, y, z, if tangent[3] < 0.0 { -1.0 } else { 1.0 }];
    }
    // A few mark spots where the texture coordinates collapse. Many mean that the writer had none to give.
    if 10 * directionless > geometry.tangents.len() {
        geometry.tangents.clear();
        report(Code::Interpreted, 1, "tangents are zero or not finite, and are generated anew");
    }
}

/// Makes `indices` count only the vertices that they use, and returns those. Some writers put a whole model in
/// one set of accessors and give each material a few of its triangles; each would otherwise copy all of it.
fn renumber(indices: &mut [u32]) -> Vec<u32> {
    let mut used = indices.to_vec();
    used.sort_unstable();
    used.dedup();
    indices.iter_mut().for_each(|index| *index = used.partition_point(|vertex| vertex < index) as u32);
    used
}

fn as_list(document: &Document, primitive: &At, mut indices: Vec<u32>, is_draco: bool) -> Result<(Topology, Vec<u32>)> {
    let mode = match primitive.whole_or("mode", 4)? {
        // Draco decodes to a list, whatever the triangles were when they went in.
        5 | 6 if is_draco => 4,
        mode => mode,
    };
    let topology = match mode {
        0 => Topology::Points,
        1..=3 => Topology::Lines,
        4..=6 => Topology::Triangles,
        _ => return Err(primitive.require("mode")?.unexpected("a mode from 0 to 6")),
    };
    if mode == 2 && indices.len() > 2 {
        indices.push(indices[0]);
    }
    let mut indices = match mode {
        2 | 3 => indices.windows(2).flatten().copied().collect(),
        5 => indices.windows(3).enumerate().flat_map(|(at, w)| [w[0], w[1 + at % 2], w[2 - at % 2]]).collect(),
        6 => indices.windows(2).skip(1).flat_map(|w| [w[0], w[1], indices[0]]).collect(),
        _ => indices,
    };
    let spare = indices.len() % topology.corners();
    if spare > 0 {
        indices.truncate(indices.len() - spare);
        document.session.report(
            Code::BadFace,
            primitive.place(),
            "the last triangle or line is incomplete, and is left out",
        );
    }
    Ok((topology, indices))
}
