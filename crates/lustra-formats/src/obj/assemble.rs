//! Joins scanned pieces in order: indices, materials, smoothing groups and the statements that are rare.

use std::borrow::Cow;

use lustra_scene::{Code, Smoothing, Topology};
use rustc_hash::FxHashMap;

use super::plain::RawCorner;
use super::scan::{ElementKind, NO_COLOR, ScanItem, StatementFault, TextChunk};
use crate::Limit;
use crate::error::{LoadError, Result};
use crate::mtl::{LibraryName, MaterialUse};
use crate::session::{Place, Session};
use crate::text::{self, before_comment, quoted, split_word_str};

/// An index that a corner does not have.
pub(super) const NONE: u32 = u32::MAX;
const KINDS: [&str; 3] = ["vertex", "texture coordinate", "normal"];
/// How many earlier vertices at a position a corner is compared with. A missed merge costs only a spare
/// vertex, while an unbounded search is quadratic at the hub of a fan.
const SEARCH_DEPTH: usize = 8;

/// Everything that the OBJ file says.
#[derive(Default)]
pub(super) struct ObjModel {
    pub positions: Vec<[f64; 3]>,
    /// For the positions up to the last that has one, as written; NaN where there is none.
    pub colors: Vec<[f32; 4]>,
    /// ZBrush's colours, which belong to the positions in order.
    pub polypaint: Vec<[u8; 3]>,
    pub uvs: Vec<[f32; 2]>,
    pub normals: Vec<[f32; 3]>,
    pub parts: Vec<ElementGroup>,
    pub libraries: Vec<LibraryName>,
    /// The materials that something is drawn with.
    pub uses: Vec<MaterialUse>,
    /// The names that `o` and `g` give to something that is drawn; empty for what has none.
    pub objects: Vec<Vec<u8>>,
    /// The statements that are not ASCII, from which their encoding is told, and the line of the first.
    pub foreign_text: (Vec<u8>, u64),
    /// Whether the file has anything that only makes sense with faces.
    pub expects_faces: bool,
    /// For each kind of index, the greatest that was used before its definition, and the line of that use.
    ahead: [(usize, u64); 3],
    lines: u64,
    smoothing: Option<Smoothing>,
    groups: FxHashMap<String, u32>,
    material: MaterialUse,
    use_of_name: FxHashMap<Option<Vec<u8>>, usize>,
    /// The names after the last `o` and the last `g`; `None` if objects are not told apart.
    object: Option<[Vec<u8>; 2]>,
    object_of_name: FxHashMap<Vec<u8>, usize>,
    part_of_use: FxHashMap<(usize, usize, Topology), usize>,
    current_part: Option<(Topology, usize)>,
    /// For each position, the newest entry of `merged` that uses it.
    newest: Vec<u32>,
    merged: Vec<Merged>,
}

/// All elements of one topology, one material and one object.
pub(super) struct ElementGroup {
    pub topology: Topology,
    /// A place in `ObjModel::uses`.
    pub material: usize,
    /// A place in `ObjModel::objects`.
    pub object: usize,
    /// Whether each of its polygons has another on its back.
    pub is_backed: bool,
    /// The position, coordinate and normal of each vertex.
    pub vertices: Vec<[u32; 3]>,
    /// The vertex of each corner of each polygon, of each end of each segment, or of each point.
    pub corners: Vec<u32>,
    pub runs: Vec<PolygonRun>,
}

/// Consecutive polygons that are alike.
pub(super) struct PolygonRun {
    pub polygons: u32,
    pub corners: u32,
    pub smoothing: Smoothing,
    /// Of the first.
    pub line: u64,
}

/// A vertex of a part, chained to the older ones at its position.
struct Merged {
    part: u32,
    vertex: u32,
    older: u32,
}

impl ObjModel {
    pub fn new(separate_objects: bool) -> Self {
        Self { object: separate_objects.then(Default::default), ..Self::default() }
    }

