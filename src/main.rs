use std::process::ExitCode;

// Parsing is bound by allocation.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    regraft::run()
}
