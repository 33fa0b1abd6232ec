//! FBX meshes, with their skins and blend shapes.

use glam::{DAffine3, DVec3};
use lustra_scene::{Code, Skin};
use rayon::prelude::*;

use super::{Reader, affine, vector};
use crate::assembly::Deformers;
use crate::error::Result;
use crate::mesh::deformers::{Shape, Weights, in_between};
use crate::mesh::{self, Attribute, Domain, Normals, PolygonMesh, sides};
use crate::network::Draft;
use crate::session::Place;

pub(super) fn channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    (&mesh.blend_deformers).into_iter().flat_map(|deformer| &deformer.channels)
}

/// The weight of each morph target of `mesh`, where `weight_of` gives each channel's.
pub(super) fn target_weights(mesh: &ufbx::Mesh, weight_of: impl Fn(&ufbx::BlendChannel) -> f64) -> Vec<f64> {
    let stops =
        |channel: &ufbx::BlendChannel| channel.keyframes.iter().map(|key| key.target_weight).collect::<Vec<_>>();
    channels(mesh).flat_map(|channel| in_between(&stops(channel), weight_of(channel))).collect()
}

impl<'a> Reader<'a> {
    pub(super) fn add_mesh(&mut self, index: usize, node: &ufbx::Node, mesh: &'a ufbx::Mesh) -> Result<()> {
        let mut materials: Vec<usize> = (&node.materials).into_iter().map(|material| self.material(material)).collect();
        if materials.is_empty() {
            let is_colored = mesh.vertex_color.exists;
            materials.push(
                *self
                    .materials
                    .entry(Err(is_colored))
                    .or_insert_with(|| self.assembly.add_material(Draft::plain(is_colored))),
            );
        }
        let (key, skin) = ((mesh.element.element_id, materials), mesh.skin_deformers.first());
        let (own, origin) = match self.meshes.get(&key) {
            Some(known) => *known,
            None => {
                let (polygons, origin) = polygons(mesh, skin.is_none());
                let mut primitives = self.assembly.primitives(polygons, &key.1, &self.deformers(mesh), Place::Model)?;
                sides::mark_backed(&mut primitives);
                let own = self.assembly.add_mesh(&mesh.element.name, primitives);
                let weights = target_weights(mesh, |channel| channel.weight).into_iter().map(|weight| weight as f32);
                self.assembly.scene.meshes[own].weights =
                    weights.map(|weight| if weight.is_finite() { weight } else { 0.0 }).collect();
                *self.meshes.entry(key).or_insert((own, origin))
            }
        };
        let holder = self.assembly.place_mesh(
            index,
            own,
            affine(&node.geometry_to_node) * DAffine3::from_translation(origin),
        )?;
        if let Some(skin) = skin {
            let joint = |cluster: &ufbx::SkinCluster| {
                Some((cluster.bone_node.as_ref()?.element.typed_id as usize, affine(&cluster.geometry_to_bone)))
            };
            // What no bone holds stays with the mesh's own node.
            let joints =
                (&skin.clusters).into_iter().map(joint).chain([None]).map(|joint| joint.filter(|it| it.1.is_finite()));
            let (joints, joint_from_mesh) = joints.map(|joint| joint.unwrap_or((holder, DAffine3::IDENTITY))).unzip();
            self.assembly.add_skin(holder, Skin { joints, joint_from_mesh })?;
        }
        self.morphed.extend(channels(mesh).next().map(|_| (holder, mesh)));
        Ok(())
    }

