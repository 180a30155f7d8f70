//! How the program is linked, which matters because an agent starts it before every tool call.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = std::env::var("TARGET").unwrap_or_default();
    if target.ends_with("-linux-gnu") {
        // Relocating it would take a fifth of a hook's time. Its libraries, heap and stacks are still placed at random.
        println!("cargo::rustc-link-arg-bins=-no-pie");
    } else if target.ends_with("-windows-msvc") {
        // As much as elsewhere. A hook walks nested commands on the main thread.
        println!("cargo::rustc-link-arg-bins=/STACK:{}", 8 << 20);
    }
}
