//! Starts other programs. Every start goes through here, so that `--verbose` shows it.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::process::{Child, Command, Output, Stdio};

/// Starts the command with the streams that the caller has set.
pub(crate) fn spawn(command: &mut Command) -> io::Result<Child> {
    tracing::debug!("starting {}", command_line(command));
    command.spawn()
}

/// Runs the command to its end with `input` on its standard input, and gives all that it printed.
pub(crate) fn output(command: &mut Command, input: &[u8]) -> io::Result<Output> {
    command.stdin(if input.is_empty() { Stdio::null() } else { Stdio::piped() });
    let mut child = spawn(command.stdout(Stdio::piped()).stderr(Stdio::piped()))?;
    let output = std::thread::scope(|scope| {
        // On a thread of its own, since the program may fill a pipe before it has read all its input.
        if let Some(mut stdin) = child.stdin.take() {
            scope.spawn(move || stdin.write_all(input));
        }
        child.wait_with_output()
    })?;
    if !output.status.success() {
        tracing::debug!("{} ended with {}", command.get_program().display(), output.status);
    }
    Ok(output)
}

/// The trimmed standard output of a command that succeeds. If it fails, the error is the end of its standard error.
pub(crate) fn stdout(command: &mut Command) -> io::Result<String> {
    let output = output(command, &[])?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned());
    }
    let complaint = last_lines(&String::from_utf8_lossy(&output.stderr));
    Err(io::Error::other(complaint.unwrap_or_else(|| output.status.to_string())))
}

/// The last few lines of what a program printed, as one line without terminal escapes.
pub(crate) fn last_lines(printed: &str) -> Option<String> {
    const LINES: usize = 5;
    const BYTES: usize = 500;
    let plain = console::strip_ansi_codes(printed);
    let mut lines: Vec<_> = plain.rsplit(['\n', '\r']).map(str::trim).filter(|it| !it.is_empty()).take(LINES).collect();
    lines.reverse();
    let text = lines.join(" | ").replace(char::is_control, " ");
    let start = text.ceil_char_boundary(text.len().saturating_sub(BYTES));
    (!text.is_empty()).then(|| format!("{}{}", if start > 0 { "..." } else { "" }, &text[start..]))
}

/// The program and its arguments. Its environment is left out, since that is where secrets are passed.
fn command_line(command: &Command) -> String {
    let program = command.get_program().to_string_lossy();
    let shown = |word: &OsStr| crate::verbose::without_variable_value(&word.to_string_lossy());
    let arguments: Vec<String> = command.get_args().map(shown).collect();
    let arguments = if program == "git" { without_git_settings(&arguments) } else { &arguments[..] };
    format!("{program} {}", arguments.join(" "))
}

/// Git's arguments from its subcommand on. The settings before it are long, and the same in every call.
fn without_git_settings(arguments: &[String]) -> &[String] {
    match arguments {
        [option, _, rest @ ..] if option == "-c" => without_git_settings(rest),
        [option, rest @ ..] if option.starts_with("--") && !rest.is_empty() => without_git_settings(rest),
        _ => arguments,
    }
}