    fn deformers(&self, mesh: &ufbx::Mesh) -> Deformers {
        let report = |code, message| self.assembly.session.report(code, Place::Model, message);
        if mesh.skin_deformers.len() > 1 {
            report(Code::BadSkin, "a mesh has several skins, and follows the first");
        }
        if mesh.subdivision_display_mode != ufbx::SubdivisionDisplayMode::Disabled
            && mesh.subdivision_preview_levels > 0
        {
            report(Code::Interpreted, "a subdivision surface is drawn as its control mesh");
        }
        let weights = mesh.skin_deformers.first().map(|skin| {
            if matches!(
                skin.skinning_method,
                ufbx::SkinningMethod::DualQuaternion | ufbx::SkinningMethod::BlendedDqLinear
            ) {
                report(Code::Interpreted, "a skin of dual quaternions is blended linearly");
            }
            let weights = (&skin.clusters).into_iter().enumerate().flat_map(|(joint, cluster)| {
                cluster
                    .vertices
                    .iter()
                    .zip(&cluster.weights)
                    .map(move |(&position, &weight)| (position as usize, joint, weight as f32))
            });
            Weights::new(mesh.vertices.len(), weights, skin.clusters.len())
        });
        let shape = |key: &ufbx::BlendKeyframe| {
            let shape = &*key.shape;
            let offset = |offsets: &[ufbx::Vec3], at: usize| {
                offsets.get(at).map_or([0.0; 3], |&offset| {
                    (vector(offset) * shape.offset_weights.get(at).unwrap_or(&1.0)).as_vec3().into()
                })
            };
            let offsets = (0..).map(|at| [offset(&shape.position_offsets, at), offset(&shape.normal_offsets, at)]);
            Shape(shape.offset_vertices.iter().copied().zip(offsets).collect())
        };
        Deformers { weights, shapes: channels(mesh).flat_map(|channel| &channel.keyframes).map(shape).collect() }
    }
}

fn polygons(mesh: &ufbx::Mesh, may_recentre: bool) -> (PolygonMesh, DVec3) {
    let (points, faces, shared) = (&*mesh.vertices, &*mesh.faces, &*mesh.vertex_indices);
    let ((positions, origin), (face_sizes, corners)) = rayon::join(
        || match points.iter().map(|&point| vector(point)) {
            points if may_recentre => mesh::recentred(points),
            points => (points.map(|it| it.as_vec3().into()).collect(), DVec3::ZERO),
        },
        || {
            let sizes: Vec<u32> = faces.iter().map(|face| face.num_indices).collect();
            let count: usize = sizes.iter().map(|&size| size as usize).sum();
            (sizes, shared[..count.min(shared.len())].to_vec())
        },
    );
    let is_smooth = |flags: &[bool]| flags.iter().all(|&is_smooth| is_smooth);
    let normals = match &mesh.vertex_normal {
        given if given.exists => {
            Normals::Given(attribute(mesh, &given.indices, &given.values, |&it| vector(it).as_vec3().into()))
        }
        _ if !mesh.face_smoothing.is_empty() && !mesh.face_smoothing.contains(&true) => Normals::Flat,
        _ if !mesh.edge_smoothing.is_empty() && is_smooth(&mesh.edge_smoothing) => Normals::Smooth,
        _ => Normals::ByAngle,
    };
    let uvs =
        mesh.uv_sets.iter().filter(|set| set.vertex_uv.exists).map(|ufbx::UvSet { name, vertex_uv: uvs, .. }| {
            (
                name.to_string(),
                attribute(mesh, &uvs.indices, &uvs.values, |uv| mesh::flipped([uv.x as f32, uv.y as f32])),
            )
        });
    let colors = mesh.color_sets.iter().take(1).filter(|set| set.vertex_color.exists).map(
        |ufbx::ColorSet { name, vertex_color: colors, .. }| {
            (
                name.to_string(),
                attribute(mesh, &colors.indices, &colors.values, |it| {
                    mesh::decoded([it.x, it.y, it.z, 1.0].map(|it| it as f32))
                }),
            )
        },
    );
    let face_materials = if mesh.materials.len() > 1 { mesh.face_material.to_vec() } else { Vec::new() };
    (
        PolygonMesh {
            positions,
            corners,
            face_sizes,
            face_materials,
            normals,
            uvs: uvs.collect(),
            colors: colors.collect(),
        },
        origin,
    )
}

/// ufbx gives every attribute an index for each corner, which are the positions' own where the file has one value a vertex.
fn attribute<F: Sync, T: Copy + Send>(
    mesh: &ufbx::Mesh,
    indices: &[u32],
    given: &[F],
    read: fn(&F) -> T,
) -> Attribute<T> {
    let (has_enough, shared) = (given.len() >= mesh.vertices.len(), &*mesh.vertex_indices);
    let (values, own) = rayon::join(
        || given.par_iter().with_min_len(1 << 14).map(read).collect(),
        || (!has_enough || indices != shared).then(|| indices.to_vec()),
    );
    Attribute { domain: if own.is_some() { Domain::Corner } else { Domain::Position }, values, indices: own }
}
