//! Reading prims and their values, whatever precision they were written in.

use glam::{DAffine3, DMat4};
use openusd::sdf::{self, Value};
use openusd::usd::{Prim, TimeCode};

use super::layers::plain_words;
use crate::error::{LoadError, Result, malformed};

pub(super) fn failed(error: impl std::fmt::Display) -> LoadError {
    malformed(format!("the USD data is damaged: {}", plain_words(error)))
}

/// Those that are defined, active and no classes.
pub(super) fn children(prim: &Prim) -> Result<Vec<Prim>> {
    let mut shown = Vec::new();
    for child in prim.children().map_err(failed)? {
        if child.specifier().map_err(failed)? == Some(sdf::Specifier::Def) && child.is_active().map_err(failed)? {
            shown.push(child);
        }
    }
    Ok(shown)
}

pub(super) fn type_of(prim: &Prim) -> Result<String> {
    Ok(prim.type_name().map_err(failed)?.map(|name| name.to_string()).unwrap_or_default())
}

pub(super) fn name_of(prim: &Prim) -> &str {
    prim.path().name().unwrap_or_default()
}

pub(super) fn property_names(prim: &Prim) -> Result<Vec<String>> {
    Ok(prim.property_names().map_err(failed)?.iter().map(ToString::to_string).collect())
}

pub(super) fn targets(prim: &Prim, relationship: &str) -> Result<Vec<Prim>> {
    let paths = prim.relationship(relationship).targets().map_err(failed)?;
    Ok(paths.into_iter().map(|path| prim.stage().prim(path.prim_path())).collect())
}

pub(super) fn metadata(prim: &Prim, attribute: &str, key: &str) -> Result<Option<Value>> {
    prim.attribute(attribute).get_metadata(key).map_err(failed)
}

/// The stage's clock.
#[derive(Clone, Copy)]
pub(super) struct Clock {
    pub start: f64,
    pub codes_per_second: f64,
}

impl Clock {
    pub fn seconds(self, code: f64) -> f64 {
        (code - self.start) / self.codes_per_second
    }

    /// The value at the start.
    pub fn get(self, prim: &Prim, attribute: &str) -> Result<Option<Value>> {
        let value = prim.attribute(attribute).get_at::<Value>(TimeCode::new(self.start)).map_err(failed)?;
        Ok(value.filter(|value| !matches!(value, Value::None | Value::ValueBlock)))
    }

    pub fn numbers(self, prim: &Prim, attribute: &str) -> Result<Vec<f64>> {
        Ok(self.get(prim, attribute)?.as_ref().map(numbers).unwrap_or_default())
    }

    pub fn number(self, prim: &Prim, attribute: &str, default: f64) -> Result<f64> {
        Ok(self.numbers(prim, attribute)?.first().copied().unwrap_or(default))
    }

    pub fn indices(self, prim: &Prim, attribute: &str) -> Result<Vec<u32>> {
        Ok(match self.get(prim, attribute)? {
            Some(Value::IntVec(indices)) => bytemuck::cast_vec(indices),
            other => other.iter().flat_map(numbers).map(|index| index as i64 as u32).collect(),
        })
    }

    /// A token or a string; empty if there is none.
    pub fn word(self, prim: &Prim, attribute: &str) -> Result<String> {
        Ok(self.words(prim, attribute)?.into_iter().next().unwrap_or_default())
    }

    pub fn words(self, prim: &Prim, attribute: &str) -> Result<Vec<String>> {
        Ok(self.get(prim, attribute)?.as_ref().map(words).unwrap_or_default())
    }

    /// The time samples, at their seconds; none unless there are several.
    pub fn samples(self, prim: &Prim, attribute: &str) -> Result<Vec<(f64, Value)>> {
        let attribute = prim.attribute(attribute);
        let times =
            Some(attribute.time_sample_times().map_err(failed)?).filter(|times| times.len() > 1).unwrap_or_default();
        let stored = if times.is_empty() { None } else { attribute.time_samples().map_err(failed)? };
        // Those of value clips come only one at a time.
        let clipped = |&time: &f64| {
            Ok((time, attribute.get_at::<Value>(TimeCode::new(time)).map_err(failed)?.unwrap_or(Value::None)))
        };
        let samples = stored
            .filter(|stored| stored.len() == times.len())
            .map_or_else(|| times.iter().map(clipped).collect::<Result<_>>(), Ok)?;
        let mut samples: Vec<_> = samples
            .into_iter()
            .map(|(time, value)| (self.seconds(time), value))
            .filter(|(time, _)| time.is_finite())
            .collect();
        samples.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(samples)
    }

