//! Parsers for the values of flags.

use std::str::FromStr;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use lustra::Named;

/// One of the names of `T`.
pub fn choice<T: Named + Send + Sync>() -> impl TypedValueParser<Value = T> {
    choice_but(&[])
}

pub fn choice_but<T: Named + Send + Sync>(left_out: &[T]) -> impl TypedValueParser<Value = T> + use<T> {
    let names = T::NAMES.iter().filter(|(_, value)| !left_out.contains(value)).map(|(name, _)| *name);
    PossibleValuesParser::new(names).try_map(|name| T::from_name(&name))
}

pub fn switch() -> impl TypedValueParser<Value = bool> {
    PossibleValuesParser::new(["on", "off"]).map(|word| word == "on")
}

/// `N` finite numbers with commas between them.
pub fn numbers<T: FromStr + Copy + Into<f64>, const N: usize>(text: &str) -> Result<[T; N], String> {
    let parsed: Option<Vec<T>> =
        text.split(',').map(|part| part.trim().parse().ok().filter(|&number: &T| number.into().is_finite())).collect();
    let expected = || {
        if N == 1 {
            "expected a finite number".to_owned()
        } else {
            format!("expected {N} finite numbers with commas between them")
        }
    };
    parsed.and_then(|numbers| numbers.try_into().ok()).ok_or_else(expected)
}

pub fn number(text: &str) -> Result<f32, String> {
    numbers(text).map(|[number]| number)
}

fn number_that(text: &str, holds: impl Fn(f32) -> bool, expected: &str) -> Result<f32, String> {
    number(text).and_then(|number| if holds(number) { Ok(number) } else { Err(format!("expected {expected}")) })
}

pub fn amount(text: &str) -> Result<f32, String> {
    number_that(text, |amount| amount >= 0.0, "0 or more")
}

pub fn share(text: &str) -> Result<f32, String> {
    number_that(text, |share| (0.0..=1.0).contains(&share), "a number from 0 to 1")
}

pub fn coordinate(text: &str) -> Result<f64, String> {
    numbers(text).map(|[number]| number)
}

pub fn positive(text: &str) -> Result<f32, String> {
    number_that(text, |number| number > 0.0, "a number above 0")
}

pub fn seconds(text: &str) -> Result<Duration, String> {
    number_that(text, |seconds| seconds > 0.0 && seconds <= 1e9, "seconds above 0").map(Duration::from_secs_f32)
}

pub fn frame_rate(text: &str) -> Result<f32, String> {
    number_that(text, |rate| (0.1..=1000.0).contains(&rate), "frames a second from 0.1 to 1000")
}

/// Which of how many parts.
pub fn shard(text: &str) -> Result<[usize; 2], String> {
    match text.split_once('/').map(|(part, parts)| [part, parts].map(|number| number.trim().parse())) {
        Some([Ok(part), Ok(parts)]) if part < parts => Ok([part, parts]),
        _ => Err("expected I/N, where I runs from 0 to N − 1".to_owned()),
    }
}

pub fn field_of_view(text: &str) -> Result<f32, String> {
    number_that(text, |degrees| degrees > 0.0 && degrees < 180.0, "degrees between 0 and 180")
}

pub fn stops(text: &str) -> Result<f32, String> {
    number_that(text, |stops| stops.abs() <= 64.0, "stops from -64 to 64")
}

pub fn direction(text: &str) -> Result<[f32; 3], String> {
    numbers(text).and_then(
        |direction| if direction == [0.0; 3] { Err("0,0,0 is no direction".to_owned()) } else { Ok(direction) },
    )
}

pub fn size(text: &str) -> Result<[u32; 2], String> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    match [width, height].map(|side| side.trim().parse::<u32>()) {
        [Ok(width @ 1..), Ok(height @ 1..)] => Ok([width, height]),
        _ => Err("expected pixels, such as 512 or 1920x1080".to_owned()),
    }
}

pub fn limit(text: &str) -> Result<(String, u64), String> {
    let (name, most) = text.split_once('=').ok_or("expected NAME=N")?;
    let most = most.trim().parse().map_err(|_| "expected NAME=N, with a whole number")?;
    lustra::Loader::new().limit(name, most).map(|_| (name.to_owned(), most)).map_err(|error| error.to_string())
}

pub fn code(text: &str) -> Result<&'static str, String> {
    let codes = lustra::Diagnostic::codes;
    codes()
        .find(|code| *code == text)
        .ok_or_else(|| format!("expected one of {}", codes().collect::<Vec<_>>().join(", ")))
}

pub fn point_size(text: &str) -> Result<f32, String> {
    let pixels = number(text)?;
    lustra::Settings::new().point_size(pixels).check().map(|()| pixels).map_err(|error| error.to_string())
}

pub fn scale(text: &str) -> Result<f64, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|scale| (1e-12..=1e12).contains(scale))
        .ok_or("expected a number from 1e-12 to 1e12".to_owned())
}

/// Four numbers, or the nine of the matrix.
pub fn intrinsics(text: &str) -> Result<lustra::Intrinsics, &'static str> {
    let lens = match (numbers::<f32, 4>(text), numbers::<f32, 9>(text)) {
        (Ok(lens), _) => lens,
        (_, Ok([fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0])) => [fx, fy, cx, cy],
        _ => [0.0; 4],
    };
    (lens[0].min(lens[1]) > 0.0)
        .then(|| lustra::Intrinsics::from_opencv(lens))
        .ok_or("expected FX,FY,CX,CY, with both focal lengths above 0")
}

/// The columns of a matrix that is given in rows.
pub fn extrinsics(text: &str) -> Result<[[f64; 4]; 4], &'static str> {
    let rows = numbers::<f64, 16>(text).or_else(|_| numbers(&format!("{text},0,0,0,1")));
    let rows = rows.map_err(|_| "expected 12 or 16 finite numbers with commas between them")?;
    Ok(std::array::from_fn(|column| std::array::from_fn(|row| rows[4 * row + column])))
}

/// The least and the greatest value, or one for both.
pub fn range(text: &str) -> Result<[f32; 2], &'static str> {
    numbers(text).or_else(|_| number(text).map(|only| [only; 2])).map_err(|_| "expected MIN,MAX or one number")
}
