//! Starting other programs and being started, where Windows differs: consoles and arguments.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;

use super::files::Look;

/// Our own arguments. PowerShell 5.1 completes a folder as `'.\my run\'`, and hands that over with a quote in place of
/// the last backslash, which is taken off here.
pub fn arguments() -> Vec<OsString> {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    if cfg!(windows)
        && let Some(last) = arguments.last_mut()
        && let Some(folder) = last.to_str().and_then(|text| text.strip_suffix('"'))
        && folder.contains('\\')
        && Path::new(folder).is_a_folder()
    {
        *last = folder.into();
    }
    arguments
}

/// `Command::new`, but on Windows the program opens no console window. It shares our console while we have one, so
/// that Ctrl+C reaches it and ssh can ask there.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    #[cfg_attr(not(windows), allow(unused_mut, reason = "only Windows needs a flag"))]
    let mut command = Command::new(program);
    #[cfg(windows)]
    if console_users() == 0 {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
    }
    command
}

/// Closes the console that Windows opened for us alone, as after a double click. A terminal's console stays.
/// Tells whether what we print can no longer be seen.
pub fn close_own_console() -> bool {
    #[cfg(windows)]
    if console_users() <= 1 {
        use std::io::{IsTerminal, stderr, stdin, stdout};

        use windows_sys::Win32::System::Console::{
            FreeConsole, STD_ERROR_HANDLE, STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, SetStdHandle,
        };
        let streams = [
            (STD_INPUT_HANDLE, stdin().is_terminal()),
            (STD_OUTPUT_HANDLE, stdout().is_terminal()),
            (STD_ERROR_HANDLE, stderr().is_terminal()),
        ];
        // The console's handles die with it, and their numbers could be given to a file that we open later.
        for (stream, is_of_console) in streams {
            if is_of_console {
                // SAFETY: the null handle stands for no stream, and the standard library expects it.
                unsafe { SetStdHandle(stream, std::ptr::null_mut()) };
            }
        }
        // SAFETY: it takes nothing, and does nothing without a console.
        unsafe { FreeConsole() };
        return true;
    }
    false
}

/// How many processes share our console; none if we have no console.
#[cfg(windows)]
fn console_users() -> u32 {
    let mut ids = [0; 1];
    // SAFETY: the length given is that of `ids`. A longer list is counted and not written.
    unsafe { windows_sys::Win32::System::Console::GetConsoleProcessList(ids.as_mut_ptr(), 1) }
}
