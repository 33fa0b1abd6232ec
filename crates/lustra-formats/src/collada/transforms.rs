//! The stack of transforms on a COLLADA node, and the channels that animate them.

use glam::{DAffine3, DMat3, DMat4, DVec3};
use lustra_scene::Code;
use rustc_hash::FxHashMap;

use super::document::{Document, input};
use crate::assembly::tracks::{at_time, resampled};
use crate::error::Result;
use crate::text::quoted;
use crate::xml::{self, Element};

const SAMPLE_SECONDS: f64 = 1.0 / 30.0;

pub(super) fn matrix_of(rows: &[f64]) -> DAffine3 {
    if rows.len() < 16 { DAffine3::IDENTITY } else { DAffine3::from_mat4(DMat4::from_cols_slice(rows).transpose()) }
}

fn transform(kind: &str, numbers: &[f64]) -> DAffine3 {
    let vector = |at: usize| DVec3::from_slice(&numbers[at..]);
    match (kind, numbers.len()) {
        ("matrix", _) => matrix_of(numbers),
        ("translate", 3) => DAffine3::from_translation(vector(0)),
        ("scale", 3) => DAffine3::from_scale(vector(0)),
        ("rotate", 4) => DAffine3::from_axis_angle(vector(0).normalize_or(DVec3::Z), numbers[3].to_radians()),
        ("lookat", 9) => {
            let back = (vector(0) - vector(3)).normalize_or(DVec3::Z);
            let right = vector(6).cross(back).normalize_or(back.any_orthonormal_vector());
            DAffine3::from_cols(right, back.cross(right), back, vector(0))
        }
        // RenderMan's skew: the second axis is the direction of the shift, which turns the first by the angle.
        ("skew", 7) => {
            let (turned, along) = (vector(1).normalize_or_zero(), vector(4).normalize_or_zero());
            let across = turned.reject_from_normalized(along).normalize_or_zero();
            let angle = turned.dot(along).atan2(turned.dot(across));
            let shift = ((angle + numbers[0].to_radians()).tan() - angle.tan()) * along;
            DAffine3::from_mat3(
                DMat3::IDENTITY + DMat3::from_cols(shift * across.x, shift * across.y, shift * across.z),
            )
        }
        _ => DAffine3::IDENTITY,
    }
}

/// The keys of some of the numbers of one transform.
pub(super) struct Channel<'a> {
    sid: &'a str,
    /// The place of its first number among the transform's.
    first: usize,
    keys: Vec<(f64, Vec<f64>)>,
}

/// The channels of each node, by its id.
pub(super) fn channels<'a>(document: &Document<'a>) -> Result<FxHashMap<&'a str, Vec<Channel<'a>>>> {
    let mut by_node = FxHashMap::<_, Vec<_>>::default();
    for channel in
        document.root.all("library_animations").flat_map(Element::descendants).filter(|it| it.name == "channel")
    {
        let (target, sampler) = (channel.word("target"), document.follow("sampler", channel.word("source")));
        let (id, path) = target.split_once('/').unwrap_or((target, ""));
        let (sid, member) = path.split_at(path.find(['.', '(']).unwrap_or(path.len()));
        let is_transform = document
            .find("node", id)
            .is_some_and(|node| node.children.iter().any(|it| it.get("sid") == Some(sid) && it.name != "node"));
        if !is_transform || sampler.is_none() {
            document.warn(
                Code::BadAnimation,
                format!("the animation of {} is not played: only transforms move", quoted(target)),
            );
            continue;
        }
        let places: Vec<usize> =
            member.split(['(', ')']).filter_map(|word| word.parse().ok()).filter(|&at| at < 16).collect();
        let first = match (&places[..], member) {
            (&[column, row], _) => 4 * row + column,
            (&[at], _) => at,
            (_, member) => [".X", ".Y", ".Z", ".ANGLE"].iter().position(|name| *name == member).unwrap_or(0),
        };
        if document.names(input(sampler, "INTERPOLATION")).iter().any(|kind| *kind != "LINEAR") {
            document.warn(
                Code::Interpreted,
                "an animation goes from key to key in straight lines, not by its curves or steps",
            );
        }
        let (times, values) = (document.rows(input(sampler, "INPUT"))?, document.rows(input(sampler, "OUTPUT"))?);
        let mut keys: Vec<_> = times.iter().zip(values.iter()).map(|(time, value)| (time[0], value.to_vec())).collect();
        keys.retain(|(time, _)| time.is_finite());
        keys.sort_by(|a, b| a.0.total_cmp(&b.0));
        by_node.entry(id).or_default().extend((!keys.is_empty()).then_some(Channel { sid, first, keys }));
    }
    Ok(by_node)
}

/// The transform of `node` at rest, and at each time that its `channels` need.
pub(super) fn poses(node: &Element, channels: &[Channel]) -> (DAffine3, Vec<(f64, DAffine3)>) {
    let kinds = ["matrix", "translate", "scale", "rotate", "lookat", "skew"];
    let stack: Vec<_> = node
        .children
        .iter()
        .filter(|it| kinds.contains(&it.name.as_str()))
        .map(|it| (it, xml::numbers(&it.text)))
        .collect();
    let pose = |time: Option<f64>| {
        stack.iter().fold(DAffine3::IDENTITY, |above, (element, rest)| {
            let mut numbers = rest.clone();
            for (channel, time) in
                channels.iter().filter(|it| it.sid == element.word("sid")).filter_map(|it| Some((it, time?)))
            {
                let value = at_time(&channel.keys, time, |a, b, share| {
                    a.iter().zip(b).map(|(a, b)| a + (b - a) * share).collect()
                });
                numbers.iter_mut().skip(channel.first).zip(value).for_each(|(number, value)| *number = value);
            }
            above * transform(&element.name, &numbers)
        })
    };
    let turns =
        stack.iter().any(|(it, _)| it.name == "rotate" && channels.iter().any(|channel| channel.sid == it.word("sid")));
    let times =
        resampled(channels.iter().flat_map(|it| &it.keys).map(|key| key.0).collect(), turns.then_some(SAMPLE_SECONDS));
    (pose(None), times.into_iter().map(|time| (time, pose(Some(time)))).collect())
}
