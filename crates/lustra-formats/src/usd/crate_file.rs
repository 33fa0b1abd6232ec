//! Checks on a binary layer. openusd allocates whatever a count in the file says, and follows its offsets to any
//! depth, so each is first held against the file's size. The layout is that of OpenUSD's `crateFile.cpp`, from 0.4.0.

use std::io::Cursor;

use lustra_scene::Code;
use openusd::usdc::CrateFile;

use crate::error::{LoadError, Result, contained, malformed, truncated};
use crate::{Limit, Limits};

/// LZ4 packs at most 255 to 1, and before that a run of equal steps takes two bits a number.
const MOST_PER_BYTE: u64 = 1024;
const MAX_DEPTH: u32 = 32;

const IS_ARRAY: u64 = 1 << 63;
const IS_INLINED: u64 = 1 << 62;
const IS_COMPRESSED: u64 = 1 << 61;

struct Checker<'a> {
    file: &'a [u8],
    at: usize,
    minor_version: u8,
    /// Values may share their parts, so a small file can describe very many.
    steps_left: u64,
    limits: &'a Limits,
}

/// The tokens of a layer that passes the checks, among which are the paths of its assets.
pub(crate) fn tokens_of(file: &[u8], limits: &Limits) -> Result<Vec<String>> {
    let minor_version = *file.get(9).ok_or_else(|| truncated("within its header"))?;
    if file[8] != 0 || !(4..=12).contains(&minor_version) {
        return Err(LoadError::new(
            Code::UnsupportedVersion,
            format!("binary USD {}.{minor_version} is not read; 0.4 to 0.12 are", file[8]),
        ));
    }
    let mut checker = Checker { file, at: 16, minor_version, steps_left: 64 * file.len() as u64 + 4096, limits };
    checker.sections()?;
    let opened = contained(Code::Malformed, || {
        CrateFile::open(Cursor::new(file)).map_err(|error| malformed(format!("the USD data is damaged: {error:#}")))
    })?;
    opened.fields.iter().try_for_each(|field| checker.value(field.value_rep.0, 0))?;
    Ok(opened.tokens)
}

fn damaged() -> LoadError {
    malformed("the USD data is damaged or truncated: it counts more than it holds")
}

