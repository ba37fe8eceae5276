//! The kinds of resources in a cache: textures, and with the feature `world`, terrain.

pub use self::kinds::{Resource, as_texture, as_texture_mut, wrap_texture};

#[cfg(feature = "world")]
mod kinds {
    use crate::scheduler::Either;
    use crate::texture::TextureLoader;
    use crate::world::WorldLoader;

    pub type Resource = Either<TextureLoader, WorldLoader>;

    pub fn wrap_texture(loader: TextureLoader) -> Resource {
        Either::First(loader)
    }

    #[inline]
    pub fn as_texture(resource: &Resource) -> Option<&TextureLoader> {
        resource.as_first()
    }

    #[inline]
    pub fn as_texture_mut(resource: &mut Resource) -> Option<&mut TextureLoader> {
        if let Either::First(loader) = resource { Some(loader) } else { None }
    }
}

#[cfg(not(feature = "world"))]
mod kinds {
    pub type Resource = crate::texture::TextureLoader;

    pub fn wrap_texture(loader: Resource) -> Resource {
        loader
    }

    #[inline]
    pub fn as_texture(resource: &Resource) -> Option<&Resource> {
        Some(resource)
    }

    #[inline]
    pub fn as_texture_mut(resource: &mut Resource) -> Option<&mut Resource> {
        Some(resource)
    }
}
