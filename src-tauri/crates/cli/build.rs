//! How the program is linked, which matters because an agent starts it before every tool call.

fn main() {
    println!("cargo::rerun-if-changed=hook.ld");
    let target = variable("TARGET");
    if target.ends_with("-linux-gnu") {
        // Relocating it would take a fifth of a hook's time. Its libraries, heap and stacks are still placed at random.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        if variable("PROFILE") == "release" && uses_rusts_linker(&target) {
            // A hook then maps a few stretches of the program, and loads one shared library less.
            println!("cargo::rustc-link-arg-bins=-T{}/hook.ld", variable("CARGO_MANIFEST_DIR"));
            println!("cargo::rustc-link-lib=static:+whole-archive,-bundle=gcc_eh");
        }
    } else if target.ends_with("-windows-msvc") {
        // As much as elsewhere. A hook walks nested commands on the main thread.
        println!("cargo::rustc-link-arg-bins=/STACK:{}", 8 << 20);
    }
}

/// Others, such as mold and gold, cannot read `hook.ld`.
fn uses_rusts_linker(target: &str) -> bool {
    let is_replaced = ["RUSTC_LINKER", "MOLD_PATH"].iter().any(|name| !variable(name).is_empty());
    target.starts_with("x86_64-") && !is_replaced && !variable("CARGO_ENCODED_RUSTFLAGS").contains("link")
}

fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_default()
}
