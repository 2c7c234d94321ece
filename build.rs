fn main() {
    // A new file in an embedded folder changes no Rust source.
    println!("cargo::rerun-if-changed=src/catalog/operators");
    // A document may nest 1,000 deep, and Windows gives the main thread only 1 MiB of stack.
    if std::env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|env| env == "msvc") {
        println!("cargo::rustc-link-arg-bins=/STACK:8388608");
    }
}
