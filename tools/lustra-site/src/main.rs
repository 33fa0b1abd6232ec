//! Makes WebAssembly ready for a browser, and serves a folder on localhost.

use std::error::Error;
use std::fs::File;
use std::path::{Component, Path};

use tiny_http::{Header, Request, Response};

type Outcome<T> = Result<T, Box<dyn Error + Send + Sync>>;

fn main() -> Outcome<()> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    match &words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["bind", wasm, name, folder] => bind(Path::new(wasm), name, Path::new(folder)),
        ["font", file] => Ok(std::fs::write(file, epaint_default_fonts::UBUNTU_LIGHT)?),
        ["serve", folder, port] => {
            let server = tiny_http::Server::http(("127.0.0.1", port.parse::<u16>()?))
                .map_err(|error| format!("port {port} cannot be used: {error}"))?;
            println!("http://{}/", server.server_addr());
            server.incoming_requests().for_each(|request| answer(request, Path::new(folder)));
            Ok(())
        }
        _ => Err("usage: lustra-site bind FILE.wasm NAME FOLDER | font FILE.ttf | serve FOLDER PORT".into()),
    }
}

/// Writes `NAME.js`, its types and `NAME_bg.wasm` into `folder`.
fn bind(wasm: &Path, name: &str, folder: &Path) -> Outcome<()> {
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(wasm).out_name(name).web(true)?.typescript(true).omit_default_module_path(false);
    Ok(bindgen.generate(folder)?)
}

/// Answers with a file of `folder`, or with 404.
fn answer(request: Request, folder: &Path) {
    let path = request.url().split('?').next().unwrap_or_default().trim_start_matches('/');
    let path =
        percent_encoding::percent_decode_str(if path.is_empty() { "index.html" } else { path }).decode_utf8_lossy();
    let path = Path::new(&*path);
    let kind = match path.extension().and_then(|extension| extension.to_str()) {
        Some("html") => "text/html",
        Some("js") => "text/javascript",
        Some("wasm") => "application/wasm",
        _ => "application/octet-stream",
    };
    let inside = path.components().all(|part| matches!(part, Component::Normal(_)));
    let file = Some(folder.join(path)).filter(|path| inside && path.is_file()).and_then(|path| File::open(path).ok());
    // Answering fails only if the browser has stopped listening.
    _ = match file.zip(Header::from_bytes("Content-Type", kind).ok()) {
        // Unchunked, so that the browser learns the length and can show progress.
        Some((file, header)) => {
            request.respond(Response::from_file(file).with_header(header).with_chunked_threshold(usize::MAX))
        }
        None => request.respond(Response::empty(404)),
    };
}