    /// `is_cut` says that the file ends with this piece, in the middle of a line.
    pub fn append(&mut self, piece: &TextChunk, is_cut: bool, session: &Session) -> Result<()> {
        let before = [self.positions.len(), self.uvs.len(), self.normals.len()];
        session.limits.check(Limit::Vertices, (before[0] + piece.positions.len()) as u64)?;
        if !piece.colors.is_empty() {
            self.colors.resize(before[0], NO_COLOR);
            self.colors.extend_from_slice(&piece.colors);
        }
        self.positions.extend_from_slice(&piece.positions);
        self.uvs.extend_from_slice(&piece.uvs);
        self.normals.extend_from_slice(&piece.normals);
        self.newest.resize(self.positions.len(), NONE);
        self.expects_faces |= !piece.uvs.is_empty();

        let (mut defined, mut corners, mut statements) = (before, &piece.corners[..], &piece.statements[..]);
        for (offset, item) in &piece.items {
            let line = self.lines + u64::from(*offset);
            let place = Place::Line(session.name, line);
            let truncated =
                || LoadError::new(Code::Truncated, "the file is truncated within this statement").at_line(line);
            let is_cut = is_cut && u64::from(*offset) == piece.lines;
            match *item {
                ScanItem::Counts(counts) => defined = std::array::from_fn(|kind| before[kind] + counts[kind] as usize),
                ScanItem::Element(shape, count) => {
                    let own = take(&mut corners, count);
                    let fields = |corner: &RawCorner| corner.map(|index| index != 0);
                    if is_cut && own.last().map(fields) != own.first().map(fields) {
                        return Err(truncated());
                    }
                    self.element(shape, own, defined, line).map_err(|error| error.at_line(line))?;
                }
                ScanItem::Statement(length) => self.statement(take(&mut statements, length), line, session),
                ScanItem::BadIndex(length) => {
                    let corner = quoted(&String::from_utf8_lossy(take(&mut statements, length)));
                    let message = format!("corner {corner} has an index out of range; indices start at 1");
                    return Err(LoadError::new(Code::IndexOutOfRange, message).at_line(line));
                }
                ScanItem::StatementFault(fault) if is_cut && fault != StatementFault::DecimalComma => {
                    return Err(truncated());
                }
                ScanItem::StatementFault(fault) => report(fault, place, session),
            }
        }
        self.lines += piece.lines;
        session.limits.check(Limit::Vertices, self.merged.len() as u64)
    }

    fn element(&mut self, shape: ElementKind, corners: &[RawCorner], defined: [usize; 3], line: u64) -> Result<()> {
        let part = self.part(
            match shape {
                ElementKind::Face => Topology::Triangles,
                ElementKind::Line => Topology::Lines,
                ElementKind::Points => Topology::Points,
            },
            line,
        );
        for (at, corner) in corners.iter().enumerate() {
            let mut key = [NONE; 3];
            for kind in 0..3 {
                let (index, distance) = (corner[kind], corner[kind].unsigned_abs() as usize);
                if index > 0 {
                    key[kind] = index as u32 - 1;
                    if distance > defined[kind].max(self.ahead[kind].0) {
                        self.ahead[kind] = (distance, line);
                    }
                } else if index < 0 {
                    let back = defined[kind].checked_sub(distance);
                    key[kind] = back.ok_or_else(|| out_of_range(kind, index.into(), defined[kind]))? as u32;
                }
            }
            let vertex = self.vertex(part, key);
            let corners = &mut self.parts[part].corners;
            if shape == ElementKind::Line && at >= 2 {
                corners.extend_from_within(corners.len() - 1..);
            }
            corners.push(vertex);
        }
        if shape == ElementKind::Face {
            let (corners, smoothing) = (corners.len() as u32, self.smoothing.unwrap_or(Smoothing::ByAngle));
            let runs = &mut self.parts[part].runs;
            match runs.last_mut() {
                Some(run) if run.corners == corners && run.smoothing == smoothing => run.polygons += 1,
                _ => runs.push(PolygonRun { polygons: 1, corners, smoothing, line }),
            }
        }
        Ok(())
    }

