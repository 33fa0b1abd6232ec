//! FBX takes, which ufbx bakes to straight lines between keys.

use lustra_scene::{Animation, Code, NodePart, Track};
use rustc_hash::FxHashMap;

use super::meshes::{channels, target_weights};
use super::{Reader, explain, memory_limit, quaternion, vector};
use crate::assembly::tracks::{at_time, resampled, track};
use crate::error::Result;
use crate::session::Place;
use crate::text::quoted;

const SAMPLE_SECONDS: f64 = 1.0 / 30.0;
/// The properties that ufbx has baked into a node's transform.
const TRANSFORMS: [&str; 4] = ["Lcl ", "Rotation", "Scaling", "P"];

impl Reader<'_> {
    pub(super) fn add_animations(&mut self) -> Result<()> {
        let (file, session) = (self.file, self.assembly.session);
        for stack in &file.anim_stacks {
            let limit = || memory_limit(file.metadata.result_memory_used, session);
            let options = ufbx::BakeOpts {
                trim_start_time: true,
                temp_allocator: limit(),
                result_allocator: limit(),
                ..Default::default()
            };
            let baked = ufbx::bake_anim(file, &stack.anim, options).map_err(|error| explain(&error, session))?;
            // The curves of a take may go on into the next one's time.
            let end = Some(baked.playback_duration).filter(|&end| end > 0.0).unwrap_or(f64::INFINITY);
            let mut tracks = Vec::new();
            for node in &baked.nodes {
                let index = node.typed_id as usize;
                for (part, keys) in
                    [(NodePart::Translation, &node.translation_keys), (NodePart::Scale, &node.scale_keys)]
                {
                    tracks.push(track(
                        index,
                        part,
                        until(end, keys.iter().map(|key| (key.time, vector(key.value).to_array()))),
                        session,
                    )?);
                }
                let rotations = node.rotation_keys.iter().map(|key| (key.time, quaternion(key.value).to_array()));
                tracks.push(track(index, NodePart::Rotation, until(end, rotations), session)?);
            }
            let mut weights = FxHashMap::default();
            for (id, property) in
                baked.elements.iter().flat_map(|it| it.props.iter().map(|property| (it.element_id, property)))
            {
                let (element, keys) = (
                    &file.elements[id as usize],
                    until(end, property.keys.iter().map(|key| (key.time, [key.value.x]))),
                );
                match (element.type_, &*property.name) {
                    (ufbx::ElementType::BlendChannel, "DeformPercent") if !keys.is_empty() => {
                        drop(weights.insert(id, keys))
                    }
                    _ if property.constant_value => {}
                    (ufbx::ElementType::Node, "Visibility") => {
                        tracks.push(track(element.typed_id as usize, NodePart::Visible, keys, session)?)
                    }
                    (ufbx::ElementType::Node, name) if TRANSFORMS.iter().any(|start| name.starts_with(start)) => {}
                    (_, name) => session.report(
                        Code::BadAnimation,
                        Place::Model,
                        format!("the animation of {} is not played", quoted(name)),
                    ),
                }
            }
            for &(node, mesh) in &self.morphed {
                tracks.push(self.weights_track(node, mesh, &weights)?);
            }
            self.assembly.scene.animations.push(Animation {
                name: stack.element.name.to_string(),
                tracks: tracks.into_iter().flatten().collect(),
            });
        }
        Ok(())
    }

    /// `percents` has the keys of each channel that moves.
    fn weights_track(
        &self,
        node: usize,
        mesh: &ufbx::Mesh,
        percents: &FxHashMap<u32, Vec<(f64, [f64; 1])>>,
    ) -> Result<Option<Track>> {
        let keys_of = |channel: &ufbx::BlendChannel| percents.get(&channel.element.element_id);
        let has_in_betweens = channels(mesh).any(|channel| channel.keyframes.len() > 1);
        let times = resampled(
            channels(mesh).filter_map(keys_of).flatten().map(|key| key.0).collect(),
            has_in_betweens.then_some(SAMPLE_SECONDS),
        );
        let weights_at = |time: f64| {
            let percent = |keys: &Vec<_>| at_time(keys, time, |&[a]: &[f64; 1], &[b], share| [a + (b - a) * share])[0];
            (
                time,
                target_weights(mesh, |channel| keys_of(channel).map_or(channel.weight, |keys| percent(keys) / 100.0)),
            )
        };
        track(node, NodePart::Weights, times.into_iter().map(weights_at), self.assembly.session)
    }
}

/// The keys up to the first that is at `end` or past it.
fn until<T>(end: f64, keys: impl Iterator<Item = (f64, T)>) -> Vec<(f64, T)> {
    let mut is_over = false;
    keys.take_while(|(time, _)| !std::mem::replace(&mut is_over, *time >= end)).collect()
}
