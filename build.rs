fn main() {
    // A new file in an embedded folder changes no Rust source.
    println!("cargo::rerun-if-changed=src/operators/builtin");
}
