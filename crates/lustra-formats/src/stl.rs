//! STL, as text or binary. Its faces are flat, so the normals that it stores say nothing that the corners do not.

use std::io::Read;
use std::sync::Arc;

use glam::DVec3;
use lustra_scene::{Axis, Code, Geometry, Primitive, Scene};

use crate::assembly::Assembly;
use crate::error::{Result, malformed, truncated};
use crate::importers::stl_count;
use crate::network::Draft;
use crate::resolve::unreadable;
use crate::session::{Place, Session};
use crate::source::Source;
use crate::text::{self, Statements};
use crate::{Limit, Report, mesh};

const HEADER_BYTES: usize = 84;
const FACET_BYTES: usize = 50;
const FACETS_AT_ONCE: usize = 4096;
/// A longer line that starts a solid goes on with its facets.
const MAX_NAME_LINE: usize = 128;

pub(crate) fn load(source: &mut Source, session: &Session) -> Result<(Scene, Report)> {
    let (head, length) = (source.head().to_vec(), source.length());
    let is_exact = stl_count(&head).is_some_and(|count| HEADER_BYTES as u64 + FACET_BYTES as u64 * count == length);
    // Many binary files start with "solid" too.
    let is_text = !is_exact && !text::trim_end(&text::narrow(&head)).contains(&0);
    let (mut geometry, origin) = match is_text {
        true => read_text(&text::narrow(source.bytes()?), session)?,
        false => (read_binary(source, session)?, DVec3::ZERO),
    };
    geometry.indices = (0..geometry.positions.len() as u32).collect();
    mesh::repaired(&mut geometry, false, session, Place::Model)?;
    let mut assembly = Assembly::new(session, Axis::Z, None);
    let mut draft = Draft::plain(false);
    if !geometry.colors.is_empty() {
        draft.material.factors.base_color = glam::Vec3::ONE;
    }
    let material = assembly.add_material(draft);
    assembly.add_only_mesh(vec![Primitive::new(Arc::new(geometry), material)], origin)?;
    assembly.finish()
}

fn read_binary(source: &mut Source, session: &Session) -> Result<Geometry> {
    let count = stl_count(source.head()).ok_or_else(|| truncated("within its header"))?;
    let held = (source.length() - HEADER_BYTES as u64) / FACET_BYTES as u64;
    if count > held {
        return Err(truncated(format_args!("after {held} of the {count} triangles that a binary STL header counts")));
    }
    // A writer that streams may never come back to the header.
    let count = if count == 0 { held } else { count };
    if count < held {
        session.report(
            Code::BadValue,
            Place::Model,
            format!("what follows the {count} triangles that the header counts is ignored"),
        );
    }
    session.limits.check(Limit::Vertices, 3 * count)?;
    let (mut stream, mut header) = (source.stream(), [0; HEADER_BYTES]);
    stream.read_exact(&mut header).map_err(|error| unreadable(&error))?;
    let (mut positions, mut words) = (Vec::with_capacity(3 * count as usize), Vec::with_capacity(count as usize));
    let mut block = vec![[0; FACET_BYTES]; FACETS_AT_ONCE];
    while words.len() < count as usize {
        let block = &mut block[..FACETS_AT_ONCE.min(count as usize - words.len())];
        stream.read_exact(block.as_flattened_mut()).map_err(|error| unreadable(&error))?;
        for facet in block {
            let numbers = facet[12..48].as_chunks().0;
            positions.extend([0, 3, 6].map(|at| [0, 1, 2].map(|axis| f32::from_le_bytes(numbers[at + axis]))));
            words.push(u16::from_le_bytes([facet[48], facet[49]]));
        }
    }
    Ok(Geometry { positions, colors: colors(&header, &words), ..Geometry::default() })
}

/// Five bits a channel in each facet's last word. Materialise Magics puts `COLOR=` and a default in the header, red in
/// the low bits, and clears the top bit for a colour. VisCAM and SolidView put blue there, and set it.
fn colors(header: &[u8], words: &[u16]) -> Vec<[f32; 4]> {
    let stated = memchr::memmem::find(header, b"COLOR=").and_then(|at| header[at + 6..].first_chunk::<3>());
    let has_color = |word: u16| (word >> 15 == 1) != stated.is_some();
    // Writers that state a default and know nothing of the rest leave zeros, which would be black.
    let is_any_colored = words.iter().any(|&word| word != 0 && has_color(word));
    if stated.is_none() && !is_any_colored {
        return Vec::new();
    }
    let [red, green, blue] = stated.map_or([0.735; 3], |bytes| bytes.map(|byte| f32::from(byte) / 255.0));
    let color = |&word: &u16| {
        let [low, middle, high] = [0, 5, 10].map(|shift| f32::from(word >> shift & 31) / 31.0);
        mesh::decoded(match (is_any_colored && has_color(word), stated) {
            (false, _) => [red, green, blue, 1.0],
            (true, Some(_)) => [low, middle, high, 1.0],
            (true, None) => [high, middle, low, 1.0],
        })
    };
    words.iter().flat_map(|word| [color(word); 3]).collect()
}

fn read_text(text: &[u8], session: &Session) -> Result<(Geometry, DVec3)> {
    let (mut statements, mut positions) = (Statements::new(text), Vec::new());
    let (mut corners, mut numbers, mut is_ended) = (Vec::<DVec3>::new(), None::<Vec<f64>>, false);
    while let Some((line, statement)) = statements.next_statement() {
        for word in statement.split(|&byte| text::is_space(byte)).filter(|word| !word.is_empty()) {
            let is = |keyword: &[u8]| word.eq_ignore_ascii_case(keyword);
            if let Some(own) = &mut numbers {
                let number = text::number(word);
                if number.is_some_and(|number| number.has_decimal_comma) {
                    session.report(
                        Code::DecimalComma,
                        Place::Line(session.name, line),
                        "a comma in a number is read as a decimal point",
                    );
                }
                own.push(number.map_or(f64::NAN, |number| number.value));
                corners.extend(numbers.take_if(|own| own.len() == 3).map(|own| DVec3::from_slice(&own)));
            } else if is(b"vertex") {
                (numbers, is_ended) = (Some(Vec::with_capacity(3)), false);
            } else if is(b"endloop") || is(b"endfacet") {
                if (1..3).contains(&corners.len()) {
                    session.report(
                        Code::BadFace,
                        Place::Line(session.name, line),
                        "a facet has too few corners, and is left out",
                    );
                }
                positions.extend((2..corners.len()).flat_map(|at| [corners[0], corners[at - 1], corners[at]]));
                session.limits.check(Limit::Vertices, positions.len() as u64)?;
                corners.clear();
            } else if is(b"endsolid") || is(b"end") || (is(b"solid") && statement.len() < MAX_NAME_LINE) {
                // The rest of the line is a name.
                is_ended |= !is(b"solid");
                break;
            }
        }
    }
    if numbers.is_some() || !corners.is_empty() || (!is_ended && !positions.is_empty()) {
        return Err(truncated("before its endsolid").at_line(statements.lines));
    }
    if positions.is_empty() && !is_ended {
        return Err(malformed("this is no STL file: it has no facet"));
    }
    let (positions, origin) = mesh::recentred(positions.into_iter());
    Ok((Geometry { positions, ..Geometry::default() }, origin))
}
