//! Modes 1 and 2: triangles that mostly share an edge with a recent one, and plain runs of indices.

use super::{Reader, Result, unzigzag};

fn varint(reader: &mut Reader) -> Result<u32> {
    let mut value = 0;
    for shift in (0..32).step_by(7) {
        let byte = reader.byte()?;
        value |= u32::from(byte & 0x7F) << shift;
        if byte < 0x80 {
            return Ok(value);
        }
    }
    Err("a number in it is too long")
}

pub(super) fn sequence(stream: &[u8], count: usize) -> Result<Vec<u32>> {
    let mut reader = Reader(stream);
    if reader.byte()? != 0xD1 {
        return Err("its header is unknown");
    }
    reader.take_last(4)?;
    let (mut indices, mut baselines) = (Vec::new(), [0u32; 2]);
    for _ in 0..count {
        let code = varint(&mut reader)?;
        let baseline = &mut baselines[code as usize & 1];
        *baseline = baseline.wrapping_add(unzigzag(code >> 1));
        indices.push(*baseline);
    }
    reader.finish()?;
    Ok(indices)
}

/// The last 16 things pushed.
#[derive(Default)]
struct Recent<T> {
    ring: [T; 16],
    pushed: usize,
}

impl<T: Copy> Recent<T> {
    fn push(&mut self, item: T) {
        self.ring[self.pushed % 16] = item;
        self.pushed += 1;
    }

    fn get(&self, age: u8) -> Result<T> {
        Ok(self.ring
            [self.pushed.checked_sub(usize::from(age) + 1).ok_or("it refers to a triangle before its first")? % 16])
    }
}

/// Where a corner's index comes from.
#[derive(Clone, Copy)]
enum Origin {
    /// The lowest index not used yet.
    Next,
    /// A recent vertex of this age.
    Recent(u8),
    /// A step from the last index that was spelled out.
    Step(i32),
    /// A step that is read from the stream.
    Spelled,
}

struct IndexDecoder<'a> {
    data: Reader<'a>,
    vertices: Recent<u32>,
    next: u32,
    last: u32,
}

impl IndexDecoder<'_> {
    /// All corners of one triangle see the recent vertices as they were before it.
    fn read<const N: usize>(&mut self, origins: [Origin; N]) -> Result<[u32; N]> {
        let mut indices = [0; N];
        for (index, origin) in indices.iter_mut().zip(origins) {
            *index = match origin {
                Origin::Next => {
                    self.next = self.next.wrapping_add(1);
                    self.next.wrapping_sub(1)
                }
                Origin::Recent(age) => self.vertices.get(age)?,
                Origin::Step(step) => self.advance(step as u32),
                Origin::Spelled => varint(&mut self.data).map(|code| self.advance(unzigzag(code)))?,
            };
        }
        for (index, _) in indices.iter().zip(origins).filter(|(_, origin)| !matches!(origin, Origin::Recent(_))) {
            self.vertices.push(*index);
        }
        Ok(indices)
    }

    fn advance(&mut self, step: u32) -> u32 {
        self.last = self.last.wrapping_add(step);
        self.last
    }
}

pub(super) fn triangles(stream: &[u8], count: usize) -> Result<Vec<u32>> {
    let mut reader = Reader(stream);
    if reader.byte()? != 0xE1 {
        return Err("its header is unknown");
    }
    if !count.is_multiple_of(3) {
        return Err("its count is not whole triangles");
    }
    let (table, codes) = (reader.take_last(16)?, reader.take(count / 3)?);
    let mut corners = IndexDecoder { data: reader, vertices: Recent::default(), next: 0, last: 0 };
    let (mut indices, mut edges) = (Vec::with_capacity(count), Recent::<[u32; 2]>::default());
    for &code in codes {
        let [a, b, c] = match (code >> 4, code & 15) {
            (15, low) => {
                let pair = if low < 14 { table[usize::from(low)] } else { corners.data.byte()? };
                if low >= 14 && pair == 0 {
                    corners.next = 0;
                }
                let origin = |nibble: u8| match nibble {
                    0 => Origin::Next,
                    15 => Origin::Spelled,
                    age => Origin::Recent(age - 1),
                };
                let first = if low == 15 { Origin::Spelled } else { Origin::Next };
                let [a, b, c] = corners.read([first, origin(pair >> 4), origin(pair & 15)])?;
                edges.push([b, a]);
                [a, b, c]
            }
            (age, low) => {
                let [a, b] = edges.get(age)?;
                let [c] = corners.read([match low {
                    0 => Origin::Next,
                    13 => Origin::Step(-1),
                    14 => Origin::Step(1),
                    15 => Origin::Spelled,
                    age => Origin::Recent(age),
                }])?;
                [a, b, c]
            }
        };
        edges.push([c, b]);
        edges.push([a, c]);
        indices.extend([a, b, c]);
    }
    corners.data.finish()?;
    Ok(indices)
}