impl Checker<'_> {
    fn bytes(&mut self, count: u64) -> Result<&[u8]> {
        let bytes =
            self.file.get(self.at..).and_then(|rest| rest.get(..usize::try_from(count).ok()?)).ok_or_else(damaged)?;
        self.at += bytes.len();
        Ok(bytes)
    }

    fn number(&mut self, bytes: u64) -> Result<u64> {
        Ok(self.bytes(bytes)?.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    fn go(&mut self, place: u64) {
        self.at = usize::try_from(place).unwrap_or(usize::MAX);
    }

    /// Passes a count, and as many items of `size` bytes.
    fn list(&mut self, size: u64) -> Result<u64> {
        let count = self.number(8)?;
        self.bytes(count.saturating_mul(size)).map(|_| count)
    }

    /// Passes a compressed block that is to hold `count` numbers.
    fn compressed(&mut self, count: u64) -> Result<()> {
        let size = self.list(1)?;
        if count > MOST_PER_BYTE * size { Err(damaged()) } else { self.limits.check(Limit::DecodedBytes, 16 * count) }
    }

    fn sections(&mut self) -> Result<()> {
        let table = self.number(8)?;
        if table.saturating_add(8) > self.file.len() as u64 {
            return Err(truncated("before its table of contents"));
        }
        self.go(table);
        let count = self.list(32)?.min(64);
        for index in 0..count {
            self.go(table + 8 + 32 * index);
            let name = self.bytes(16)?.split(|&byte| byte == 0).next().unwrap_or_default().to_vec();
            let start = self.number(8)?;
            self.go(start);
            let (counts, blocks) = match &name[..] {
                b"STRINGS" => (self.list(4).map(|_| 0)?, 0),
                b"TOKENS" => (2, 1),
                b"FIELDS" => (1, 2),
                b"FIELDSETS" => (1, 1),
                b"PATHS" => (2, 3),
                b"SPECS" => (1, 3),
                _ => (0, 0),
            };
            let most = (0..counts).try_fold(0, |most, _| self.number(8).map(|count| count.max(most)))?;
            (0..blocks).try_for_each(|_| self.compressed(most))?;
        }
        Ok(())
    }

    /// Follows an offset that counts from its own place.
    fn jump(&mut self) -> Result<()> {
        let (from, offset) = (self.at as u64, self.number(8)?);
        self.go(from.wrapping_add(offset));
        Ok(())
    }

    /// Checks the value whose representation comes next.
    fn next_value(&mut self, depth: u32) -> Result<()> {
        let (representation, after) = (self.number(8)?, self.at);
        self.value(representation, depth + 1).map(|()| self.at = after)
    }

    fn dictionary(&mut self, depth: u32) -> Result<()> {
        (0..self.number(8)?)
            .try_for_each(|_| self.number(4).and_then(|_| self.jump()).and_then(|()| self.next_value(depth)))
    }

    fn value(&mut self, representation: u64, depth: u32) -> Result<()> {
        self.steps_left = self.steps_left.checked_sub(1).filter(|_| depth < MAX_DEPTH).ok_or_else(damaged)?;
        let (kind, place) = ((representation >> 48) as u8, representation & ((1 << 48) - 1));
        let is_array = representation & IS_ARRAY != 0;
        if representation & IS_INLINED != 0 && !is_array && !matches!(kind, 32..=41 | 45..=50 | 54 | 55 | 58) {
            return Ok(());
        }
        self.go(place);
        // The numbers are those of `crateDataTypes.h`.
        match kind {
            10 | 12 | 57 if is_array && place == 0 => Ok(()),
            10 | 12 | 57 if is_array => self.list(4).map(drop),
            1..=30 | 48 | 56 if is_array || kind == 48 => {
                if place == 0 {
                    Ok(())
                } else {
                    self.array(kind, representation & IS_COMPRESSED != 0)
                }
            }
            31 => self.dictionary(depth),
            32..=39 | 54 | 55 => {
                (0..(self.number(1)? & 0x7E).count_ones()).try_for_each(|_| self.list_items(kind, depth))
            }
            40 | 41 | 50 => self.list(4).map(drop),
            45 | 58 => self.list(8).map(drop),
            49 => self.list(16).map(drop),
            46 => {
                self.jump().and_then(|()| self.next_value(depth)).and_then(|()| self.jump())?;
                (0..self.number(8)?).try_for_each(|_| self.next_value(depth))
            }
            _ => Ok(()),
        }
    }

    fn list_items(&mut self, kind: u8, depth: u32) -> Result<()> {
        match kind {
            35 => (0..self.number(8)?).try_for_each(|_| self.bytes(24).map(drop).and_then(|()| self.dictionary(depth))),
            55 => self.list(if self.minor_version < 8 { 8 } else { 24 }).map(drop),
            37 | 39 => self.list(8).map(drop),
            _ => self.list(4).map(drop),
        }
    }

    fn array(&mut self, kind: u8, is_compressed: bool) -> Result<()> {
        const SIZES: [u8; 31] =
            [0, 1, 1, 4, 4, 8, 8, 2, 4, 8, 4, 4, 4, 32, 72, 128, 32, 16, 8, 16, 8, 4, 8, 24, 12, 6, 12, 32, 16, 8, 16];
        let size = u64::from(SIZES.get(usize::from(kind)).copied().unwrap_or(8));
        self.bytes(if self.minor_version < 5 { 4 } else { 0 })?;
        let count = self.number(if self.minor_version < 7 { 4 } else { 8 })?;
        match kind {
            3..=6 if is_compressed && count >= 4 && self.minor_version >= 5 => self.compressed(count),
            7..=9 | 48 | 56 if is_compressed && count >= 4 && self.minor_version >= 6 => {
                if self.number(1)? == u64::from(b't') {
                    let entries = self.number(4)?;
                    self.bytes(entries * size)?;
                }
                self.compressed(count)
            }
            _ => self.bytes(count.saturating_mul(size)).map(drop),
        }
    }
}
