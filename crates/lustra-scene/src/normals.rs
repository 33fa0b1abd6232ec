//! Normals for polygons that came without.

use glam::{DVec3, Vec3, Vec3A};
use rustc_hash::FxHashMap;

use crate::{Geometry, Split, Topology};

/// The cosine of 60°, less a little so that rounding does not crease some sides of a hexagonal prism.
const CREASE_COSINE: f32 = 0.4995;

/// Which neighbours a polygon shares its normals with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Smoothing {
    /// Those across an edge that bends by 60° or less, even where a seam repeats the positions.
    ByAngle,
    /// None.
    Flat,
    /// Those of the same group that use the same position index, at any angle.
    Group(u32),
}

/// A run of corners, which starts where the polygon before it ends.
#[derive(Clone, Copy, Debug)]
pub struct Polygon {
    /// One past its last corner.
    pub end: u32,
    /// Which neighbours it shares its normals with.
    pub smoothing: Smoothing,
}

/// The unit normal of a polygon, which may be concave or warped; zero if it has no area.
pub fn polygon_normal(mut points: impl Iterator<Item = [f32; 3]>) -> Vec3 {
    // In f64 the products neither overflow nor vanish, whatever the model's scale.
    let widen = |point: [f32; 3]| Vec3::from(point).as_dvec3();
    let first = points.next().map_or(DVec3::ZERO, widen);
    let spokes = points.map(|point| widen(point) - first);
    let (area, _) = spokes.fold((DVec3::ZERO, DVec3::ZERO), |(area, last), spoke| (area + last.cross(spoke), spoke));
    area.normalize_or_zero().as_vec3()
}

/// A copy with angle-weighted normals that are smooth across seams and keep creases above 60°. Points and
/// lines are returned as they are.
pub fn smooth_normals(geometry: &Geometry) -> Geometry {
    with_normals(geometry, Smoothing::ByAngle)
}

pub(crate) fn flat_normals(geometry: &Geometry) -> Geometry {
    with_normals(geometry, Smoothing::Flat)
}

fn with_normals(geometry: &Geometry, smoothing: Smoothing) -> Geometry {
    if geometry.topology != Topology::Triangles {
        return geometry.clone();
    }
    let polygons: Vec<_> = (1..=geometry.triangle_count() as u32).map(|n| Polygon { end: 3 * n, smoothing }).collect();
    let corners = &geometry.indices[..3 * polygons.len()];
    let normals = corner_normals(&geometry.positions, corners, &polygons);
    let split = Split::new(geometry.positions.len(), corners.iter().copied().zip(normals));
    Geometry { normals: split.values, tangents: Vec::new(), ..geometry.gathered(split.indices, &split.sources) }
}

/// A unit normal for each of `corners`, which index `positions`: the mean of the polygons that it is smooth
/// with, weighted by their angles there (Thürmer and Wüthrich 1998).
pub fn corner_normals(positions: &[[f32; 3]], corners: &[u32], polygons: &[Polygon]) -> Vec<[f32; 3]> {
    let span = |face: usize| face.checked_sub(1).map_or(0, |f| polygons[f].end as usize)..polygons[face].end as usize;
    let point = |corner: usize| positions[corners[corner] as usize];
    let face_normals: Vec<Vec3> = (0..polygons.len()).map(|face| polygon_normal(span(face).map(point))).collect();
    let mut normals = vec![[0.0; 3]; corners.len()];
    for (face, normal) in face_normals.iter().enumerate() {
        normals[span(face)].fill(if *normal == Vec3::ZERO { Vec3::Y } else { *normal }.into());
    }
    if polygons.iter().all(|polygon| polygon.smoothing == Smoothing::Flat) {
        return normals;
    }

    let by_angle = polygons.iter().any(|polygon| polygon.smoothing == Smoothing::ByAngle);
    let welded = if by_angle { weld(positions, corners) } else { (0..positions.len() as u32).collect() };
    let place = |corner: usize| welded[corners[corner] as usize];
    let smooth_corners = || {
        let faces = (0..polygons.len()).filter(|&face| polygons[face].smoothing != Smoothing::Flat);
        faces.flat_map(|face| span(face).map(move |corner| (corner, face)))
    };
    // A counting sort gathers the corners that meet at each place.
    let mut ends = vec![0u32; positions.len() + 1];
    smooth_corners().for_each(|(corner, _)| ends[place(corner) as usize + 1] += 1);
    (1..ends.len()).for_each(|at| ends[at] += ends[at - 1]);
    let mut meeting = vec![(0u32, 0u32); ends[positions.len()] as usize];
    for (corner, face) in smooth_corners() {
        let end = &mut ends[place(corner) as usize];
        meeting[*end as usize] = (corner as u32, face as u32);
        *end += 1;
    }

    let (mut fan, mut start) = (WedgeFan::default(), 0);
    for &end in &ends[..positions.len()] {
        fan.wedges.clear();
        for &(corner, face) in &meeting[start..end as usize] {
            let (corner, face) = (corner as usize, face as usize);
            let span = span(face);
            let before = if corner == span.start { span.end - 1 } else { corner - 1 };
            let after = if corner + 1 == span.end { span.start } else { corner + 1 };
            let [from, to] = [after, before].map(|end| (Vec3::from(point(end)) - Vec3::from(point(corner))).as_dvec3());
            // Signed about the face's normal, so that a reflex corner counts for more than a half turn.
            let turn = (from.cross(to).dot(face_normals[face].as_dvec3()).atan2(from.dot(to))) as f32;
            let is_sliver = span.len() == 3 && (place(before) == place(corner) || place(after) == place(corner));
            fan.wedges.push(Wedge {
                corner,
                position: corners[corner],
                smoothing: polygons[face].smoothing,
                neighbours: [place(before), place(after)],
                normal: if is_sliver { Vec3::ZERO } else { face_normals[face] },
                angle: if turn < -0.01 { turn + std::f32::consts::TAU } else { turn.abs() },
            });
        }
        fan.average(&mut normals);
        start = end as usize;
    }
    normals
}

