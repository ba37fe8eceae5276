//! The entry point, which registers the loader and the saver with the engine.

#![allow(unsafe_code, reason = "the bindings require an `unsafe impl` of every extension")]

use std::cell::RefCell;

use godot::classes::{ResourceLoader, ResourceSaver};
use godot::prelude::*;

use crate::loader::MipwaveLoader;
use crate::saver::MipwaveSaver;

thread_local! {
    /// What the main thread has registered, and must unregister before the library is unloaded.
    static REGISTERED: RefCell<Option<(Gd<MipwaveLoader>, Gd<MipwaveSaver>)>> = const { RefCell::new(None) };
}

struct Mipwave;

#[gdextension]
// SAFETY: the trait's contract binds the scripts that call the extension; it has no other terms.
unsafe impl ExtensionLibrary for Mipwave {
    fn on_stage_init(stage: InitStage) {
        if stage == InitStage::Scene {
            let loader = MipwaveLoader::new_gd();
            let saver = MipwaveSaver::new_gd();
            ResourceLoader::singleton().add_resource_format_loader(&loader);
            ResourceSaver::singleton().add_resource_format_saver(&saver);
            REGISTERED.set(Some((loader, saver)));
        }
    }

    fn on_stage_deinit(stage: InitStage) {
        if stage == InitStage::Scene
            && let Some((loader, saver)) = REGISTERED.take()
        {
            ResourceLoader::singleton().remove_resource_format_loader(&loader);
            ResourceSaver::singleton().remove_resource_format_saver(&saver);
        }
    }
}
