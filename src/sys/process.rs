//! Runs another program in the background: with a deadline, and no way to prompt.

use std::{
    ffi::OsStr,
    io::{Seek, Write},
    os::unix::{fs::FileExt, process::CommandExt},
    path::Path,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use rustix::process::{Pid, Signal, kill_process_group};

use super::{
    error::{Code, Error, IoContext, Result},
    files,
};

pub struct Finished {
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

/// A program that is not installed is an error with [`Code::NotInstalled`].
pub fn run(command: &mut Command, input: &str, deadline: Duration) -> Result<Finished> {
    run_streaming(command.process_group(0), input, deadline, &mut |_| {})
}

/// As [`run`], handing over each line of standard error as it comes. Ctrl-C reaches the program too.
pub fn run_streaming(
    command: &mut Command,
    input: &str,
    deadline: Duration,
    on_stderr_line: &mut dyn FnMut(&str),
) -> Result<Finished> {
    let name = command.get_program().to_string_lossy().into_owned();
    // Unnamed files in place of pipes: a grandchild that keeps one open cannot make us wait.
    let mut attempt = || -> std::io::Result<Option<Finished>> {
        let [mut stdin, stdout, stderr] = [tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?];
        stdin.write_all(input.as_bytes()).and_then(|()| stdin.rewind())?;
        let mut child =
            command.stdin(Stdio::from(stdin)).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;
        let end = Instant::now() + deadline;
        let (mut stderr_offset, mut buffer) = (0, [0; 4096]);
        let status = loop {
            let status = child.try_wait()?;
            while let length = stderr.read_at(&mut buffer, stderr_offset)?
                && let last_break = memchr::memrchr(b'\n', &buffer[..length])
                && let Some(end) = last_break.or((length == buffer.len()).then(|| length - 1))
            {
                for line in String::from_utf8_lossy(&buffer[..end]).lines() {
                    on_stderr_line(line);
                }
                stderr_offset += end as u64 + 1;
            }
            match status {
                Some(status) => break status,
                None if Instant::now() < end => std::thread::sleep(Duration::from_millis(5)),
                None => {
                    kill_process_group(Pid::from_child(&child), Signal::KILL).or_else(|_| child.kill())?;
                    child.wait()?;
                    return Ok(None);
                }
            }
        };
        let text = |mut file: std::fs::File| -> std::io::Result<String> {
            file.rewind()?;
            Ok(String::from_utf8_lossy(&files::read_stream(file, 0, files::MAX_INPUT)?).into_owned())
        };
        Ok(Some(Finished { succeeded: status.success(), stdout: text(stdout)?, stderr: text(stderr)? }))
    };
    let started = Instant::now();
    let result = attempt();
    tracing::debug!(program = name, elapsed = ?started.elapsed(), "ran a program");
    match result {
        Ok(Some(finished)) => Ok(finished),
        Ok(None) => {
            let message = format!("`{name}` did not finish within {} s", deadline.as_secs());
            Err(Error::new(Code::Timeout, message, "Try again later."))
        }
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => {
            let hint = "Install it, or put it on your PATH.";
            Err(Error::new(Code::NotInstalled, format!("`{name}` is not installed"), hint).with_source(cause))
        }
        Err(cause) => Err(Error::io("run", name.as_ref(), cause)),
    }
}

/// Starts this program again, with no parent and none of our pipes, so that an editor neither waits for it nor kills it.
pub fn detach(args: &[&OsStr], dir: &Path) -> Result<()> {
    let program = std::env::current_exe().during("find", "this program".as_ref())?;
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", r#""$@" &"#, "sh"]).arg(&program).args(args).current_dir(dir).process_group(0);
    shell.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status().during("start", &program)?;
    Ok(())
}

/// Ends this process after a while, whatever it is doing. Every write is safe against that.
pub fn exit_after(deadline: Duration, before_exit: impl FnOnce() + Send + 'static) {
    std::thread::spawn(move || {
        std::thread::sleep(deadline);
        before_exit();
        std::process::exit(0)
    });
}

/// Where the shell would find a program.
pub fn find(name: &str) -> Option<std::path::PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?).map(|dir| dir.join(name)).find(|file| file.is_file())
}
