//! What bends a mesh: UsdSkel's joints and blend shapes, and points that have time samples.

use glam::{DAffine3, Vec3};
use lustra_scene::{Code, NodePart, Skin, Transform};
use openusd::usd::Prim;
use rustc_hash::FxHashMap;

use super::Reader;
use super::instancers::placements;
use super::values::{Keys, arrays, matrices, metadata, numbers, property_names, targets};
use crate::assembly::Deformers;
use crate::assembly::tracks::{self, resampled};
use crate::error::Result;
use crate::mesh::deformers::{Shape, Weights, in_between};
use crate::mesh::{Domain, Normals, PolygonMesh};

pub(super) struct Skeleton {
    /// The parent of its root joints, and whether that is in the tree yet.
    holder: (usize, bool),
    /// Each joint's place in the list, by its path.
    places: FxHashMap<String, usize>,
    /// The node of each, and its inverse bind matrix.
    joints: Vec<(usize, DAffine3)>,
}

/// What a node needs in order to draw a mesh with its [`Deformers`].
#[derive(Default)]
pub(super) struct Deformation {
    skin: Option<Skin>,
    /// The weights of the morph targets at rest, and over time.
    rest: Vec<f64>,
    keys: Vec<(f64, Vec<f64>)>,
}

/// The target of the relationship `name` on `prim` or on its nearest ancestor that has one.
fn inherited(prim: &Prim, name: &str) -> Result<Option<Prim>> {
    let owners = prim.path().ancestors_below_root().map(|path| prim.stage().prim(path));
    owners.map(|owner| Ok(targets(&owner, name)?.into_iter().next())).find_map(Result::transpose).transpose()
}

