//! The HTTP routes of the tuning page.

use std::sync::Arc;

use anyhow::Result;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get, post};
use axum::{Json, Router};
use serde::Serialize;

use super::protocol::{MipResponse, Selection};
use super::service::TuningService;
use crate::loopback::{CSS, HTML, JAVASCRIPT, StaticFile, route_static_files, run_blocking};

type SharedService = Arc<TuningService>;

const STATIC_FILES: [StaticFile; 10] = [
    ("/", HTML, include_str!("page/index.html")),
    ("/style.css", CSS, include_str!("page/style.css")),
    ("/api.js", JAVASCRIPT, include_str!("page/api.js")),
    ("/image-list.js", JAVASCRIPT, include_str!("page/image-list.js")),
    ("/main.js", JAVASCRIPT, include_str!("page/main.js")),
    ("/plot.js", JAVASCRIPT, include_str!("page/plot.js")),
    ("/polling.js", JAVASCRIPT, include_str!("page/polling.js")),
    ("/shading.js", JAVASCRIPT, include_str!("page/shading.js")),
    ("/view-selector.js", JAVASCRIPT, include_str!("page/view-selector.js")),
    ("/viewer.js", JAVASCRIPT, include_str!("page/viewer.js")),
];

pub fn build_router(service: TuningService) -> Router {
    let list_images = |State(service): State<SharedService>| {
        run_blocking(move || service.list_images().map(Json))
    };
    let api_routes = [
        ("/images", get(list_images)),
        ("/source", route_post(TuningService::render_reference_mip)),
        ("/preview", route_post(TuningService::render_preview)),
        ("/scores", route_post(|service, selection| service.score_mip(selection).map(Json))),
        ("/measure", route_post(|service, selection| service.measure_size(selection).map(Json))),
        ("/save", route_post(|service, selection| service.save_changes(selection).map(Json))),
    ];
    let mut router = route_static_files(&STATIC_FILES);
    for (path, route) in api_routes {
        router = router.route(path, route);
    }
    router.with_state(Arc::new(service))
}

/// A POST route whose JSON body is a [`Selection`].
fn route_post<Body: IntoResponse + Send + 'static>(
    handler: fn(&TuningService, Selection) -> Result<Body>,
) -> MethodRouter<SharedService> {
    post(move |State(service): State<SharedService>, Json(selection)| {
        run_blocking(move || handler(&service, selection))
    })
}

/// The body is raw texels, since a PNG round trip would take longer than the previewed encoding.
impl<Metadata: Serialize> IntoResponse for MipResponse<Metadata> {
    fn into_response(self) -> Response {
        let metadata = serde_json::to_string(&self.metadata).expect("metadata has string keys");
        ([("mipwave-about", metadata)], self.rgba).into_response()
    }
}
