//! Moves a glTF file's buffers and images into one GLB file, and changes nothing else.

use lustra_scene::Code;
use serde_json::Value;

use super::container;
use super::document::{Document, Located};
use super::json::At;
use crate::codecs::ktx2;
use crate::convert::glb::Glb;
use crate::convert::unwritable;
use crate::error::Result;
use crate::session::{Session, Wanted, read_side_file};
use crate::text::quoted;
use crate::{Limit, decode_image, encode};

/// The lists that packing edits, and the members of their items that it reads or replaces.
const LISTS: [&str; 3] = ["buffers", "bufferViews", "images"];
const MEMBERS: [&str; 6] = ["uri", "buffer", "byteOffset", "bufferView", "mimeType", "extensions"];

/// `bytes` are a file that has loaded.
pub(crate) fn pack(bytes: &[u8], session: &Session) -> Result<Glb> {
    let (text, binary_chunk) = if bytes.starts_with(b"glTF") { container::split_glb(bytes)? } else { (bytes, None) };
    let text = container::utf8(text, session);
    let text = container::mended(&text).map_or(text, Into::into);
    let json = container::parse(&text)?;
    let document = Document::new(&json, binary_chunk, session);
    let mut glb = Glb::new(serde_json::from_str(&text).map_err(|error| unwritable(error.to_string()))?);
    respell(&mut glb.json, &LISTS);
    for list in LISTS {
        let items = glb.json.get_mut(list).and_then(Value::as_array_mut);
        items.into_iter().flatten().for_each(|item| respell(item, &MEMBERS));
    }

    // For each buffer, the one that its bytes are in now, and their offset there.
    let mut homes = Vec::new();
    for (buffer, kept) in document.root.list("buffers")?.zip(glb.take_list("buffers")) {
        let is_fallback =
            kept["extensions"].as_object().is_some_and(|all| all.values().any(|it| it["fallback"] == true));
        let own_chunk = binary_chunk.filter(|_| homes.is_empty() && buffer.get("uri").is_none());
        let home = match own_chunk {
            Some(chunk) => Some(glb.append(chunk)),
            None => content(&document, Wanted::Data, &buffer, !is_fallback)?.map(|bytes| glb.append(&bytes)),
        };
        homes.push(home.map_or_else(|| (1 + glb.push("buffers", kept), 0), |offset| (0, offset)));
    }
    for view in glb.json.get_mut("bufferViews").and_then(Value::as_array_mut).into_iter().flatten() {
        rehome(view, &homes);
        // A compressed view names the buffer of its compressed bytes too.
        let extensions = view.get_mut("extensions").and_then(Value::as_object_mut);
        extensions.into_iter().flat_map(|all| all.values_mut()).for_each(|extension| rehome(extension, &homes));
    }

    for (index, image) in document.root.list("images")?.enumerate() {
        let Some(bytes) = content(&document, Wanted::Image, &image, true)? else { continue };
        let Some((kind, bytes)) = embeddable(bytes, &image, session) else { continue };
        let view = glb.view(&bytes);
        if let Some(members) = glb.json.pointer_mut(&format!("/images/{index}")).and_then(Value::as_object_mut) {
            members.remove("uri");
            members.extend([("bufferView".into(), view.into()), ("mimeType".into(), format!("image/{kind}").into())]);
        }
    }
    Ok(glb)
}

/// Loading takes keys in any letter case, so packing must find them too.
fn respell(object: &mut Value, keys: &[&str]) {
    let Some(members) = object.as_object_mut() else { return };
    let spelled =
        |key: String| keys.iter().find(|own| own.eq_ignore_ascii_case(&key)).map_or(key, |&own| own.to_owned());
    *members = std::mem::take(members).into_iter().map(|(key, value)| (spelled(key), value)).collect();
}

/// What the `uri` of `owner` leads to. One that leads nowhere stays as it is.
fn content(document: &Document, wanted: Wanted, owner: &At, is_needed: bool) -> Result<Option<Vec<u8>>> {
    let (session, Some(uri)) = (document.session, owner.get("uri")) else { return Ok(None) };
    let why = match document.locate(wanted, &uri) {
        Ok(Located::Data(bytes)) => return Ok(Some(bytes)),
        Ok(Located::File(path)) => match read_side_file(session.resolver, &path, session.limits) {
            Ok(bytes) => return document.spend(&uri, Limit::DecodedBytes, bytes.len()).map(|()| Some(bytes)),
            Err(error) => format!("cannot be read: {}", error.diagnostic().message()),
        },
        Ok(Located::Missing(why)) => why.to_string(),
        Err(error) => format!("cannot be read: {}", error.diagnostic().message()),
    };
    if is_needed {
        let message = format!("{} stays outside the GLB file, since it {why}", quoted(uri.text().unwrap_or_default()));
        session.report(Code::ConversionLoss, uri.place(), message);
    }
    Ok(None)
}

fn rehome(view: &mut Value, homes: &[(usize, usize)]) {
    respell(view, &MEMBERS);
    if let Some(&(buffer, offset)) = view["buffer"].as_f64().and_then(|old| homes.get(old as usize)) {
        view["byteOffset"] = (view["byteOffset"].as_f64().unwrap_or(0.0) as usize).saturating_add(offset).into();
        view["buffer"] = buffer.into();
    }
}

/// The image in an encoding that glTF or one of its extensions has, after that encoding's media subtype.
fn embeddable(bytes: Vec<u8>, image: &At, session: &Session) -> Option<(&'static str, Vec<u8>)> {
    let kind = match bytes.as_slice() {
        [0x89, b'P', b'N', b'G', ..] => "png",
        [0xFF, 0xD8, ..] => "jpeg",
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => "webp",
        [_, _, _, _, b'f', b't', b'y', b'p', b'a', b'v', b'i', b'f', ..] => "avif",
        [b'D', b'D', b'S', b' ', ..] => "vnd-ms.dds",
        bytes if bytes.starts_with(ktx2::MAGIC) => "ktx2",
        _ => {
            let decoded = decode_image("", &bytes, session.limits).ok();
            let png = decoded.and_then(|it| encode::texture_png(&it).ok());
            let (code, message) = match png {
                Some(_) => (Code::ImageConverted, "an image in a format that glTF lacks becomes a PNG image"),
                None => (Code::ConversionLoss, "an image of an unknown kind stays outside the GLB file"),
            };
            session.report(code, image.place(), message);
            return png.map(|png| ("png", png));
        }
    };
    Some((kind, bytes))
}
