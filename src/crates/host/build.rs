//! Compiles the eBPF program, for the feature that asks for it.

use std::env;
use std::path::Path;
use std::process::Command;

const SOURCE: &str = "sandbox/ebpf/guard.bpf.c";

fn main() {
    println!("cargo::rerun-if-changed={SOURCE}");
    println!("cargo::rerun-if-env-changed=CLANG");
    if env::var_os("CARGO_FEATURE_EBPF").is_none() {
        return;
    }
    let object = Path::new(&env::var_os("OUT_DIR").expect("cargo sets it")).join("guard.bpf.o");
    let mut clang = Command::new(env::var_os("CLANG").unwrap_or("clang".into()));
    // The debug information becomes the types by which the loader fits it to a kernel.
    clang.args(["-target", "bpf", "-O2", "-g", "-Wall", "-Wextra", "-c", SOURCE, "-o"]);
    match clang.arg(object).output() {
        Ok(output) => {
            let level = if output.status.success() { "warning" } else { "error" };
            for line in String::from_utf8_lossy(&output.stderr).lines() {
                println!("cargo::{level}={line}");
            }
        }
        Err(error) => {
            println!("cargo::error=the feature `ebpf` needs clang, on PATH or in CLANG: {error}")
        }
    }
}
