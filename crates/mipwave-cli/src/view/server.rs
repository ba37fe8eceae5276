//! The HTTP routes of the viewer.

use std::fs;
use std::sync::Arc;

use anyhow::Context;
use axum::extract::{Path, State};
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Json, Router};
use mipwave::MipLevel;
use mipwave::texture::{Capabilities, Compression};

use super::directory::ModelDirectory;
use super::mips::decode_chain;
use crate::loopback::{CSS, HTML, JAVASCRIPT, StaticFile, route_static_files, run_blocking};

type SharedDirectory = State<Arc<ModelDirectory>>;

const STATIC_FILES: [StaticFile; 10] = [
    ("/", HTML, include_str!("page/index.html")),
    ("/style.css", CSS, include_str!("page/style.css")),
    ("/gltf.js", JAVASCRIPT, include_str!("page/gltf.js")),
    ("/main.js", JAVASCRIPT, include_str!("page/main.js")),
    ("/mesh.js", JAVASCRIPT, include_str!("page/mesh.js")),
    ("/model.js", JAVASCRIPT, include_str!("page/model.js")),
    ("/orbit.js", JAVASCRIPT, include_str!("page/orbit.js")),
    ("/renderer.js", JAVASCRIPT, include_str!("page/renderer.js")),
    ("/shaders.js", JAVASCRIPT, include_str!("page/shaders.js")),
    ("/texture.js", JAVASCRIPT, include_str!("page/texture.js")),
];

pub fn build_router(directory: ModelDirectory) -> Router {
    route_static_files(&STATIC_FILES)
        .route("/models", get(Json(directory.models.clone())))
        .route("/files/{*path}", get(read_file))
        .route("/mips/{family}/{level}/{*path}", get(read_mips))
        .with_state(Arc::new(directory))
}

/// The media type is always `application/octet-stream`, so no file runs as a page or a script.
async fn read_file(
    State(directory): SharedDirectory,
    Path(path): Path<String>,
) -> impl IntoResponse {
    run_blocking(move || fs::read(directory.resolve(&path)?).context(path)).await
}

/// `family` is `bc`, `astc`, or anything else for uncompressed formats.
async fn read_mips(
    State(directory): SharedDirectory,
    Path((family, level, path)): Path<(String, u8, String)>,
) -> impl IntoResponse {
    let capabilities = Capabilities::UNCOMPRESSED
        .with(Compression::Bc, family == "bc")
        .with(Compression::Astc, family == "astc");
    run_blocking(move || {
        let path = directory.resolve(&path)?;
        let (description, texels) = decode_chain(&path, MipLevel(level), capabilities)?;
        Ok(([("mipwave-about", serde_json::to_string(&description)?)], texels))
    })
    .await
}