    /// The numbers of each time sample, or of the one value.
    pub fn keys(self, prim: &Prim, attribute: &str) -> Result<Keys> {
        let samples = self.samples(prim, attribute)?;
        Ok(Keys(if samples.is_empty() {
            vec![(0.0, self.numbers(prim, attribute)?)]
        } else {
            samples.iter().map(|(time, it)| (*time, numbers(it))).collect()
        }))
    }
}

/// At least one.
pub(super) struct Keys(Vec<(f64, Vec<f64>)>);

impl Keys {
    /// None if it does not move.
    pub fn times(&self) -> impl Iterator<Item = f64> {
        self.0.iter().map(|key| key.0).filter(|_| self.0.len() > 1)
    }

    pub fn at(&self, time: f64) -> Vec<f64> {
        self.mixed(time, |a, b, share| a.iter().zip(b).map(|(a, b)| a + (b - a) * share).collect())
    }

    /// The same for quaternions.
    pub fn rotations_at(&self, time: f64) -> Vec<glam::DQuat> {
        let rotations = |numbers: &[f64]| {
            numbers
                .chunks_exact(4)
                .map(|it| lustra_scene::unit_rotation(&[it[1], it[2], it[3], it[0]]))
                .collect::<Vec<_>>()
        };
        rotations(&self.mixed(time, |a, b, share| {
            rotations(a)
                .into_iter()
                .zip(rotations(b))
                .map(|(a, b)| a.slerp(b, share))
                .flat_map(|it| [it.w, it.x, it.y, it.z])
                .collect()
        }))
    }

    /// Arrays of different lengths are held.
    fn mixed(&self, time: f64, mix: impl FnOnce(&[f64], &[f64], f64) -> Vec<f64>) -> Vec<f64> {
        crate::assembly::tracks::at_time(
            &self.0,
            time,
            |a, b, share| if a.len() == b.len() { mix(a, b, share) } else { a.clone() },
        )
    }
}

pub(super) fn words(value: &Value) -> Vec<String> {
    match value {
        Value::Token(token) => vec![token.to_string()],
        Value::String(text) => vec![text.clone()],
        Value::AssetPath(asset) => vec![asset.evaluated_path().unwrap_or(asset.as_str()).to_owned()],
        Value::TokenVec(tokens) => tokens.iter().map(ToString::to_string).collect(),
        Value::StringVec(texts) => texts.clone(),
        _ => Vec::new(),
    }
}

/// All the numbers in `value`. A quaternion has its real part first, and a matrix is a list of columns.
pub(super) fn numbers(value: &Value) -> Vec<f64> {
    macro_rules! widened {
        ($($type:ty: $($one:ident $many:ident),+;)+) => {
            match value {
                $($(Value::$one(one) => bytemuck::cast_slice::<_, $type>(std::slice::from_ref(one)).iter().map(|&it| it.into()).collect(),
                Value::$many(many) => bytemuck::cast_slice::<_, $type>(many).iter().map(|&it| it.into()).collect(),)+)+
                Value::Bool(is) => vec![f64::from(*is)],
                Value::Int64Vec(many) => many.iter().map(|&it| it as f64).collect(),
                _ => Vec::new(),
            }
        };
    }
    widened! {
        half::f16: Half HalfVec, Vec2h Vec2hVec, Vec3h Vec3hVec, Vec4h Vec4hVec, Quath QuathVec;
        f32: Float FloatVec, Vec2f Vec2fVec, Vec3f Vec3fVec, Vec4f Vec4fVec, Quatf QuatfVec;
        f64: Double DoubleVec, Vec2d Vec2dVec, Vec3d Vec3dVec, Vec4d Vec4dVec, Quatd QuatdVec, Matrix4d Matrix4dVec;
        i32: Int IntVec;
        u32: Uint UintVec;
    }
}

/// The numbers in `value`, `N` at a time.
pub(super) fn arrays<const N: usize>(value: Value) -> Vec<[f32; N]>
where
    [f32; N]: bytemuck::Pod,
{
    match value {
        Value::Vec2fVec(values) if N == 2 => bytemuck::cast_vec(values),
        Value::Vec3fVec(values) if N == 3 => bytemuck::cast_vec(values),
        other => numbers(&other).as_chunks::<N>().0.iter().map(|array| array.map(|number| number as f32)).collect(),
    }
}

pub(super) fn matrices(numbers: &[f64]) -> impl Iterator<Item = DAffine3> {
    numbers.chunks_exact(16).map(|columns| DAffine3::from_mat4(DMat4::from_cols_slice(columns)))
}
