//! `include/relata.h` is what cbindgen makes of `src/ffi`.

use std::path::Path;
use std::{env, fs};

#[test]
fn the_header_is_fresh() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    let bindings = cbindgen::Builder::new()
        .with_config(config)
        .with_src(root.join("src/ffi/mod.rs"))
        .generate();
    let (mut fresh, path) = (Vec::new(), root.join("include/relata.h"));
    bindings.unwrap().write(&mut fresh);
    if env::var_os("RELATA_WRITE_HEADER").is_some() {
        fs::write(&path, &fresh).unwrap();
    }
    assert!(fs::read(path).unwrap() == fresh, "include/relata.h is stale: run `make header`");
}
