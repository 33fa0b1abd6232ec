//! Point instancers.

use glam::{DAffine3, DQuat, DVec3};
use lustra_scene::{Code, Instance, Transform};
use openusd::usd::Prim;

use super::values::{Keys, failed, targets};
use super::{Inherited, Reader};
use crate::Limit;
use crate::assembly::tracks::{self, resampled};
use crate::error::Result;
use crate::hierarchy::PLACEMENT_BYTES;

impl Reader<'_> {
    pub(super) fn add_instancer(&mut self, prim: &Prim, node: usize, inherited: &Inherited) -> Result<()> {
        let (clock, session) = (self.clock, self.assembly.session);
        let mut prototypes = Vec::new();
        for target in targets(prim, "prototypes")? {
            if prim.path().has_prefix(target.path()) {
                return Err(crate::LoadError::new(
                    Code::NodeCycle,
                    "the prims form a cycle: an instancer is part of its own prototype",
                ));
            }
            let is_there = target.is_valid().map_err(failed)?;
            prototypes
                .push(is_there.then(|| self.add_prim(&target, inherited)).transpose()?.flatten().map(|(node, _)| node));
        }
        let orientations = if clock.get(prim, "orientationsf")?.is_some() { "orientationsf" } else { "orientations" };
        let keys = [clock.keys(prim, "positions")?, clock.keys(prim, orientations)?, clock.keys(prim, "scales")?];
        let (ids, mut hidden) = (clock.numbers(prim, "ids")?, clock.numbers(prim, "invisibleIds")?);
        hidden.sort_by(f64::total_cmp);
        let (rest, mut shown) = (placements(&keys, 0.0), vec![Vec::new(); prototypes.len()]);
        for (at, prototype) in clock.indices(prim, "protoIndices")?.into_iter().enumerate().take(rest.len()) {
            let id = ids.get(at).copied().unwrap_or(at as f64);
            match shown.get_mut(prototype as usize).filter(|_| rest[at].as_affine3a().is_finite()) {
                Some(own) => own.extend(hidden.binary_search_by(|it| it.total_cmp(&id)).is_err().then_some(at)),
                None => self.report(
                    Code::BadValue,
                    prim,
                    "an instance has no prototype or no finite place, and is left out",
                ),
            }
        }
        let times = resampled(keys.iter().flat_map(Keys::times).collect(), None);
        session.budget.spend(Limit::DecodedBytes, 128 * (times.len() * rest.len()) as u64)?;
        let poses: Vec<_> = times.iter().map(|&time| (time, placements(&keys, time))).collect();
        if poses.iter().any(|(_, own)| own.len() != rest.len()) || !clock.samples(prim, "protoIndices")?.is_empty() {
            self.report(
                Code::BadAnimation,
                prim,
                "the instances that come, go or change their prototype are drawn as they are at the start",
            );
        }
        for (prototype, shown) in
            prototypes.into_iter().zip(shown).filter_map(|(prototype, shown)| Some((prototype?, shown)))
        {
            if poses.is_empty() {
                self.scatter(prototype, &shown.iter().map(|&at| rest[at]).collect::<Vec<_>>(), node)?;
            }
            for &at in shown.iter().filter(|_| !poses.is_empty()) {
                let own = self.assembly.add_child(Some(node), "", rest[at])?;
                self.assembly.attach(Some(own), prototype);
                let poses: Vec<_> = poses.iter().filter_map(|(time, all)| Some((*time, *all.get(at)?))).collect();
                self.play(tracks::of_matrices(own, &poses, session)?);
            }
        }
        Ok(())
    }

    /// Draws the meshes below `prototype` at each of `places` under `parent`, with one node for each mesh.
    fn scatter(&mut self, prototype: usize, places: &[DAffine3], parent: usize) -> Result<()> {
        let (session, mut drawn) = (self.assembly.session, Vec::new());
        self.assembly.walk(&[prototype], |node, matrix| {
            let once = [Instance::default()];
            let own = node.instances.as_deref().unwrap_or(&once);
            let count = (own.len() as u64).saturating_mul(node.mesh.map_or(0, |_| places.len() as u64));
            session.budget.spend(Limit::Instances, count.max(1))?;
            session.limits.check(Limit::PosedBytes, count.saturating_mul(PLACEMENT_BYTES))?;
            if let Some(mesh) = node.mesh {
                let at = |place: &DAffine3, inner: &Instance| Instance {
                    world_from_mesh: (*place * matrix).as_affine3a() * inner.world_from_mesh,
                    ..*inner
                };
                drawn.push((
                    node.name.clone(),
                    mesh,
                    places.iter().flat_map(|place| own.iter().map(|inner| at(place, inner))).collect(),
                ));
            }
            Ok(())
        })?;
        for (name, mesh, instances) in drawn {
            let own = self.assembly.add_node(&name, Transform::default())?;
            (self.assembly.scene.nodes[own].mesh, self.assembly.scene.nodes[own].instances) =
                (Some(mesh), Some(instances));
            self.assembly.attach(Some(parent), own);
        }
        Ok(())
    }
}

/// `keys` are the positions, the orientations and the scales.
pub(super) fn placements([positions, orientations, scales]: &[Keys; 3], seconds: f64) -> Vec<DAffine3> {
    let (positions, rotations, scales) =
        (positions.at(seconds), orientations.rotations_at(seconds), scales.at(seconds));
    let placement = |(at, position): (usize, &[f64])| {
        let scale = scales.get(3 * at..3 * at + 3).map_or(DVec3::ONE, DVec3::from_slice);
        DAffine3::from_scale_rotation_translation(
            scale,
            rotations.get(at).copied().unwrap_or(DQuat::IDENTITY),
            DVec3::from_slice(position),
        )
    };
    positions.chunks_exact(3).enumerate().map(placement).collect()
}
