//! Starts child processes, and runs them to their end.

use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use crate::threads;

/// One of this program's hidden commands. It gets no secret from the environment, leaves no core
/// file in a repository, and does not hear the terminal's Ctrl-C.
pub fn own_command(name: &str) -> io::Result<Command> {
    // Unlike the path of the binary, this outlives an upgrade.
    let own_image = Path::new("/proc/self/exe");
    let program = if own_image.exists() { own_image.to_owned() } else { std::env::current_exe()? };
    let mut command = Command::new(program);
    command.arg0("regraft").arg(name).env_clear().current_dir("/").process_group(0);
    command.env(threads::COUNT_VARIABLE, threads::count().to_string());
    Ok(command)
}

/// Feeds it `input` and collects what it prints. Past `limit` it is killed, and this is an error.
pub fn output(
    command: &mut Command,
    input: Option<&[u8]>,
    limit: Option<Duration>,
) -> io::Result<Output> {
    if input.is_some() {
        command.stdin(Stdio::piped());
    }
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    let (still_printing, ended) = mpsc::channel::<()>();
    thread::scope(|scope| {
        if let Some((mut stdin, input)) = stdin.zip(input) {
            // A child that stops reading says why by its status.
            scope.spawn(move || stdin.write_all(input));
        }
        let stderr = scope.spawn(|| read_all(stderr));
        let stdout = scope.spawn(|| {
            let _until_the_end = still_printing;
            read_all(stdout)
        });
        if limit.is_some_and(|limit| ended.recv_timeout(limit) == Err(RecvTimeoutError::Timeout)) {
            child.kill()?;
            child.wait()?;
            return Err(io::ErrorKind::TimedOut.into());
        }
        let status = child.wait()?;
        let [stdout, stderr] =
            [stdout, stderr].map(|reader| reader.join().expect("reading does not panic"));
        Ok(Output { status, stdout: stdout?, stderr: stderr? })
    })
}

fn read_all(pipe: Option<impl Read>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    pipe.expect("it was asked to be a pipe").read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passes_more_than_a_pipe_holds() {
        let input = vec![7; 1 << 20];
        assert_eq!(output(&mut Command::new("cat"), Some(&input), None).unwrap().stdout, input);
    }

    #[test]
    fn ends_a_child_that_outlasts_its_limit() {
        let error =
            output(Command::new("sleep").arg("600"), None, Some(Duration::ZERO)).unwrap_err();
        assert_eq!(error.kind(), io::ErrorKind::TimedOut);
    }
}
