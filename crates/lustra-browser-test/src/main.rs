//! Serves the test's WebAssembly on localhost, opens it in headless Chromium and waits for its verdict.

use std::error::Error;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use tiny_http::{Header, Response, Server};

const PATIENCE: Duration = Duration::from_secs(900);
const FLAGS: &str = "--headless --use-angle=swiftshader --enable-unsafe-swiftshader --disable-gpu-watchdog --disable-quic \
    --no-first-run --disable-background-networking --disable-component-update --disable-sync --disable-dev-shm-usage";

type Outcome<T> = Result<T, Box<dyn Error + Send + Sync>>;

fn main() -> Outcome<()> {
    let wasm = std::env::args_os().nth(1).ok_or("usage: run-in-browser FILE.wasm")?;
    let site = tempfile::tempdir()?;
    wasm_bindgen_cli_support::Bindgen::new().input_path(wasm).out_name("test").web(true)?.generate(site.path())?;
    std::fs::write(site.path().join("index.html"), include_str!("index.html"))?;

    let server = Server::http("127.0.0.1:0")?;
    let mut browser = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()))
        .args(FLAGS.split_whitespace())
        .args(is_root(site.path()).then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", site.path().join("profile").display()))
        .arg(format!("http://{}/index.html", server.server_addr()))
        .stderr(Stdio::null())
        .spawn()
        .map_err(|error| format!("Chromium does not start; put it on PATH or name it in CHROMIUM: {error}"))?;
    let verdict = serve(&server, site.path());
    browser.kill()?;
    browser.wait()?;
    println!("{}", verdict?);
    Ok(())
}

/// Chromium refuses to run as root with its sandbox on. `own_folder` is one that this process has made.
fn is_root(own_folder: &Path) -> bool {
    #[cfg(unix)]
    return own_folder.metadata().is_ok_and(|folder| std::os::unix::fs::MetadataExt::uid(&folder) == 0);
    #[cfg(not(unix))]
    false
}

fn serve(server: &Server, site: &Path) -> Outcome<String> {
    loop {
        let mut request = server.recv_timeout(PATIENCE)?.ok_or("the browser gave no verdict")?;
        let (name, kind) = match request.url() {
            "/passed" => return Ok(std::io::read_to_string(request.as_reader())?),
            "/failed" => return Err(std::io::read_to_string(request.as_reader())?.into()),
            "/index.html" => ("index.html", "text/html"),
            "/test.js" => ("test.js", "text/javascript"),
            "/test_bg.wasm" => ("test_bg.wasm", "application/wasm"),
            _ => continue,
        };
        let header = Header::from_bytes("Content-Type", kind).map_err(|()| "a bad header")?;
        request.respond(Response::from_data(std::fs::read(site.join(name))?).with_header(header))?;
    }
}
