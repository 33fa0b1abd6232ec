//! The `<skin>` of a controller.

use glam::DAffine3;
use lustra_scene::{Code, Skin};

use super::document::{Document, indices, input};
use super::transforms::matrix_of;
use crate::error::Result;
use crate::mesh::deformers::Weights;
use crate::text::quoted;
use crate::xml::{self, Element};

/// One more joint than the skin names follows the mesh's own node.
pub(super) fn weights(skin: &Element, positions: usize, document: &Document) -> Result<Weights> {
    let (table, joints) = (skin.child("vertex_weights"), document.names(input(skin.child("joints"), "JOINT")).len());
    let offset_of = |semantic: &str| {
        table.and_then(|it| it.all("input").find(|it| it.word("semantic") == semantic)?.parsed::<u8>("offset"))
    };
    let [joint, weight] =
        [("JOINT", 0), ("WEIGHT", 1)].map(|(semantic, default)| usize::from(offset_of(semantic).unwrap_or(default)));
    let values: Vec<[f32; 1]> = document.rows(input(table, "WEIGHT"))?.arrays(0.0).collect();
    let [counts, pairs] = ["vcount", "v"].map(|name| indices(table.and_then(|it| it.child(name))));
    let owners = counts.iter().enumerate().flat_map(|(position, &count)| std::iter::repeat_n(position, count as usize));
    let entries = owners.zip(pairs.chunks_exact(1 + joint.max(weight))).map(|(position, pair)| {
        (position, (pair[joint] as usize).min(joints), values.get(pair[weight] as usize).map_or(0.0, |value| value[0]))
    });
    Ok(Weights::new(positions, entries, joints))
}

/// `node_of` gives the node of a joint's name, and `own` is the mesh's.
pub(super) fn joints(
    skin: &Element,
    own: usize,
    node_of: impl Fn(&str) -> Option<usize>,
    document: &Document,
) -> Result<Skin> {
    let shape = skin.child("bind_shape_matrix").map_or(DAffine3::IDENTITY, |it| matrix_of(&xml::numbers(&it.text)));
    let (names, binds) = (
        document.names(input(skin.child("joints"), "JOINT")),
        document.rows(input(skin.child("joints"), "INV_BIND_MATRIX"))?,
    );
    let mut binds = binds.iter().map(matrix_of);
    let joint = |name: &&str| {
        let joint = node_of(name).zip(binds.next().map(|bind| bind * shape).filter(DAffine3::is_finite));
        joint.unwrap_or_else(|| {
            document
                .warn(Code::BadSkin, format!("joint {} has no node or no bind matrix, and stays still", quoted(name)));
            (own, shape)
        })
    };
    let (joints, joint_from_mesh) = names.iter().map(joint).chain([(own, shape)]).unzip();
    Ok(Skin { joints, joint_from_mesh })
}
