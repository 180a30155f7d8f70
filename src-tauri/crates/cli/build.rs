//! An agent starts this program before every tool call, and relocating it would take a fifth of a hook's time. So on
//! Linux it has a fixed address. Its libraries, heap and stacks are still placed at random.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = std::env::var("TARGET").unwrap_or_default();
    if target.ends_with("-linux-gnu") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
