//! Opens Recall's three windows.
//!
//! Invariant: a window exists only once it is asked for, since a webview costs more memory than all the rest. It can
//! never show anything but Recall's own pages.

mod placement;
pub mod popover;

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use recall_core::{ChatId, Result};
use serde::{Deserialize, Serialize};
use tauri::webview::{NewWindowResponse, PageLoadEvent};
use tauri::{AppHandle, Manager, WebviewUrl, WebviewWindow, WebviewWindowBuilder, WindowEvent, Wry};
use ts_rs::TS;

use crate::events::{self, Event};
use crate::language::{self, t};
use crate::{in_background, locked};

#[derive(Clone, Copy, Debug, PartialEq, Eq, TS)]
#[ts(rename_all = "lowercase")]
pub enum WindowKind {
    Main,
    Popover,
    Setup,
}

impl WindowKind {
    fn label(self) -> &'static str {
        match self {
            Self::Main => "main",
            Self::Popover => "popover",
            Self::Setup => "setup",
        }
    }

    fn find(self, app: &AppHandle) -> Option<WebviewWindow> {
        app.get_webview_window(self.label())
    }
}

/// A place in the main window.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(tag = "view", rename_all = "lowercase")]
pub enum Destination {
    Now,
    Land,
    Chats {
        #[ts(optional)]
        chat: Option<ChatId>,
        #[ts(optional)]
        query: Option<String>,
        #[ts(optional)]
        project: Option<String>,
        /// The message of `chat` to scroll to.
        #[ts(optional)]
        seq: Option<u32>,
    },
    Memory {
        #[ts(optional)]
        note: Option<String>,
    },
    Costs,
    Projects,
    Roots,
    Settings,
}

/// Where the main window should go next. It is fetched, since a window that is still loading hears no event.
#[derive(Default)]
pub struct NextDestination(Mutex<Option<Destination>>);

impl NextDestination {
    pub fn take(&self) -> Option<Destination> {
        locked(&self.0).take()
    }
}

/// With no destination, an open window stays where it is.
pub fn open_main(app: &AppHandle, destination: Option<Destination>) -> Result<()> {
    *locked(&app.state::<NextDestination>().0) = destination;
    events::send(app, Event::Navigate);
    open(app, WindowKind::Main, |window| window.title("Recall").inner_size(1120., 740.).min_inner_size(860., 520.))
}

pub fn open_setup(app: &AppHandle) -> Result<()> {
    open(app, WindowKind::Setup, |window| {
        window.title(t!("set-up-recall")).inner_size(760., 600.).min_inner_size(680., 500.).maximizable(false)
    })
}

pub fn close(window: &WebviewWindow) -> Result<()> {
    if window.label() == WindowKind::Popover.label() { popover::hide(window) } else { Ok(window.close()?) }
}

/// The next try to close the window asks about its draft first. The one after that closes it, in case its page hangs.
pub fn hold(window: &WebviewWindow, has_draft: bool) {
    let mut held = locked(&WITH_DRAFTS);
    _ = if has_draft { held.insert(window.label().to_owned()) } else { held.remove(window.label()) };
}

static WITH_DRAFTS: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

type Builder<'a> = WebviewWindowBuilder<'a, Wry, AppHandle>;

fn open(app: &AppHandle, kind: WindowKind, shape: fn(Builder) -> Builder) -> Result<()> {
    show_in_dock(app, true);
    if let Some(window) = kind.find(app) {
        return bring_forward(&window);
    }
    let window = shape(builder(app, kind)).center().prevent_overflow().build()?;
    let app = app.clone();
    window.on_window_event(move |event| {
        if let WindowEvent::CloseRequested { api, .. } = event
            && locked(&WITH_DRAFTS).remove(kind.label())
        {
            api.prevent_close();
            events::send(&app, Event::CloseRefused);
        } else if matches!(event, WindowEvent::Destroyed) {
            let mut others = [WindowKind::Main, WindowKind::Setup].into_iter().filter(|other| *other != kind);
            show_in_dock(&app, others.any(|other| other.find(&app).is_some()));
        }
    });
    Ok(())
}

/// The window stays hidden until its page has loaded, so that a dark desktop sees no white flash.
fn builder(app: &AppHandle, kind: WindowKind) -> Builder<'_> {
    let page = format!("index.html?language={}", language::chosen().tag);
    WebviewWindowBuilder::new(app, kind.label(), WebviewUrl::App(page.into()))
        .visible(false)
        .on_navigation(is_own_page)
        .on_new_window(|_, _| NewWindowResponse::Deny)
        .on_page_load(|window, load| {
            if load.event() == PageLoadEvent::Finished {
                in_background(&window.app_handle().clone(), move |_| bring_forward(&window));
            }
        })
}

fn bring_forward(window: &WebviewWindow) -> Result<()> {
    window.unminimize()?;
    window.show()?;
    // GTK shows the window a moment later, and until then a request for the focus is dropped.
    let asked = Instant::now();
    while !window.is_visible()? && asked.elapsed() < Duration::from_secs(2) {
        std::thread::sleep(Duration::from_millis(5));
    }
    Ok(window.set_focus()?)
}

/// Windows has no custom schemes, so Tauri serves the pages from a made-up host there.
fn is_own_page(address: &tauri::Url) -> bool {
    let own = if cfg!(windows) { ("http", "tauri.localhost") } else { ("tauri", "localhost") };
    (address.scheme(), address.host_str().unwrap_or_default()) == own
}

/// Recall has a Dock icon only while it has an ordinary window.
#[cfg(target_os = "macos")]
pub fn show_in_dock(app: &AppHandle, shown: bool) {
    use tauri::ActivationPolicy::{Accessory, Regular};
    crate::logged(app.set_activation_policy(if shown { Regular } else { Accessory }));
}

#[cfg(not(target_os = "macos"))]
pub fn show_in_dock(_: &AppHandle, _: bool) {}
