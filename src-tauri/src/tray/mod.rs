//! The tray icon and its native menu. Every action is in the menu, since some Linux desktops report no clicks.

mod menu;

use recall_core::{Error, Result};
use recall_engine::coordination::{self, Level};
use recall_engine::privacy;
use tauri::image::Image;
use tauri::include_image;
use tauri::menu::{Menu, MenuItem, PredefinedMenuItem};
use tauri::tray::{MouseButton, MouseButtonState, TrayIcon, TrayIconBuilder, TrayIconEvent};
use tauri::{AppHandle, PhysicalPosition};

pub use self::menu::headline;
use self::menu::{Action, Entry};
use crate::glance::{self, Glance};
use crate::in_background;
use crate::language::t;
use crate::windows::{self, Destination, popover};

const ID: &str = "recall";

/// Each has a shape of its own, so that it reads without colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Icon {
    Quiet,
    Watch,
    Act,
    Paused,
}

impl Icon {
    /// Collisions are still caught during a pause, and one that needs the person outranks it.
    fn of(glance: &Glance) -> Self {
        match (glance.status.level, glance.paused) {
            (Level::Act, _) => Self::Act,
            (_, true) => Self::Paused,
            (Level::Watch, false) => Self::Watch,
            (Level::None, false) => Self::Quiet,
        }
    }

    /// macOS draws a template in the menu bar's own colour.
    fn image(self) -> Image<'static> {
        match (self, cfg!(target_os = "macos")) {
            (Self::Quiet, false) => include_image!("../icons/tray/quiet.png"),
            (Self::Watch, false) => include_image!("../icons/tray/watch.png"),
            (Self::Act, false) => include_image!("../icons/tray/act.png"),
            (Self::Paused, false) => include_image!("../icons/tray/paused.png"),
            (Self::Quiet, true) => include_image!("../icons/tray/quiet-template.png"),
            (Self::Watch, true) => include_image!("../icons/tray/watch-template.png"),
            (Self::Act, true) => include_image!("../icons/tray/act-template.png"),
            (Self::Paused, true) => include_image!("../icons/tray/paused-template.png"),
        }
    }
}

pub fn create(app: &AppHandle) -> Result<()> {
    TrayIconBuilder::with_id(ID)
        .icon_templated(Icon::Quiet.image())
        .menu(&native_menu(app, &menu::with_only(&t!("menu-starting")))?)
        .show_menu_on_left_click(false)
        .on_menu_event(|app, event| {
            in_background(app, move |app| perform(app, serde_json::from_str(event.id.as_ref())?));
        })
        .on_tray_icon_event(on_icon_event)
        .build(app)?;
    Ok(())
}

/// False on Linux with no session bus. Recall is then an ordinary program, which ends with its last window.
pub fn exists(app: &AppHandle) -> bool {
    app.tray_by_id(ID).is_some()
}

/// The middle of the icon, on platforms that tell.
pub fn position(app: &AppHandle) -> Option<PhysicalPosition<f64>> {
    let rect = app.tray_by_id(ID)?.rect().ok()??;
    let (corner, size) = (rect.position.to_physical::<f64>(1.), rect.size.to_physical::<f64>(1.));
    (size.width > 0.).then(|| PhysicalPosition::new(corner.x + size.width / 2., corner.y + size.height / 2.))
}

/// What the tray shows. It is redrawn only when that changes, since a redraw closes an open menu.
#[derive(Default)]
pub struct Drawn(Option<(Icon, Vec<Entry>)>);

impl Drawn {
    pub fn update(&mut self, app: &AppHandle, glance: Result<&Glance, &Error>) -> Result<()> {
        let (icon, entries) = match glance {
            Ok(glance) => (Icon::of(glance), menu::entries(glance, &jiff::tz::TimeZone::system())),
            Err(error) => (Icon::Watch, menu::with_only(&t!("menu-problem", message = &error.message))),
        };
        if self.0.as_ref().is_some_and(|drawn| drawn.0 == icon && drawn.1 == entries) {
            return Ok(());
        }
        let Some(tray) = app.tray_by_id(ID) else { return Ok(()) };
        tray.set_icon_templated(Some(icon.image()))?;
        let headline = glance.map_or_else(|_| t!("headline-problem"), |glance| glance.headline.clone());
        tray.set_tooltip(Some(t!("tooltip", headline = headline)))?;
        tray.set_menu(Some(native_menu(app, &entries)?))?;
        self.0 = Some((icon, entries));
        Ok(())
    }
}

fn native_menu(app: &AppHandle, entries: &[Entry]) -> Result<Menu<tauri::Wry>> {
    // A lone ampersand would mark the next letter as the item's key.
    let escaped = |label: &str| label.replace('&', "&&");
    let menu = Menu::new(app)?;
    for entry in entries {
        match entry {
            Entry::Separator => menu.append(&PredefinedMenuItem::separator(app)?),
            Entry::Text(label) => menu.append(&MenuItem::new(app, escaped(label), false, None::<&str>)?),
            Entry::Item(label, action) => {
                let id = serde_json::to_string(action)?;
                menu.append(&MenuItem::with_id(app, id, escaped(label), true, None::<&str>)?)
            }
        }?;
    }
    Ok(menu)
}

fn on_icon_event(tray: &TrayIcon, event: TrayIconEvent) {
    if let TrayIconEvent::Click { position, button: MouseButton::Left, button_state: MouseButtonState::Up, .. } = event
    {
        in_background(tray.app_handle(), move |app| popover::toggle(app, Some(position)));
    }
}

fn perform(app: &AppHandle, action: Action) -> Result<()> {
    let request = crate::request(app);
    match action {
        Action::Resolve { repo, file } => drop(coordination::resolve(&request, &repo, &file)?),
        Action::Pause { length } => privacy::pause(&request, length.as_deref())?,
        Action::Resume => privacy::unpause(&request)?,
        Action::Popover => return popover::open(app),
        Action::Open => return windows::open_main(app, Some(Destination::Now)),
        Action::Costs => return windows::open_main(app, Some(Destination::Costs)),
        Action::Settings => return windows::open_main(app, Some(Destination::Settings)),
        Action::Setup => return windows::open_setup(app),
        Action::Quit => {
            app.exit(0);
            return Ok(());
        }
    }
    glance::take(app).map(drop)
}