    #[inline]
    fn vertex(&mut self, part: usize, key: [u32; 3]) -> u32 {
        let vertices = &mut self.parts[part].vertices;
        let newest = self.newest.get_mut(key[0] as usize);
        let older = newest.as_deref().copied().unwrap_or(NONE);
        let chain =
            std::iter::successors(self.merged.get(older as usize), |entry| self.merged.get(entry.older as usize));
        let is_same = |entry: &&Merged| entry.part == part as u32 && vertices[entry.vertex as usize] == key;
        if let Some(entry) = chain.take(SEARCH_DEPTH).find(is_same) {
            return entry.vertex;
        }
        if let Some(newest) = newest {
            *newest = self.merged.len() as u32;
        }
        let vertex = vertices.len() as u32;
        vertices.push(key);
        self.merged.push(Merged { part: part as u32, vertex, older });
        vertex
    }

    fn part(&mut self, topology: Topology, line: u64) -> usize {
        if let Some((_, part)) = self.current_part.filter(|current| current.0 == topology) {
            return part;
        }
        let material = *self.use_of_name.entry(self.material.name.clone()).or_insert_with(|| {
            let line = if self.material.name.is_some() { self.material.line } else { line };
            self.uses.push(MaterialUse { name: self.material.name.clone(), line });
            self.uses.len() - 1
        });
        let name = match &self.object {
            Some([object, group]) if object.is_empty() || object == group => group.clone(),
            Some([object, group]) if group.is_empty() => object.clone(),
            Some([object, group]) => [&object[..], group].join(&b'/'),
            None => Vec::new(),
        };
        let object = *self.object_of_name.entry(name).or_insert_with_key(|name| {
            self.objects.push(name.clone());
            self.objects.len() - 1
        });
        let part = *self.part_of_use.entry((object, material, topology)).or_insert_with(|| {
            self.parts.push(ElementGroup {
                topology,
                material,
                object,
                is_backed: false,
                vertices: Vec::new(),
                corners: Vec::new(),
                runs: Vec::new(),
            });
            self.parts.len() - 1
        });
        self.current_part = Some((topology, part));
        part
    }

    /// Draws every position as a point, with the normal of the same number if each has one.
    pub fn add_point_cloud(&mut self) {
        let part = self.part(Topology::Points, 1);
        let (count, has_normals) = (self.positions.len() as u32, self.normals.len() == self.positions.len());
        self.parts[part].vertices = (0..count).map(|at| [at, NONE, if has_normals { at } else { NONE }]).collect();
        self.parts[part].corners = (0..count).collect();
    }

    /// Checks the indices that came before their definitions, and frees what only merging needed.
    pub fn finish(&mut self, session: &Session) -> Result<()> {
        (self.newest, self.merged) = (Vec::new(), Vec::new());
        let counts = [self.positions.len(), self.uvs.len(), self.normals.len()];
        for (kind, (&(index, line), count)) in self.ahead.iter().zip(counts).enumerate() {
            if index > count && kind > 0 && count == 0 {
                // Some exporters write `f 1/1/1` whether or not they wrote any `vt` or `vn`.
                let message =
                    format!("faces have {} indices but the file defines none, so they are ignored", KINDS[kind]);
                session.report(Code::BadFace, Place::Line(session.name, line), message);
                self.parts.iter_mut().flat_map(|part| &mut part.vertices).for_each(|vertex| vertex[kind] = NONE);
            } else if index > count {
                return Err(out_of_range(kind, index as i64, count).at_line(line));
            }
        }
        Ok(())
    }

