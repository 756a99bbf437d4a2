//! Finding the ready model, which comes with relata.

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::checkpoint::MANIFEST;
use crate::error::{Error, Result};

/// The name that opens the ready model wherever a path is taken.
pub const ENGLISH: &str = "english";

/// `path` itself, unless it is the name [`ENGLISH`] and no file or folder has that name. Then it is
/// the ready model's folder, which is looked for around the program or library that holds this code.
///
/// Whatever opens a model calls this, so you need it only to learn where that folder is.
///
/// ```
/// use std::path::Path;
///
/// assert_eq!(relata::model::locate("my/model")?, Path::new("my/model"));
/// # Ok::<(), relata::Error>(())
/// ```
pub fn locate(path: impl AsRef<Path>) -> Result<PathBuf> {
    let path = path.as_ref();
    if path.as_os_str() != ENGLISH || path.symlink_metadata().is_ok() {
        return Ok(path.to_owned());
    }
    let home =
        folder_of_this_code().map_err(|error| error.within("looking for the ready model"))?;
    let places = Vec::from_iter(model_folders(&home).map(|models| models.join(ENGLISH)));
    places.iter().find(|place| place.join(MANIFEST).is_file()).cloned().ok_or_else(|| {
        let places = Vec::from_iter(places.iter().map(|place| place.display().to_string()));
        let message = format!(
            "no such file or folder, and the ready model is not at {}. It comes with `make install` \
             and the archive, and for Java as relata-english.jar",
            places.join(" or ")
        );
        Error::io(path, io::Error::new(io::ErrorKind::NotFound, message))
    })
}

/// Beside the code, as in the Python package; in an installation; and in a checkout.
fn model_folders(home: &Path) -> impl Iterator<Item = PathBuf> {
    let is_installed = ["bin", "lib", "lib64"].iter().any(|name| home.ends_with(name));
    let installed =
        home.parent().filter(|_| is_installed).map(|prefix| prefix.join("share/relata/models"));
    // Only code in Cargo's output looks further, so an installation never borrows a checkout's model.
    let output = home.ancestors().take(2).find(|folder| folder.join(".cargo-lock").exists());
    let checkouts = output.into_iter().flat_map(|output| {
        output.ancestors().nth(2).into_iter().chain([Path::new(env!("CARGO_MANIFEST_DIR"))])
    });
    let folders = installed.into_iter().chain(checkouts.map(|checkout| checkout.join("models")));
    [home.join("models")].into_iter().chain(folders)
}

/// The kernel's own record is absolute and free of links, even if the library was loaded by a
/// relative path and the process has changed its directory since.
fn folder_of_this_code() -> Result<PathBuf> {
    let record = Path::new("/proc/self/maps");
    let maps = std::fs::read(record).map_err(|cause| Error::io(record, cause))?;
    let address = folder_of_this_code as *const () as usize;
    let file = maps.split(|&byte| byte == b'\n').find_map(|line| mapped_file(line, address));
    let folder = file.and_then(Path::parent).map(Path::to_owned);
    folder.ok_or_else(|| Error::io(record, io::ErrorKind::NotFound.into()))
}

/// From `start-end permissions offset device inode path`, if that range holds `address`.
fn mapped_file(line: &[u8], address: usize) -> Option<&Path> {
    let range = str::from_utf8(line.split(|&byte| byte == b' ').next()?).ok()?;
    let (start, end) = range.split_once('-')?;
    let [start, end] = [start, end].map(|bound| usize::from_str_radix(bound, 16).ok());
    let path = &line[line.iter().position(|&byte| byte == b'/')?..];
    (start?..end?).contains(&address).then(|| OsStr::from_bytes(path).as_ref())
}
