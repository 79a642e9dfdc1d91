//! A home that the app has run stays the app's. There the owner is whoever is at the window, so no other process serves
//! it, signs in for it, or goes by settings that the owner has not confirmed. Its functions block.

use crate::config::{ConfirmedSettings, CurrentConfig, review};
use crate::mode::Mode;
use crate::sealing::Seal;
use crate::state::State;
use crate::{Code, Config, Problem, Result, SettingChange};

/// A setting in `state.db`.
const MARK: &str = "run_by_app";

pub(crate) fn is_run_by_app(state: &State) -> Result<bool> {
    Ok(state.setting(MARK)?.unwrap_or(false))
}

/// The app makes a home its own by starting on it. Gives whether the home is the app's.
pub(crate) fn claim(mode: Mode, state: &State, seal: &Seal) -> Result<bool> {
    let was_marked = is_run_by_app(state)?;
    let is_the_apps = was_marked || mode == Mode::Desktop || seal.is_the_apps();
    if is_the_apps && !was_marked {
        state.set_setting(MARK, true)?;
    }
    if is_the_apps && mode == Mode::Headless {
        return Err(Problem::new(
            Code::NotAllowed,
            "The Postern app runs this home, so `postern serve` cannot. Open the app, and connect assistants there. \
             To serve without a screen, set POSTERN_HOME to a new folder and give it a config.yaml of its own.",
        ));
    }
    Ok(is_the_apps)
}

/// The settings that a process on the app's home goes by, where `written` is what the file says. Also what the owner
/// must confirm before the app goes online.
pub(crate) fn settle(
    mode: Mode,
    confirmed: &ConfirmedSettings,
    written: Config,
    seal: &Seal,
) -> Result<(CurrentConfig, Vec<SettingChange>)> {
    let last = confirmed.settings(&written)?;
    if let Some(last) = last.as_ref().filter(|last| mode != Mode::Desktop && last.path != written.path) {
        let message = format!(
            "The Postern app runs this database with the settings in {}, and no other file can be used with it. If you \
             have moved that file, open the app once.",
            last.path.display()
        );
        return Err(Problem::new(Code::NotAllowed, message));
    }
    // A home that the app has sealed before has lost its record, so nothing says that the file is as the owner left it.
    let unknown = if last.is_none() && seal.is_old && seal.is_the_apps() {
        let defaults = Config { path: written.path.clone(), file: Default::default() };
        review(&defaults, written.clone()).waiting
    } else {
        Vec::new()
    };
    let mut unconfirmed = if last.is_some() || !unknown.is_empty() { confirmed.new_variables()? } else { Vec::new() };
    unconfirmed.extend(unknown);
    let current = CurrentConfig::new(match last {
        Some(last) => review(&last, written).in_force,
        None => written,
    });
    if mode != Mode::Desktop {
        // Whoever starts a process chooses its variables, and so where it connects and which certificates it trusts.
        current.set_offline(Some(needs_the_app()));
    } else if !unconfirmed.is_empty() {
        let message = "Postern was started with settings that you have not confirmed, so it connects to no server. \
                       Allow them in its window, or quit Postern and open it again in the usual way.";
        current.set_offline(Some(Problem::new(Code::Unconfirmed, message)));
    }
    Ok((current, unconfirmed))
}

pub(crate) fn needs_the_app() -> Problem {
    let message = "The Postern app runs this home, and this command needs it to be open. Nothing was done. Open the \
                   app, and run the command again.";
    Problem::new(Code::NotAllowed, message)
}
