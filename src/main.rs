use std::process::ExitCode;

fn main() -> ExitCode {
    regraft::run()
}
