//! Starts child processes, and runs them to their end.

use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use regraft_base::error::{ProcessError, Result};
use regraft_base::threads;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// One of this program's hidden commands, which is killed when its parent dies. The kernel takes the
/// thread that spawns it for the parent, so that thread must stay for as long as it is needed.
pub fn own_command(name: &str) -> io::Result<Command> {
    let mut command = own_command_that_outlives(name)?;
    kill_with_parent(&mut command);
    Ok(command)
}

/// For a hidden command that has to clean up after a parent that was killed, and then ends by itself.
///
/// It gets no secret from the environment, leaves no core file in a repository, and does not hear
/// the terminal's Ctrl-C.
pub fn own_command_that_outlives(name: &str) -> io::Result<Command> {
    // Unlike the path of the binary, this outlives an upgrade.
    let own_image = Path::new("/proc/self/exe");
    let program = if own_image.exists() { own_image.to_owned() } else { std::env::current_exe()? };
    let mut command = Command::new(program);
    command.arg0("regraft").arg(name).env_clear().current_dir("/").process_group(0);
    command.env(threads::COUNT_VARIABLE, threads::count().to_string());
    Ok(command)
}

#[cfg(target_os = "linux")]
fn kill_with_parent(command: &mut Command) {
    use rustix::process::{Signal, getpid, getppid, set_parent_process_death_signal};

    let parent = getpid();
    let ask_for_signal = move || {
        set_parent_process_death_signal(Some(Signal::KILL))?;
        // No signal comes for a parent that has died already.
        if getppid() == Some(parent) { Ok(()) } else { Err(rustix::io::Errno::SRCH.into()) }
    };
    // SAFETY: it makes two system calls, and neither allocates nor locks.
    unsafe { command.pre_exec(ask_for_signal) };
}

#[cfg(not(target_os = "linux"))]
fn kill_with_parent(_: &mut Command) {}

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

/// Gives it `question` as JSON, and reads its answer likewise.
pub fn ask<T: DeserializeOwned>(
    command: &mut Command,
    question: &impl Serialize,
    limit: Duration,
) -> io::Result<T> {
    let output = output(command, Some(&serde_json::to_vec(question)?), Some(limit))?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        let last_words = complaint.lines().find(|line| !line.is_empty()).unwrap_or("no message");
        return Err(io::Error::other(format!("{} ({last_words})", output.status)));
    }
    Ok(serde_json::from_slice(&output.stdout)?)
}

/// Like [`ask`], for a child that takes its time, and writes to this process's stderr meanwhile.
pub fn ask_aloud<T: DeserializeOwned>(
    command: &mut Command,
    question: &impl Serialize,
) -> io::Result<T> {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    child.stdin.take().expect("it is a pipe").write_all(&serde_json::to_vec(question)?)?;
    let Output { status, stdout, .. } = child.wait_with_output()?;
    if status.success() {
        Ok(serde_json::from_slice(&stdout)?)
    } else {
        Err(io::Error::other(status.to_string()))
    }
}

/// The child's side of [`ask`].
pub fn answer<Q: DeserializeOwned, A: Serialize>(work: impl FnOnce(Q) -> Result<A>) -> Result<()> {
    let input = read_all(Some(io::stdin())).map_err(ProcessError::Output)?;
    let question =
        serde_json::from_slice(&input).map_err(|error| ProcessError::Output(error.into()))?;
    drop(input);
    let json = serde_json::to_vec(&work(question)?).expect("an answer has only string keys");
    Ok(io::stdout().write_all(&json).map_err(ProcessError::Output)?)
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
    #[cfg(target_os = "linux")]
    fn kills_a_child_whose_parent_is_gone() {
        use std::os::unix::process::ExitStatusExt;

        let mut command = Command::new("sleep");
        kill_with_parent(command.arg("60"));
        let mut child = thread::spawn(move || command.spawn()).join().unwrap().unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(libc::SIGKILL));
    }

    #[test]
    fn ends_a_child_that_outlasts_its_limit() {
        let error =
            output(Command::new("sleep").arg("600"), None, Some(Duration::ZERO)).unwrap_err();
        assert_eq!(error.kind(), io::ErrorKind::TimedOut);
    }
}