/// For each position, the first that coincides with it to within a thousandth of a typical edge.
fn weld(positions: &[[f32; 3]], corners: &[u32]) -> Vec<u32> {
    let point = |corner: u32| Vec3::from(positions[corner as usize]).as_dvec3();
    let sampled = corners.chunks_exact(3).step_by(corners.len() / 3000 + 1);
    let mut edges: Vec<f64> = sampled.map(|three| point(three[0]).distance(point(three[1]))).collect();
    edges.retain(|edge| edge.is_normal());
    edges.sort_by(f64::total_cmp);
    let cells_per_unit = 1000.0 / edges.get(edges.len() / 4).copied().unwrap_or(1.0);
    let mut first = FxHashMap::with_capacity_and_hasher(positions.len(), Default::default());
    let cell = |index: u32| (point(index) * cells_per_unit).round().as_i64vec3().to_array();
    (0..positions.len() as u32).map(|index| *first.entry(cell(index)).or_insert(index)).collect()
}

/// One polygon's corner at a place where several meet.
struct Wedge {
    corner: usize,
    position: u32,
    smoothing: Smoothing,
    /// The places at the far ends of its two edges.
    neighbours: [u32; 2],
    normal: Vec3,
    angle: f32,
}

/// The wedges around one place, with scratch space that lasts from one place to the next.
#[derive(Default)]
struct WedgeFan {
    wedges: Vec<Wedge>,
    links: Vec<((Smoothing, u32), usize)>,
    leaders: Vec<usize>,
    sums: Vec<Vec3>,
}

impl WedgeFan {
    fn average(&mut self, normals: &mut [[f32; 3]]) {
        self.join(false);
        // Where every polygon is there in both windings, the two sides of one smoothing group cancel.
        let is_outvoted = |(index, wedge): (usize, &Wedge)| {
            wedge.normal != Vec3::ZERO && wedge.normal.dot(self.sums[leader(&mut self.leaders, index)]) < 1e-4
        };
        if self.wedges.iter().enumerate().any(is_outvoted) && self.has_two_sides() {
            self.join(true);
        }
        for (index, wedge) in self.wedges.iter().enumerate() {
            // Where the normals cancel, each polygon keeps its own.
            let sum = self.sums[leader(&mut self.leaders, index)];
            if sum.length_squared() > 1e-10 {
                normals[wedge.corner] = sum.normalize().into();
            }
        }
    }

    /// Whether some wedge lies on the back of another.
    fn has_two_sides(&self) -> bool {
        let mut outlines: Vec<[u32; 2]> = self.wedges.iter().map(|wedge| wedge.neighbours).collect();
        outlines.sort_unstable();
        outlines.iter().any(|&[before, after]| before != after && outlines.binary_search(&[after, before]).is_ok())
    }

    /// Sums the normals of the wedges that are smooth with one another. With `by_side`, those of a group must also
    /// meet at an edge, and on the same side of the surface.
    fn join(&mut self, by_side: bool) {
        // More polygons than this on one edge are not a surface; the bound keeps the pairing linear.
        const MAX_ON_EDGE: usize = 4;
        self.links.clear();
        for (index, wedge) in self.wedges.iter().enumerate().filter(|(_, wedge)| wedge.normal != Vec3::ZERO) {
            match wedge.smoothing {
                group @ Smoothing::Group(_) if !by_side => self.links.push(((group, wedge.position), index)),
                _ => self.links.extend(wedge.neighbours.map(|end| ((wedge.smoothing, end), index))),
            }
        }
        self.links.sort_unstable();
        self.leaders.clear();
        self.leaders.extend(0..self.wedges.len());
        for (at, &(key, a)) in self.links.iter().enumerate() {
            for &(_, b) in self.links[at + 1..].iter().take(MAX_ON_EDGE - 1).take_while(|link| link.0 == key) {
                let (first, second) = (&self.wedges[a], &self.wedges[b]);
                let cosine = first.normal.dot(second.normal);
                // Neighbours on one side run along their edge in opposite directions.
                let on_one_side = (first.neighbours[0] == key.1) != (second.neighbours[0] == key.1);
                let is_smooth = match key.0 {
                    Smoothing::ByAngle => on_one_side && cosine >= CREASE_COSINE,
                    _ => !by_side || (on_one_side && cosine > -0.999),
                };
                if is_smooth {
                    let (a, b) = (leader(&mut self.leaders, a), leader(&mut self.leaders, b));
                    self.leaders[a.max(b)] = a.min(b);
                }
            }
        }
        self.sums.clear();
        self.sums.resize(self.wedges.len(), Vec3::ZERO);
        for (index, wedge) in self.wedges.iter().enumerate() {
            self.sums[leader(&mut self.leaders, index)] += wedge.angle * wedge.normal;
        }
    }
}

/// The member that stands for the whole set of `member`, where each points towards its set's.
pub(crate) fn leader(leaders: &mut [usize], mut member: usize) -> usize {
    while leaders[member] != member {
        leaders[member] = leaders[leaders[member]];
        member = leaders[member];
    }
    member
}

/// A unit vector at right angles to the unit vector `n`: the tangent where no texture coordinates give one.
#[inline]
pub fn any_perpendicular(n: Vec3A) -> Vec3A {
    (if n.y.abs() > 0.999 { Vec3A::Z } else { Vec3A::Y }).cross(n).normalize()
}
