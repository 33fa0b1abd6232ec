//! A material's textures, filtered at eight points for the material model: the counterpart of `material`.

use std::ops::Range;

use lustra_material::model;
use lustra_material::wide::*;
use lustra_scene::{AlphaMode, Slot, SlotKind, Texture};

use super::points::Points;
use super::taps::{self, Sum, Tap};
use crate::material::{Prepared, SlotMap};

/// Reads one material, and keeps its buffers from one eight points to the next.
pub struct Reader<'a, S: Simd> {
    material: &'a Prepared<'a>,
    factors: Factors<S>,
    texels: Texels<S>,
    /// For each map that has a lookup of its own, its sum, and what the next pixel across and down add to its coordinates.
    lookups: Vec<(Sum<S>, [Vec2<S>; 2])>,
}

/// Where eight points read the textures of one material.
pub struct Footprints<S: Simd> {
    taps: Vec<Tap<S>>,
    /// For each set of maps, its taps, and what the next pixel across and down add to its coordinates.
    sets: Vec<(Range<usize>, [Vec2<S>; 2])>,
}

impl<S: Simd> Footprints<S> {
    pub fn new() -> Self {
        Self { taps: Vec::new(), sets: Vec::new() }
    }

    /// Finds them, and starts to fetch their texels.
    #[inline(always)]
    pub fn find(&mut self, Prepared { maps, sets, .. }: &Prepared, points: &Points<S>) {
        self.taps.clear();
        self.sets.clear();
        for set in sets {
            let (SlotMap { texture: Texture { uv_set, transform, .. }, filtered, .. }, simd) =
                (&maps[set[0]], points.simd);
            let ([at, across, down], x, y) =
                (points.uv(*uv_set), fill(simd, transform.x_axis), fill(simd, transform.y_axis));
            let (steps, first) = ([x * across.x + y * across.y, x * down.x + y * down.y], self.taps.len());
            let uv = x * at.x + y * at.y + fill(simd, transform.translation);
            let share = points.effort.texture_footprint;
            taps::find(simd, filtered.shape(), [uv, steps[0] * share, steps[1] * share], &mut self.taps);
            self.sets.push((first..self.taps.len(), steps));
            for &index in set {
                taps::prefetch(simd, &maps[index].filtered, &self.taps[first..]);
            }
        }
    }
}

impl<'a, S: Simd> Reader<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, material: &'a Prepared<'a>, factors: Factors<S>) -> Self {
        let zero = fill(simd, 0.0);
        let lookups =
            vec![(Sum { value: [zero; 4], gradient: [[zero; 4]; 2] }, [Vec2::splat(zero); 2]); material.maps.len()];
        Self { material, factors, texels: fill(simd, model::Texels::EMPTY), lookups }
    }

    /// The surface to shade. Whether a mask keeps it has been settled already.
    #[inline(always)]
    pub fn surface(&mut self, points: &Points<S>, footprints: &Footprints<S>) -> Surface<S> {
        let (simd, material) = (points.simd, self.material);
        within!(simd, self.look_up(simd, footprints));
        let (Self { factors, texels, lookups, .. }, at) =
            (&*self, &points.interaction(material.layers, material.stylized));
        let authored = authored_surface(simd, factors, texels, at, fill(simd, material.stylized));
        let (neighbours, is_blended) =
            (Neighbours { material, points, lookups, at }, material.material.alpha_mode == AlphaMode::Blend);
        layered_surface(simd, material.layers, factors, &neighbours, &authored, texels, at, fill(simd, is_blended))
    }

    #[inline(always)]
    fn look_up(&mut self, simd: S, footprints: &Footprints<S>) {
        let Prepared { maps, sets, .. } = self.material;
        for (set, (own, steps)) in sets.iter().zip(&footprints.sets) {
            for &index in set {
                let (map, taps) = (&maps[index], &footprints.taps[own.clone()]);
                self.lookups[index] = (taps::sum(simd, &map.filtered, taps, map.channels, map.is_normal), *steps);
            }
        }
        for map in maps {
            self.texels.set(simd, map.slot, value(map, vector(self.lookups[map.source].0.value)));
        }
    }
}

/// From 0 to 1.
#[inline(always)]
fn vector<S: Simd>([red, green, blue, alpha]: [F32<S>; 4]) -> Vec4<S> {
    Vec4::new(red, green, blue, alpha) * (1.0 / 255.0)
}

#[inline(always)]
fn value<S: Simd>(map: &SlotMap, texel: Vec4<S>) -> Vec4<S> {
    let (simd, &Texture { gain, bias, is_exponent, .. }) = (texel.x.token(), map.texture);
    let (is_plain, gain, bias) = ((gain, bias) == (1.0, 0.0), fill(simd, gain), fill(simd, bias));
    match map.channel {
        Some(channel) => {
            Vec4::splat(scalar_texel(simd, texel, gain, bias, fill(simd, channel), fill(simd, is_exponent)))
        }
        None if is_plain => texel,
        None if map.slot.info().kind == SlotKind::Vector => vector_texel(simd, texel, gain, bias).extend(texel.w),
        None => color_texel(simd, texel, gain, bias),
    }
}

/// How normals change from one pixel to the next.
struct Neighbours<'a, S: Simd> {
    material: &'a Prepared<'a>,
    points: &'a Points<'a, S>,
    lookups: &'a [(Sum<S>, [Vec2<S>; 2])],
    at: &'a Interaction<S>,
}

impl<S: Simd> Derivatives<S> for Neighbours<'_, S> {
    #[inline(always)]
    fn widened_roughness(&self, simd: S, roughness: F32<S>, normal: Vec3<S>, slot: U32<S>, scale: F32<S>) -> F32<S> {
        let Self { material, points, lookups, at } = *self;
        if !points.are_on_triangles() || material.stylized || roughness.simd_ge(1.0).all_true() {
            return roughness;
        }
        within!(simd, {
            let mut beside = [points.normals[1], points.normals[2]];
            if let Some(map) =
                material.map(Slot::ALL[slot[0] as usize]).filter(|_| !points.geometry.tangents.is_empty())
            {
                let (Sum { value: here, gradient }, steps) = &lookups[map.source];
                for axis in 0..2 {
                    let texel =
                        vector(*here) + vector(gradient[0]) * steps[axis].x + vector(gradient[1]) * steps[axis].y;
                    let basis = Mat3 { z_axis: beside[axis], ..at.basis };
                    beside[axis] = mapped_normal(simd, value(map, texel).truncate(), scale, basis);
                }
            }
            filtered_roughness(
                simd,
                roughness,
                beside[0] - normal,
                beside[1] - normal,
                fill(simd, points.effort.highlight_widening),
            )
        })
    }
}