    fn statement(&mut self, bytes: &[u8], line: u64, session: &Session) {
        if !bytes.is_ascii() && self.foreign_text.0.len() < text::DETECTED_BYTES {
            let (text, first_line) = &mut self.foreign_text;
            *first_line = if text.is_empty() { line } else { *first_line };
            text.extend(bytes.iter().chain(b"\n"));
        }
        // Names stay bytes until the encoding is known.
        let (statement, place) = (text::file_name(bytes), Place::Line(session.name, line));
        let (keyword, rest) = split_word_str(statement.trim_end());
        let name = || match statement {
            Cow::Borrowed(_) => rest.as_bytes().to_vec(),
            Cow::Owned(_) => text::trim_start(&bytes[keyword.len()..]).to_vec(),
        };
        let (code, effect) = match keyword.to_ascii_lowercase().as_str() {
            "usemtl" => {
                (self.material, self.current_part) = (MaterialUse { name: Some(name()), line }, None);
                return;
            }
            "mtllib" => return self.libraries.push(LibraryName { text: name(), line }),
            "s" => return self.set_smoothing(before_comment(rest)),
            "#mrgb" => return self.add_polypaint(rest, place, session),
            "o" => return self.set_name(0, name()),
            "g" => return self.set_name(1, name()),
            "" => return,
            "curv" | "curv2" | "surf" => {
                self.expects_faces = true;
                (Code::UnsupportedGeometry, "is free-form geometry, which is not drawn")
            }
            "call" | "csh" => {
                (Code::UnsupportedGeometry, "would bring in another file or run a command, and is ignored")
            }
            "usemap" | "maplib" if before_comment(rest) != "off" => (Code::UnsupportedProperty, "is ignored"),
            "vp" | "cstype" | "deg" | "bmat" | "step" | "parm" | "trim" | "hole" | "scrv" | "sp" | "end" | "con"
            | "mg" | "bevel" | "c_interp" | "d_interp" | "lod" | "shadow_obj" | "trace_obj" | "ctech" | "stech"
            | "usemap" | "maplib" | "t" | "vw" => (Code::UnusedProperty, "has no effect on polygons"),
            _ => (Code::UnknownStatement, "is not an OBJ statement, and is ignored"),
        };
        session.report(code, place, format!("{} {effect}", quoted(keyword)));
    }

    /// A name ends those of the levels below it.
    fn set_name(&mut self, level: usize, name: Vec<u8>) {
        if let Some(names) = &mut self.object {
            names[level..].fill(Vec::new());
            names[level] = name;
            self.current_part = None;
        }
    }

    fn set_smoothing(&mut self, group: &str) {
        let group = group.trim_start_matches('0').to_ascii_lowercase();
        let next = self.groups.len() as u32;
        self.smoothing = Some(match group.as_str() {
            "" | "off" | "null" => Smoothing::Flat,
            _ => Smoothing::Group(*self.groups.entry(group).or_insert(next)),
        });
    }

    /// Each colour is eight hexadecimal digits: mask, red, green, blue.
    fn add_polypaint(&mut self, digits: &str, place: Place, session: &Session) {
        for color in before_comment(digits).as_bytes().chunks(8) {
            let parsed = str::from_utf8(color)
                .ok()
                .filter(|text| text.len() == 8)
                .and_then(|text| u32::from_str_radix(text, 16).ok());
            let [_, rgb @ ..] = parsed.map_or([255; 4], u32::to_be_bytes);
            self.polypaint.push(rgb);
            if parsed.is_none() {
                report(StatementFault::Color, place, session);
            }
        }
    }
}

fn take<'a, T>(rest: &mut &'a [T], count: u32) -> &'a [T] {
    let taken;
    (taken, *rest) = rest.split_at(count as usize);
    taken
}

fn out_of_range(kind: usize, index: i64, count: usize) -> LoadError {
    let message = format!("{} index {index} is out of range: the file defines {count}", KINDS[kind]);
    LoadError::new(Code::IndexOutOfRange, message)
}

fn report(fault: StatementFault, place: Place, session: &Session) {
    let (code, message) = match fault {
        StatementFault::DecimalComma => (Code::DecimalComma, "a comma in a number is read as a decimal point"),
        StatementFault::Position => {
            (Code::BadVertex, "v is not three finite numbers; what uses this vertex is left out")
        }
        StatementFault::ShortPosition => (Code::BadValue, "v has only two numbers; z is taken as 0"),
        StatementFault::Color => (Code::BadValue, "a vertex colour is malformed; white is used"),
        StatementFault::Uv => (Code::BadValue, "vt is not made of finite numbers; 0 is used"),
        StatementFault::Normal => (Code::BadNormal, "vn has fewer than three numbers; the face normal is used"),
        StatementFault::Corner => {
            (Code::BadFace, "an element has a corner that is not made of whole numbers, and is left out")
        }
        StatementFault::TooFewCorners => (Code::BadFace, "an element has too few corners, and is left out"),
    };
    session.report(code, place, message);
}
