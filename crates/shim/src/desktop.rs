//! Starts the desktop app for an assistant that needs it.

use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{env, io, thread};

use postern_base::lock;

use crate::relay::log;
use crate::{Home, swarm};

/// An app that dies as it starts is not started again for this long.
const PAUSE_BETWEEN_STARTS: Duration = Duration::from_secs(30);

pub(crate) struct Launcher {
    program: PathBuf,
    latest: Mutex<Option<Attempt>>,
}

struct Attempt {
    at: Instant,
    /// Waits for the app, so that it leaves no zombie. `None` if it could not be started.
    reaper: Option<thread::JoinHandle<()>>,
}

impl Launcher {
    pub(crate) fn new(program: PathBuf) -> Self {
        Self { program, latest: Mutex::default() }
    }

    pub(crate) fn beside_this_program() -> Option<Self> {
        let shim = env::current_exe().ok()?;
        // macOS reports the symbolic link that the shim was started through, not the file in the app's bundle.
        let shim = if cfg!(windows) { shim } else { shim.canonicalize().ok()? };
        Some(Self::new(shim.with_file_name(format!("postern-desktop{}", env::consts::EXE_SUFFIX))))
    }

    /// Starts the app unless that was tried a moment ago. Returns whether it is now on its way.
    pub(crate) fn start(&self, home: &Home) -> bool {
        let mut latest = lock(&self.latest);
        let due = latest.as_ref().is_none_or(|attempt| attempt.at.elapsed() >= PAUSE_BETWEEN_STARTS);
        if due && self.program.is_file() {
            let reaper = self.spawn(home).inspect_err(|error| log(format_args!("cannot start the app: {error}"))).ok();
            *latest = Some(Attempt { at: Instant::now(), reaper });
        }
        latest.as_ref().and_then(|attempt| attempt.reaper.as_ref()).is_some_and(|reaper| !reaper.is_finished())
    }

    fn spawn(&self, home: &Home) -> io::Result<thread::JoinHandle<()>> {
        let mut command = Command::new(&self.program);
        command.arg("--hidden").stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        command.envs(home.desktop_session().into_iter().filter(|(name, _)| env::var_os(name).is_none()));
        // One assistant's variables must not become the settings of the whole app.
        for name in swarm::variables().keys() {
            command.env_remove(name);
        }
        let mut app = spawn_detached(&mut command)?;
        thread::Builder::new().spawn(move || drop(app.wait()))
    }
}

/// In a process group of its own, the app survives the signal with which an assistant ends the shim's.
#[cfg(unix)]
fn spawn_detached(command: &mut Command) -> io::Result<Child> {
    std::os::unix::process::CommandExt::process_group(command, 0).spawn()
}

#[cfg(windows)]
fn spawn_detached(command: &mut Command) -> io::Result<Child> {
    use std::os::windows::io::AsRawHandle;
    use std::os::windows::process::CommandExt;

    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
    use windows_sys::Win32::System::Threading::{
        CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, DETACHED_PROCESS,
    };

    // A child gets every inheritable handle, whatever its own stdio is. The app would hold the assistant's pipes open.
    for handle in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: the call takes no pointer to memory, and merely fails on a handle that is not valid.
        #[allow(unsafe_code)]
        unsafe {
            SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0)
        };
    }
    // An assistant's job object ends all its members with it, but not every job lets a process leave.
    let detached = DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP;
    let outside_the_job = command.creation_flags(detached | CREATE_BREAKAWAY_FROM_JOB).spawn();
    outside_the_job.or_else(|_| command.creation_flags(detached).spawn())
}
