//! The tray app. It runs the engine, and shows what that answers in a menu and three windows.
//!
//! Invariant: the main thread only draws. Whatever touches a store or opens a window runs on another.
#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod commands;
mod drafts;
mod events;
mod glance;
mod landing;
mod language;
mod launch;
mod login;
mod machines;
mod notifications;
mod outside;
#[cfg(target_os = "linux")]
mod renewal;
mod shortcut;
mod tray;
#[cfg(debug_assertions)]
mod ui_folder;
mod windows;
mod wizard;
mod wording;

use std::process::ExitCode;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard};

use clap::Parser;
use recall_core::{Audience, Environment, Error, Result};
use recall_engine::Request;
use tauri::{AppHandle, Manager, RunEvent};

use crate::launch::Launch;

/// Shared by whatever the person has set going, so that the app can tell when all of that is done.
static WORK: RwLock<()> = RwLock::new(());

fn main() -> ExitCode {
    let Err(error) = run(Launch::parse()) else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}

fn run(launch: Launch) -> Result<()> {
    #[cfg(target_os = "linux")]
    if launch.renewed.is_some() {
        renewal::adopt_children();
    }
    let request = Request::new(recall_engine::this_process()?, Audience::Person);
    launch::need_display(request.environment())?;
    recall_engine::log::start(request.places());
    language::follow_system();

    let app = tauri::Builder::default()
        .plugin(tauri_plugin_single_instance::init(|app, arguments, _| {
            in_background(app, |app| Launch::try_parse_from(arguments)?.again(app));
        }))
        .manage(Arc::new(request.environment().clone()))
        .manage(landing::Landings::default())
        .manage(drafts::Drafts::default())
        .manage(windows::NextDestination::default())
        .manage(windows::popover::Popover::default())
        .invoke_handler(commands::handler())
        .build(context(&request))?;

    app.run(move |app, event| match event {
        RunEvent::Ready => {
            if let Err(error) = start(app, launch.clone()) {
                eprintln!("error: {error}");
                app.exit(1);
            }
        }
        // The last window has closed, and Recall lives on in the tray.
        RunEvent::ExitRequested { code: None, api, .. } if tray::exists(app) => api.prevent_exit(),
        #[cfg(target_os = "linux")]
        RunEvent::WindowEvent { event: tauri::WindowEvent::Destroyed, .. } => renewal::after_a_window(app),
        RunEvent::Exit => wizard::wait(),
        #[cfg(target_os = "macos")]
        RunEvent::Reopen { .. } => in_background(app, |app| windows::open_main(app, None)),
        _ => {}
    });
    Ok(())
}

fn start(app: &AppHandle, launch: Launch) -> Result<()> {
    windows::show_in_dock(app, false);
    logged(tray::create(app));
    glance::follow_engine(app, launch.renewed.as_ref().map(|it| it.announced.clone()).unwrap_or_default())?;
    in_background(app, move |app| launch.first(app));
    Ok(())
}

/// A request that the person makes now.
fn request(app: &AppHandle) -> Request {
    Request::new(Arc::clone(&app.state::<Arc<Environment>>()), Audience::Person)
}

fn context(request: &Request) -> tauri::Context {
    let mut context = tauri::generate_context!();
    // There is one instance for each data folder, so that the demo can run beside the real thing.
    let folder = xxhash_rust::xxh3::xxh3_64(request.places().data.as_os_str().as_encoded_bytes());
    context.config_mut().identifier += &format!(".h{folder:x}");
    #[cfg(debug_assertions)]
    if let Some(folder) = request.environment().path("RECALL_UI") {
        context.set_assets(Box::new(ui_folder::UiFolder(folder)));
    }
    context
}

fn in_background(app: &AppHandle, work: impl FnOnce(&AppHandle) -> Result<()> + Send + 'static) {
    let app = app.clone();
    tauri::async_runtime::spawn_blocking(move || {
        let _working = working();
        logged(work(&app));
    });
}

fn working() -> RwLockReadGuard<'static, ()> {
    WORK.read().unwrap_or_else(PoisonError::into_inner)
}

/// For a failure that no window is waiting to hear of. `recall doctor` reads the log.
fn logged(outcome: Result<(), impl Into<Error>>) {
    if let Err(error) = outcome {
        tracing::warn!("{}", error.into());
    }
}

/// No lock here guards a value that a panic could leave half changed.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
