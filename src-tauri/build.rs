fn main() {
    println!("cargo::rerun-if-changed=src-tauri/build.rs");
    enlarge_stack_on_windows();
    pack_relocations_on_linux();
    #[cfg(feature = "desktop")]
    desktop();
}

/// The main thread gets 8 MiB on Linux and macOS, but only 1 or 2 on Windows, which a debug build's commands overflow.
fn enlarge_stack_on_windows() {
    const STACK: usize = 8 << 20;
    let target = std::env::var("TARGET").unwrap_or_default();
    if target.ends_with("-windows-msvc") {
        println!("cargo::rustc-link-arg-bins=/STACK:{STACK}");
    } else if target.contains("-windows-gnu") {
        println!("cargo::rustc-link-arg-bins=-Wl,--stack,{STACK}");
    }
}

/// A program lists the addresses that must be adjusted when it starts, and that list stays in its memory. Packing it saves
/// about 3 MiB. Only glibc 2.36 and later can start such a program, so it is done where the build itself uses one of those.
fn pack_relocations_on_linux() {
    let [host, target] = ["HOST", "TARGET"].map(|name| std::env::var(name).unwrap_or_default());
    if host == target && target.ends_with("-linux-gnu") && glibc_version() >= Some((2, 36)) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
}

fn glibc_version() -> Option<(u32, u32)> {
    let printed = std::process::Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?.stdout;
    let mut numbers = str::from_utf8(&printed).ok()?.trim().strip_prefix("glibc ")?.split('.');
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}

#[cfg(feature = "desktop")]
fn desktop() {
    // Tauri notices an edited file there but not a new one, and Vite gives changed files new names.
    println!("cargo::rerun-if-changed=ui/dist");
    println!("cargo::rerun-if-changed=icons");
    println!("cargo::rerun-if-changed=src-tauri/capabilities");

    if !std::path::Path::new("ui/dist/index.html").exists() && !build_ui() {
        println!("cargo::error=The window's files could not be built: `npm ci && npm run build` failed in ui/.");
        println!("cargo::error=That needs Node.js 20.19 or later. `scripts/run` installs one.");
        println!("cargo::error=To build without the window, pass --no-default-features.");
        return;
    }
    let attributes = tauri_build::Attributes::new().capabilities_path_pattern("src-tauri/capabilities/*.json");
    if let Err(error) = tauri_build::try_build(attributes) {
        panic!("{error:#}");
    }
}

/// For a fresh checkout, which is all that `cargo install --git` has.
#[cfg(feature = "desktop")]
fn build_ui() -> bool {
    [&["ci", "--include=dev", "--no-audit", "--no-fund"][..], &["run", "build"]].iter().all(|arguments| {
        let mut npm = std::process::Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
        // Cargo reads a build script's output as instructions.
        npm.args(*arguments).current_dir("ui").stdout(std::io::stderr()).status().is_ok_and(|status| status.success())
    })
}
