//! Wavefront OBJ.
//!
//! The text is read in blocks. The pieces of a block are scanned in parallel (`scan`), then joined in order
//! (`assemble`), which is where indices, materials and smoothing groups get their meaning. When all positions
//! are known, each material's polygons become one geometry (`build`).

mod assemble;
mod build;
mod plain;
mod scan;
mod sides;
mod walk;

use std::io::Read;
use std::sync::Arc;

use lustra_scene::{Mesh, Node, Primitive, Scene, SubScene};

use crate::error::Result;
use crate::resolve::unreadable;
use crate::session::{Place, Session};
use crate::source::{Head, Likeness, Source};
use crate::text::{self, Statements};
use crate::{Report, mtl, repair};
use assemble::ObjModel;
use build::Built;
use scan::TextChunk;

const BLOCK_BYTES: u64 = 4 << 20;
const PIECE_BYTES: usize = 256 << 10;

/// Whether the start of a text has a statement that only an OBJ file would.
fn starts_like_obj(start: &[u8]) -> bool {
    let mut statements = Statements::new(start);
    while let Some((_, statement)) = statements.next_statement() {
        let (keyword, rest) = text::split_word(statement);
        let is_vertex = keyword.eq_ignore_ascii_case(b"v") && text::number(text::split_word(rest).0).is_some();
        if is_vertex || keyword.eq_ignore_ascii_case(b"mtllib") {
            return true;
        }
    }
    false
}

/// `head` is the start of the file as stored, and `text` all of it in an encoding that agrees with ASCII.
fn load_text(head: &[u8], text: &mut (dyn Read + Send), session: &Session) -> Result<(Scene, Report)> {
    let mut model = read(text, ObjModel::new(session.options.separate_objects), session)?;
    build::ensure_elements(&mut model, session)?;
    let (libraries, uses) = (std::mem::take(&mut model.libraries), std::mem::take(&mut model.uses));
    let (objects, (names, first_line)) = (std::mem::take(&mut model.objects), std::mem::take(&mut model.foreign_text));
    let head = text::narrow(head);
    // A few names are little to go by, and an exporter's header is often in the same code page.
    let encoding = text::encoding_of(&[&head[..text::whole_statements(&head)], &names].concat());
    if !names.is_empty() {
        session.report_encoding(encoding, Place::Line(session.name, first_line));
    }
    let (parts, origin) = build::geometries(model, session)?;
    let mut geometries = vec![Vec::new(); uses.len()];
    parts.iter().for_each(|part| geometries[part.material].push(&part.geometry));
    let mut report = Report::default();
    let request = mtl::Request { libraries: &libraries, uses: &uses, geometries: &geometries, head: &head, encoding };
    let (materials, chosen) = mtl::load(&request, session, &mut report)?;

    let named = |name: &Vec<u8>| match encoding.decode_without_bom_handling(name).0.trim() {
        "" => mtl::stem(session.name).to_owned(),
        name => name.to_owned(),
    };
    let mut meshes: Vec<_> = objects.iter().map(|name| Mesh { name: named(name), ..Mesh::default() }).collect();
    for Built { geometry, material: used, object, is_backed } in parts {
        repair::check_uvs(&geometry, &materials, chosen[used], session, Place::Line(session.name, uses[used].line));
        let mut primitive = Primitive::new(Arc::new(geometry), chosen[used]);
        primitive.is_backed = is_backed;
        meshes[object].primitives.push(primitive);
    }
    let node = |(at, mesh): (usize, &Mesh)| Node { name: mesh.name.clone(), mesh: Some(at), ..Node::default() };
    let scene = Scene {
        nodes: meshes.iter().enumerate().map(node).collect(),
        scenes: vec![SubScene { name: String::new(), roots: (0..meshes.len()).collect() }],
        meshes,
        materials: materials.into_iter().map(Arc::new).collect(),
        origin,
        ..Scene::default()
    };
    Ok((scene, report))
}

fn read(text: &mut (dyn Read + Send), mut model: ObjModel, session: &Session) -> Result<ObjModel> {
    let (mut block, mut next) = (Vec::new(), Vec::new());
    let (mut scanned, mut waiting): (Vec<TextChunk>, Vec<TextChunk>) = Default::default();
    let mut is_last = fill(&mut block, text)?;
    loop {
        let (whole, rest) = block.split_at(if is_last { block.len() } else { text::whole_statements(&block) });
        let (texts, mut next_is_last) = (pieces(whole), Ok(true));
        scanned.resize_with(texts.len(), TextChunk::default);
        next.clear();
        next.extend_from_slice(rest);
        let mut join = || waiting.iter().try_for_each(|piece| model.append(piece, false, session));
        if let (true, [only]) = (is_last, &texts[..]) {
            // A small file is not worth starting the thread pool for.
            scanned[0].scan(only);
            join()?;
        } else {
            // While this block is scanned, the one before is joined and the one after is read.
            rayon::in_place_scope(|scope| {
                if !is_last {
                    scope.spawn(|_| next_is_last = fill(&mut next, text));
                }
                scanned.iter_mut().zip(texts).for_each(|(piece, text)| scope.spawn(|_| piece.scan(text)));
                join()
            })?;
        }
        if is_last {
            let ends_mid_line = !matches!(block.last(), Some(b'\n' | b'\r'));
            for (at, piece) in scanned.iter().enumerate() {
                model.append(piece, ends_mid_line && at + 1 == scanned.len(), session)?;
            }
            return Ok(model);
        }
        (block, next, scanned, waiting, is_last) = (next, block, waiting, scanned, next_is_last?);
    }
}

/// Adds to `block`, and says whether the text has ended.
fn fill(block: &mut Vec<u8>, text: &mut (dyn Read + Send)) -> Result<bool> {
    // Asking for as much again as is left over keeps one endless statement from costing quadratic time.
    let wanted = BLOCK_BYTES.max(block.len() as u64);
    Ok((text.take(wanted).read_to_end(block).map_err(|error| unreadable(&error))? as u64) < wanted)
}

fn pieces(mut text: &[u8]) -> Vec<&[u8]> {
    let mut pieces = Vec::new();
    while !text.is_empty() {
        let length = text.get(..PIECE_BYTES).map(text::whole_statements).filter(|&length| length > 0);
        let (piece, rest) = text.split_at(length.unwrap_or(text.len()));
        pieces.push(piece);
        text = rest;
    }
    pieces
}

pub(crate) fn sniff(head: &Head) -> Likeness {
    if starts_like_obj(head.start) { Likeness::Likely } else { Likeness::None }
}

pub(crate) fn load(source: &mut Source, session: &Session) -> Result<(Scene, Report)> {
    let head = source.head().to_vec();
    if text::is_utf16(&head) {
        return load_text(&head, &mut &*text::narrow(source.bytes()?), session);
    }
    // The text is several times the size of its mesh, so it is never held whole.
    load_text(&head, &mut source.stream(), session)
}