impl Reader<'_> {
    pub(super) fn attach_skeleton(&mut self, prim: &Prim, node: usize) -> Result<()> {
        let (holder, is_attached) = &mut self.skeleton(prim)?.holder;
        *is_attached = true;
        let holder = *holder;
        self.assembly.attach(Some(node), holder);
        Ok(())
    }

    /// Those that meshes follow, and that lie where nothing is drawn.
    pub(super) fn attach_stray_skeletons(&mut self) {
        let mut strays: Vec<usize> = self.skeletons.values().filter(|it| !it.holder.1).map(|it| it.holder.0).collect();
        strays.sort();
        strays.into_iter().for_each(|holder| self.assembly.attach(None, holder));
    }

    fn skeleton(&mut self, prim: &Prim) -> Result<&mut Skeleton> {
        let skeleton = self.skeletons.remove(prim.path()).map_or_else(|| self.read_skeleton(prim), Ok)?;
        Ok(self.skeletons.entry(prim.path().clone()).or_insert(skeleton))
    }

    fn read_skeleton(&mut self, prim: &Prim) -> Result<Skeleton> {
        let (clock, holder) = (self.clock, self.assembly.add_node("", Transform::default())?);
        let [rests, binds] = ["restTransforms", "bindTransforms"]
            .map(|name| clock.numbers(prim, name).map(|it| matrices(&it).collect::<Vec<_>>()));
        let (rests, binds, mut skeleton) =
            (rests?, binds?, Skeleton { holder: (holder, false), places: FxHashMap::default(), joints: Vec::new() });
        for (at, path) in clock.words(prim, "joints")?.into_iter().enumerate() {
            let parent = path
                .rmatch_indices('/')
                .find_map(|(end, _)| skeleton.places.get(&path[..end]))
                .map(|&at| skeleton.joints[at]);
            let bind = binds
                .get(at)
                .copied()
                .filter(|bind| bind.matrix3.determinant().is_normal())
                .unwrap_or(DAffine3::IDENTITY);
            let rest = rests.get(at).copied().unwrap_or(parent.map_or(bind, |(_, inverse)| inverse * bind));
            let node = self.assembly.add_child(
                Some(parent.map_or(holder, |it| it.0)),
                path.rsplit('/').next().unwrap_or_default(),
                rest,
            )?;
            skeleton.joints.push((node, bind.inverse()));
            skeleton.places.insert(path, at);
        }
        let Some(animation) = inherited(prim, "skel:animationSource")? else { return Ok(skeleton) };
        let keys = [
            clock.keys(&animation, "translations")?,
            clock.keys(&animation, "rotations")?,
            clock.keys(&animation, "scales")?,
        ];
        let (start, times) = (placements(&keys, 0.0), resampled(keys.iter().flat_map(Keys::times).collect(), None));
        self.assembly.session.budget.spend(crate::Limit::DecodedBytes, 128 * (times.len() * start.len()) as u64)?;
        let poses: Vec<_> = times.into_iter().map(|time| (time, placements(&keys, time))).collect();
        for (at, path) in clock.words(&animation, "joints")?.iter().enumerate() {
            let Some((&joint, &start)) = skeleton.places.get(path).zip(start.get(at).filter(|it| it.is_finite()))
            else {
                continue;
            };
            let node = skeleton.joints[joint].0;
            self.assembly.scene.nodes[node].transform = Transform::Matrix(start);
            let poses: Vec<_> = poses.iter().filter_map(|(time, all)| Some((*time, *all.get(at)?))).collect();
            self.play(tracks::of_matrices(node, &poses, self.assembly.session)?);
        }
        Ok(skeleton)
    }

    /// `names` are the properties of `prim`.
    pub(super) fn deformers(
        &mut self,
        prim: &Prim,
        names: &[String],
        mesh: &PolygonMesh,
    ) -> Result<(Deformers, Deformation)> {
        let (mut deformers, mut deformation) = (Deformers::default(), Deformation::default());
        let has = |name: &str| names.iter().any(|own| own == name);
        let skeleton = if has("primvars:skel:jointIndices") || has("skel:blendShapes") {
            inherited(prim, "skel:skeleton")?
        } else {
            None
        };
        if let Some(skeleton) = skeleton.as_ref().filter(|_| has("primvars:skel:jointIndices")) {
            (deformers.weights, deformation.skin) = self.skin(prim, skeleton, mesh.positions.len())?.unzip();
        }
        match skeleton.filter(|_| has("skel:blendShapes")) {
            Some(skeleton) => self.blend_shapes(prim, &skeleton, &mut deformers.shapes, &mut deformation)?,
            None => self.moving_points(prim, mesh, &mut deformers.shapes, &mut deformation)?,
        }
        Ok((deformers, deformation))
    }

    pub(super) fn deform(
        &mut self,
        node: usize,
        mesh: usize,
        Deformation { skin, rest, keys }: Deformation,
    ) -> Result<()> {
        skin.map(|skin| self.assembly.add_skin(node, skin)).transpose()?;
        self.assembly.scene.meshes[mesh].weights =
            rest.iter().map(|&weight| Some(weight as f32).filter(|it| it.is_finite()).unwrap_or(0.0)).collect();
        self.play(tracks::track(node, NodePart::Weights, keys, self.assembly.session)?);
        Ok(())
    }

    fn skin(&mut self, prim: &Prim, skeleton: &Prim, positions: usize) -> Result<Option<(Weights, Skin)>> {
        let clock = self.clock;
        let indices = self.primvar(prim, "primvars:skel:jointIndices", |value| numbers(&value))?;
        let weights = clock.numbers(prim, "primvars:skel:jointWeights")?;
        let each = metadata(prim, "primvars:skel:jointIndices", "elementSize")?
            .iter()
            .flat_map(numbers)
            .next()
            .map_or(1, |size| size.max(1.0) as usize);
        let bind = matrices(&clock.numbers(prim, "primvars:skel:geomBindTransform")?)
            .next()
            .filter(DAffine3::is_finite)
            .unwrap_or(DAffine3::IDENTITY);
        let (own_order, Skeleton { holder: (holder, _), places, joints }) =
            (clock.words(prim, "skel:joints")?, &*self.skeleton(skeleton)?);
        let Some(indices) = indices.filter(|_| !joints.is_empty()) else { return Ok(None) };
        let joint_of = |index: f64| match own_order.is_empty() {
            true => Some(index as usize).filter(|&at| at < joints.len()),
            false => places.get(own_order.get(index as usize)?).copied(),
        };
        let (pairs, is_rigid) = (indices.values.iter().zip(&weights), indices.domain == Domain::Mesh);
        let entry =
            |position: usize, (&index, &weight): (&f64, &f64)| Some((position, joint_of(index)?, weight as f32));
        let weights = match is_rigid {
            true => Weights::new(
                positions,
                (0..positions).flat_map(|at| pairs.clone().take(each.min(16)).filter_map(move |it| entry(at, it))),
                joints.len(),
            ),
            false => {
                Weights::new(positions, pairs.enumerate().filter_map(|(at, it)| entry(at / each, it)), joints.len())
            }
        };
        let (joints, joint_from_mesh) =
            joints.iter().map(|&(node, inverse)| (node, inverse * bind)).chain([(*holder, bind)]).unzip();
        Ok(Some((weights, Skin { joints, joint_from_mesh })))
    }

    fn blend_shapes(
        &self,
        prim: &Prim,
        skeleton: &Prim,
        shapes: &mut Vec<Shape>,
        deformation: &mut Deformation,
    ) -> Result<()> {
        let (clock, animation) = (self.clock, inherited(skeleton, "skel:animationSource")?.unwrap_or(skeleton.clone()));
        let (played, keys) = (clock.words(&animation, "blendShapes")?, clock.keys(&animation, "blendShapeWeights")?);
        // For each blend shape, its place in the animation and the weights at which its targets are whole.
        let mut channels = Vec::new();
        for (name, target) in
            clock.words(prim, "skel:blendShapes")?.iter().zip(targets(prim, "skel:blendShapeTargets")?)
        {
            let (places, mut stops) = (clock.indices(&target, "pointIndices")?, Vec::new());
            let is_between = |name: &String| name.starts_with("inbetweens:") && !name.ends_with(":normalOffsets");
            for attribute in property_names(&target)?.into_iter().filter(is_between).chain(["offsets".to_owned()]) {
                let normals = if attribute == "offsets" {
                    "normalOffsets".to_owned()
                } else {
                    format!("{attribute}:normalOffsets")
                };
                let [offsets, normals] = [&attribute, &normals]
                    .map(|name| clock.get(&target, name).map(|it| it.map(arrays::<3>).unwrap_or_default()));
                let (offsets, normals) = (offsets?, normals?);
                let entry = |(at, offset): (usize, &[f32; 3])| {
                    (
                        places.get(at).copied().unwrap_or(at as u32),
                        [*offset, normals.get(at).copied().unwrap_or_default()],
                    )
                };
                shapes.push(Shape(offsets.iter().enumerate().map(entry).collect()));
                stops.push(metadata(&target, &attribute, "weight")?.iter().flat_map(numbers).next().unwrap_or(1.0));
            }
            channels.push((played.iter().position(|own| own == name), stops));
        }
        let weights_at = |time: f64| {
            let all = keys.at(time);
            channels
                .iter()
                .flat_map(|(place, stops)| in_between(stops, place.and_then(|at| all.get(at)).copied().unwrap_or(0.0)))
                .collect()
        };
        let step = channels.iter().any(|(_, stops)| stops.len() > 1).then_some(1.0 / 30.0);
        deformation.keys =
            resampled(keys.times().collect(), step).into_iter().map(|time| (time, weights_at(time))).collect();
        deformation.rest = weights_at(0.0);
        Ok(())
    }

    /// A morph target for each time sample of the points.
    fn moving_points(
        &self,
        prim: &Prim,
        mesh: &PolygonMesh,
        shapes: &mut Vec<Shape>,
        deformation: &mut Deformation,
    ) -> Result<()> {
        let samples: Vec<_> =
            self.clock.samples(prim, "points")?.into_iter().map(|(time, points)| (time, arrays::<3>(points))).collect();
        if samples.iter().any(|(_, points)| points.len() != mesh.positions.len()) {
            self.report(Code::BadAnimation, prim, "a shape whose points come and go is drawn as it is at the start");
            return Ok(());
        }
        self.assembly.session.budget.spend(
            crate::Limit::DecodedBytes,
            samples.len() as u64 * (40 * mesh.positions.len() + 12 * samples.len()) as u64,
        )?;
        for (at, (time, points)) in samples.iter().enumerate() {
            let offset =
                |(point, rest): (&[f32; 3], &[f32; 3])| [(Vec3::from(*point) - Vec3::from(*rest)).into(), [0.0; 3]];
            let moved = PolygonMesh {
                positions: points.clone(),
                corners: mesh.corners.clone(),
                face_sizes: mesh.face_sizes.clone(),
                ..PolygonMesh::default()
            };
            let mut offsets: Vec<[[f32; 3]; 2]> = points.iter().zip(&mesh.positions).map(offset).collect();
            if !matches!(mesh.normals, Normals::Flat) {
                offsets.iter_mut().zip(mesh.normal_offsets(&moved)).for_each(|(own, normal)| own[1] = normal);
            }
            shapes.push(Shape((0..).zip(offsets).collect()));
            deformation.keys.push((*time, (0..samples.len()).map(|own| f64::from(own == at)).collect()));
        }
        deformation.rest = vec![0.0; samples.len()];
        Ok(())
    }
}
