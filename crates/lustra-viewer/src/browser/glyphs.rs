//! Characters that the viewer's one font lacks, drawn by the browser with the system's.

use egui::epaint::text::{GlyphBitmap, RasterizedGlyph};
use egui::{Color32, ColorImage, GlyphRasterizer, vec2};
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(js_namespace = lustraHost)]
extern "C" {
    /// The coverage of `height` rows, as wide as its advance, with the baseline under `ascent` of them.
    fn glyph(cluster: &str, size: f32, ascent: usize, height: usize) -> Vec<u8>;
}

pub fn rasterizer() -> GlyphRasterizer {
    GlyphRasterizer::new("browser", |request| {
        let [ascent, height] = [1.1, 1.5].map(|share| (share * request.font_size_px).ceil() as usize);
        let coverage = glyph(request.cluster, request.font_size_px, ascent, height);
        let width = Some(coverage.len() / height.max(1)).filter(|width| *width > 0)?;
        let image = ColorImage::new([width, height], coverage.into_iter().map(Color32::from_white_alpha).collect());
        Some(RasterizedGlyph {
            bitmap: GlyphBitmap { image, offset_px: vec2(0.0, -(ascent as f32)), is_color: false },
            advance_px: width as f32,
        })
    })
}
