//! Morphing and skinning.

use glam::{Affine3A, Mat3A, Vec3, Vec3A};

use crate::{Geometry, Influences, MorphTarget, Topology};

/// One pose of one primitive.
pub(crate) struct Deformation<'a> {
    pub targets: &'a [MorphTarget],
    pub weights: &'a [f32],
    pub influences: &'a [Influences],
    /// Where each joint takes the mesh; empty without a skin.
    pub joints: &'a [Affine3A],
}

impl Deformation<'_> {
    fn active_targets(&self) -> impl Iterator<Item = (&MorphTarget, f32)> {
        self.targets.iter().zip(self.weights.iter().copied()).filter(|(_, weight)| *weight != 0.0)
    }

    pub fn is_rest(&self) -> bool {
        self.joints.is_empty() && self.active_targets().next().is_none()
    }

    /// `sources` gives, for each vertex of `rest`, the one that the targets and influences know it by.
    pub fn apply(&self, rest: &Geometry, sources: Option<&[u32]>) -> Geometry {
        let source = |vertex: usize| sources.map_or(vertex, |sources| sources[vertex] as usize);
        let mut posed = rest.clone();
        for (target, weight) in self.active_targets() {
            add(&mut posed.positions, &target.positions, weight, source);
            add(&mut posed.normals, &target.normals, weight, source);
            add(&mut posed.tangents, &target.tangents, weight, source);
            add(&mut posed.colors, &target.colors, weight, source);
            for (uvs, offsets) in posed.uvs.iter_mut().zip(&target.uvs) {
                add(uvs, offsets, weight, source);
            }
        }
        if !self.joints.is_empty() {
            self.skin(&mut posed, source);
        }
        restore_invariants(&mut posed, rest);
        // glTF 2.0, section 3.7.2.2, has colours clamped once all targets are applied.
        if self.active_targets().any(|(target, _)| !target.colors.is_empty()) {
            posed.colors.as_flattened_mut().iter_mut().for_each(|number| *number = number.clamp(0.0, 1.0));
        }
        posed
    }

    fn skin(&self, posed: &mut Geometry, source: impl Fn(usize) -> usize) {
        let mut mirrored = 0;
        for vertex in 0..posed.positions.len() {
            let transform = self.blend(source(vertex));
            posed.positions[vertex] = transform.transform_point3(posed.positions[vertex].into()).into();
            let Mat3A { x_axis: x, y_axis: y, z_axis: z } = transform.matrix3;
            let sign = transform.matrix3.determinant().signum();
            mirrored += usize::from(sign < 0.0);
            if let Some(normal) = posed.normals.get_mut(vertex) {
                // Cofactors are the inverse transpose up to scale, and exist for a flattened joint too.
                let cofactors = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y));
                *normal = (sign * (cofactors * Vec3A::from(*normal))).into();
            }
            if let Some(tangent) = posed.tangents.get_mut(vertex) {
                *tangent = transform.transform_vector3(Vec3::from_slice(tangent)).extend(sign * tangent[3]).into();
            }
        }
        // A mirrored skeleton turns the mesh inside out, and no instance transform is left to say so.
        if posed.topology == Topology::Triangles && 2 * mirrored > posed.positions.len() {
            posed.indices.chunks_exact_mut(3).for_each(|triangle| triangle.swap(1, 2));
        }
    }

    fn blend(&self, vertex: usize) -> Affine3A {
        let (mut sum, mut total) = (Affine3A::ZERO, 0.0);
        for set in self.influences {
            let (Some(joints), Some(weights)) = (set.joints.get(vertex), set.weights.get(vertex)) else { continue };
            for (&joint, &weight) in joints.iter().zip(weights) {
                if let Some(transform) = self.joints.get(usize::from(joint)).filter(|_| weight > 0.0) {
                    sum.matrix3 += transform.matrix3 * weight;
                    sum.translation += transform.translation * weight;
                    total += weight;
                }
            }
        }
        // An unweighted vertex follows the first joint rather than collapsing onto the origin.
        if total > 0.0 {
            Affine3A { matrix3: sum.matrix3 * total.recip(), translation: sum.translation / total }
        } else {
            self.joints[0]
        }
    }
}

fn add<const N: usize, const M: usize>(
    values: &mut [[f32; N]],
    offsets: &[[f32; M]],
    weight: f32,
    source: impl Fn(usize) -> usize,
) {
    if offsets.is_empty() {
        return;
    }
    for (vertex, value) in values.iter_mut().enumerate() {
        for (number, offset) in value.iter_mut().zip(offsets.get(source(vertex)).into_iter().flatten()) {
            *number += weight * offset;
        }
    }
}

/// Brings directions back to unit length, and whatever overflowed back to its value at rest.
fn restore_invariants(posed: &mut Geometry, rest: &Geometry) {
    fn keep_finite<const N: usize>(posed: &mut [[f32; N]], rest: &[[f32; N]]) {
        for (number, rest) in posed.as_flattened_mut().iter_mut().zip(rest.as_flattened()) {
            if !number.is_finite() {
                *number = *rest;
            }
        }
    }
    keep_finite(&mut posed.positions, &rest.positions);
    keep_finite(&mut posed.colors, &rest.colors);
    posed.uvs.iter_mut().zip(&rest.uvs).for_each(|(posed, rest)| keep_finite(posed, rest));
    for (normal, rest) in posed.normals.iter_mut().zip(&rest.normals) {
        *normal = Vec3::from(*normal).try_normalize().map_or(*rest, Into::into);
    }
    for (tangent, rest) in posed.tangents.iter_mut().zip(&rest.tangents) {
        let sign = 1f32.copysign(tangent[3]);
        *tangent = Vec3::from_slice(tangent).try_normalize().map_or(*rest, |unit| unit.extend(sign).into());
    }
}
