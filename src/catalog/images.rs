//! What an image's name says of its program.

/// The name of an image, without its registry, folders, tag or digest.
pub fn program(image: &str) -> &str {
    let name = image.rsplit('/').next().unwrap_or(image);
    name.split([':', '@']).next().unwrap_or(name)
}
