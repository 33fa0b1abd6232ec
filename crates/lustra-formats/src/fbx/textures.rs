//! The images of FBX textures, inside the file or beside it.

use glam::{Affine2, DAffine2, DVec2};
use lustra_scene::Wrap;
use rustc_hash::FxHashMap;

use crate::network::{ColorSpace, ImageFile, Read};
use crate::session::Session;
use crate::text;

/// The place among the session's of each embedded image, by the address of its bytes.
#[derive(Default)]
pub(super) struct Images(FxHashMap<*const u8, usize>);

/// The file texture that shows of `texture`, and whether it is all there is to it.
pub(super) fn main_file(texture: &ufbx::Texture) -> Option<(&ufbx::Texture, bool)> {
    let is_plain =
        texture.type_ == ufbx::TextureType::File || (texture.file_textures.len() == 1 && texture.shader.is_none());
    // The first layer lies at the bottom.
    (&texture.file_textures).into_iter().next().map(|file| (file, is_plain))
}

pub(super) fn name_of(texture: &ufbx::Texture) -> String {
    let names = [&texture.raw_relative_filename, &texture.raw_absolute_filename];
    names
        .iter()
        .find(|name| !name.is_empty())
        .map_or(texture.element.name.to_string(), |name| text::decode_text(name).into_owned())
}

impl Images {
    pub fn read(&mut self, texture: &ufbx::Texture, space: ColorSpace, session: &Session) -> Read {
        let name = name_of(texture);
        let file = if texture.content.is_empty() {
            let names = [&texture.raw_relative_filename, &texture.raw_absolute_filename]
                .into_iter()
                .filter(|name| !name.is_empty());
            let spellings = names.flat_map(|name| [text::decode_text(name), text::file_name(name)]).map(Into::into);
            ImageFile::Side { spellings: [name].into_iter().chain(spellings).collect(), folder: String::new() }
        } else {
            let index =
                *self.0.entry(texture.content.as_ptr()).or_insert_with(|| session.embed(texture.content.to_vec()));
            ImageFile::Embedded { label: name.rsplit(['/', '\\']).next().unwrap_or_default().to_owned(), index }
        };
        // Exporters mean the transform as the map from the mesh's coordinates to the image's, as their viewers draw it.
        let m = &texture.texture_to_uv;
        let placement =
            DAffine2::from_cols(DVec2::new(m.m00, m.m10), DVec2::new(m.m01, m.m11), DVec2::new(m.m03, m.m13));
        let mut read = Read::new(file, space).placed(if texture.has_uv_transform {
            placement.as_affine2()
        } else {
            Affine2::IDENTITY
        });
        read.sampler.wrap = [texture.wrap_u, texture.wrap_v]
            .map(|mode| if mode == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat });
        read.uv_set = texture.uv_set.to_string();
        read
    }
}
