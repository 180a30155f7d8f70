//! The popover opens at the tray icon and closes when it loses the focus.
//!
//! Closing only hides it, so that it opens again at once. After some minutes unused it is destroyed.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use recall_core::Result;
use tauri::{AppHandle, LogicalSize, Manager, PhysicalPosition, WebviewWindow, WindowEvent};

use super::placement::{self, Area};
use super::{WindowKind, bring_forward, builder};
use crate::events::{self, Event};
use crate::language::t;
use crate::{locked, logged, tray};

const SIZE: LogicalSize<f64> = LogicalSize::new(380., 640.);
const KEPT_HIDDEN: Duration = Duration::from_secs(3 * 60);
/// A click on the icon, or the shortcut, takes the focus just before it is reported. It must not then reopen the window.
const ONE_GESTURE: Duration = Duration::from_millis(300);

#[derive(Default)]
pub struct Popover {
    hidden_at: Mutex<Option<Instant>>,
    /// Linux tells where the icon is only when it is clicked.
    last_click: Mutex<Option<PhysicalPosition<f64>>>,
}

pub fn toggle(app: &AppHandle, click: Option<PhysicalPosition<f64>>) -> Result<()> {
    let popover = app.state::<Popover>();
    if click.is_some() {
        *locked(&popover.last_click) = click;
    }
    let hidden_at = *locked(&popover.hidden_at);
    match (WindowKind::Popover.find(app), hidden_at) {
        (Some(window), None) => hide(&window),
        (_, Some(at)) if at.elapsed() < ONE_GESTURE => Ok(()),
        _ => open(app),
    }
}

#[cfg(target_os = "linux")]
pub fn last_click(app: &AppHandle) -> Option<(f64, f64)> {
    locked(&app.state::<Popover>().last_click).map(Into::into)
}

pub fn set_last_click(app: &AppHandle, click: Option<(f64, f64)>) {
    *locked(&app.state::<Popover>().last_click) = click.map(Into::into);
}

pub fn open(app: &AppHandle) -> Result<()> {
    *locked(&app.state::<Popover>().hidden_at) = None;
    let Some(window) = WindowKind::Popover.find(app) else { return place(&create(app)?) };
    place(&window)?;
    events::send(app, Event::PopoverOpened);
    bring_forward(&window)
}

pub fn hide(window: &WebviewWindow) -> Result<()> {
    let now = Instant::now();
    *locked(&window.state::<Popover>().hidden_at) = Some(now);
    window.hide()?;
    let window = window.clone();
    std::thread::spawn(move || {
        std::thread::sleep(KEPT_HIDDEN);
        let stayed_hidden = *locked(&window.state::<Popover>().hidden_at) == Some(now);
        if stayed_hidden {
            logged(window.destroy());
        }
    });
    Ok(())
}

fn create(app: &AppHandle) -> Result<WebviewWindow> {
    let window = builder(app, WindowKind::Popover)
        .title(t!("popover-title"))
        .inner_size(SIZE.width, SIZE.height)
        .resizable(false)
        .decorations(false)
        .always_on_top(true)
        .visible_on_all_workspaces(true)
        .skip_taskbar(true)
        .build()?;
    let own = window.clone();
    window.on_window_event(move |event| {
        if matches!(event, WindowEvent::Focused(false)) && own.is_visible().unwrap_or(false) {
            logged(hide(&own));
        }
    });
    Ok(window)
}

/// Wayland ignores the position, and puts the window where it likes.
fn place(window: &WebviewWindow) -> Result<()> {
    let last_click = *locked(&window.state::<Popover>().last_click);
    let icon = tray::position(window.app_handle()).or(last_click);
    let holds_icon = |monitor: &tauri::Monitor| {
        let (corner, size) = (monitor.position().cast::<f64>(), monitor.size().cast::<f64>());
        icon.is_some_and(|icon| {
            (0.0..=size.width).contains(&(icon.x - corner.x)) && (0.0..=size.height).contains(&(icon.y - corner.y))
        })
    };
    let monitors = window.available_monitors()?;
    let Some(monitor) = monitors.iter().find(|monitor| holds_icon(monitor)).or(monitors.first()) else { return Ok(()) };
    let (corner, room) = (monitor.work_area().position, monitor.work_area().size.cast::<i32>());
    let area = Area { x: corner.x, y: corner.y, width: room.width, height: room.height };
    let icon = icon.map_or((area.x + area.width, area.y), |icon| icon.cast::<i32>().into());
    let size = SIZE.to_physical::<i32>(monitor.scale_factor());
    Ok(window.set_position(PhysicalPosition::<i32>::from(placement::beside(icon, size.into(), area)))?)
}
