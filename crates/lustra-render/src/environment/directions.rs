//! A few directional lights that stand for an environment when it casts shadows.

use glam::Vec3;

use super::tree::PatchNode;

/// The weight of a black patch against one of mean brightness. Dark directions need shadows too: they are all
/// that a surface turned from the light sees, and mirrors show them.
const DARK_WEIGHT: f32 = 0.25;
const RELAXATIONS: usize = 3;

/// One patch of the environment as a directional light.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Direction {
    /// The unit direction towards it, in the environment's frame.
    pub toward: Vec3,
    /// Its radiance times its solid angle.
    pub flux: Vec3,
    /// Its solid angle.
    pub area: f32,
    /// How far its light lies from `toward`, as a root mean square in radians.
    pub spread: f32,
}

#[derive(Clone, Copy)]
struct WeightedPatch {
    node: PatchNode,
    weight: f32,
}

struct PatchCluster {
    points: Vec<WeightedPatch>,
    centre: Vec3,
    /// The weighted variance along each axis.
    scatter: Vec3,
}

impl PatchCluster {
    fn new(points: Vec<WeightedPatch>) -> Self {
        let total: f32 = points.iter().map(|point| point.weight).sum();
        let centre = points.iter().map(|point| point.node.toward * point.weight).sum::<Vec3>() / total;
        let scatter = points.iter().map(|point| (point.node.toward - centre).map(|d| d * d) * point.weight).sum();
        Self { points, centre, scatter }
    }

    /// Its shadow falls as its light does, whatever weight the dark patches had in forming it.
    fn direction(&self) -> Direction {
        let by_light = |point: &WeightedPatch| WeightedPatch {
            weight: point.weight - 0.99 * DARK_WEIGHT * point.node.area,
            ..*point
        };
        let lit = Self::new(self.points.iter().map(by_light).collect());
        Direction {
            toward: lit.centre.normalize_or(Vec3::Y),
            flux: self.points.iter().map(|point| point.node.flux).sum(),
            area: self.points.iter().map(|point| point.node.area).sum(),
            spread: (lit.scatter.element_sum() / lit.points.iter().map(|point| point.weight).sum::<f32>()).sqrt(),
        }
    }
}

/// Weighted k-means, started by always halving the cluster with the most variance. A small sun has none, so it
/// takes one direction however bright it is.
pub fn cluster(patches: &[PatchNode], count: usize) -> Vec<Direction> {
    let sum = |field: fn(&PatchNode) -> f32| patches.iter().map(field).sum::<f32>();
    let mean = (sum(|node| node.flux.element_sum()) / sum(|node| node.area)).max(f32::MIN_POSITIVE);
    let points = patches
        .iter()
        .map(|&node| WeightedPatch { node, weight: node.flux.element_sum() / mean + DARK_WEIGHT * node.area });
    let mut clusters = vec![PatchCluster::new(points.collect())];
    while clusters.len() < count {
        clusters.sort_by(|a, b| a.scatter.element_sum().total_cmp(&b.scatter.element_sum()));
        let Some(widest) = clusters.pop_if(|widest| widest.points.len() > 1) else { break };
        let axis = widest.scatter.max_position();
        let (low, high): (Vec<_>, Vec<_>) =
            widest.points.iter().partition(|point| point.node.toward[axis] < widest.centre[axis]);
        if low.is_empty() || high.is_empty() {
            clusters.push(widest);
            break;
        }
        clusters.extend([low, high].map(PatchCluster::new));
    }
    for _ in 0..RELAXATIONS {
        clusters = relaxed(&clusters);
    }
    clusters.iter().map(PatchCluster::direction).collect()
}

/// One step of Lloyd's algorithm.
fn relaxed(clusters: &[PatchCluster]) -> Vec<PatchCluster> {
    let mut groups = vec![Vec::new(); clusters.len()];
    for own in clusters {
        // A point can only leave for a centre that is within twice the cluster's radius of its own.
        let radius2 = own.points.iter().map(|point| own.centre.distance_squared(point.node.toward)).fold(0.0, f32::max);
        let centres = clusters.iter().map(|cluster| cluster.centre).enumerate();
        let rivals: Vec<_> =
            centres.filter(|(_, centre)| centre.distance_squared(own.centre) <= 4.01 * radius2).collect();
        for point in &own.points {
            let distances = rivals.iter().map(|(index, centre)| (*index, centre.distance_squared(point.node.toward)));
            let nearest = distances.fold((0, f32::MAX), |best, next| if next.1 < best.1 { next } else { best });
            groups[nearest.0].push(*point);
        }
    }
    groups.into_iter().filter(|group| !group.is_empty()).map(PatchCluster::new).collect()
}
