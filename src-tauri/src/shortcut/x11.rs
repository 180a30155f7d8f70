//! Takes a key combination from the X server.
//!
//! `global-hotkey` can do this too, but it polls twenty times a second, which costs more than all the rest of an idle
//! Recall. This thread sleeps until the keys are pressed.

use std::sync::Arc;

use global_hotkey::hotkey::{Code, HotKey, Modifiers};
use recall_core::{Error, Result};
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{ConnectionExt, CreateWindowAux, EventMask, GrabMode, ModMask, WindowClass};
use x11rb::rust_connection::RustConnection;

/// Presses closer together than this many milliseconds are a key that is held down.
const REPEAT: u32 = 200;

pub struct Grab {
    connection: Arc<RustConnection>,
    root: u32,
    key: u8,
    /// Never shown. Its destruction is what tells the thread to end.
    window: u32,
}

impl Grab {
    pub fn new(keys: HotKey, pressed: impl Fn() + Send + Sync + 'static) -> Result<Self> {
        let (connection, screen) = RustConnection::connect(None)?;
        let (root, window) = (connection.setup().roots[screen].root, connection.generate_id()?);
        let watched = CreateWindowAux::new().event_mask(EventMask::STRUCTURE_NOTIFY);
        connection.create_window(0, window, root, 0, 0, 1, 1, 0, WindowClass::INPUT_ONLY, 0, &watched)?.check()?;
        let key = keycode(&connection, keys.key)?;
        // To X, Caps Lock and Num Lock are modifiers like any other.
        for locks in [ModMask::default(), ModMask::LOCK, ModMask::M2, ModMask::LOCK | ModMask::M2] {
            let grab = connection.grab_key(false, root, mask(keys.mods) | locks, key, GrabMode::ASYNC, GrabMode::ASYNC);
            grab?.check().map_err(|_| Error::failed("another program has those keys"))?;
        }
        let connection = Arc::new(connection);
        let listener = Arc::clone(&connection);
        std::thread::Builder::new().name("shortcut".into()).spawn(move || listen(&listener, pressed))?;
        Ok(Self { connection, root, key, window })
    }

    fn release(&self) -> Result<()> {
        self.connection.ungrab_key(self.key, self.root, ModMask::ANY)?;
        self.connection.destroy_window(self.window)?;
        Ok(self.connection.flush()?)
    }
}

impl Drop for Grab {
    fn drop(&mut self) {
        crate::logged(self.release());
    }
}

fn listen(connection: &RustConnection, pressed: impl Fn()) {
    let mut last_press = 0;
    loop {
        match connection.wait_for_event() {
            Ok(Event::KeyPress(press)) => {
                let earlier = std::mem::replace(&mut last_press, press.time);
                if press.time.wrapping_sub(earlier) > REPEAT {
                    pressed();
                }
            }
            Ok(Event::DestroyNotify(_)) | Err(_) => return,
            Ok(_) => {}
        }
    }
}

fn mask(modifiers: Modifiers) -> ModMask {
    let masks = [
        (Modifiers::SHIFT, ModMask::SHIFT),
        (Modifiers::CONTROL, ModMask::CONTROL),
        (Modifiers::ALT, ModMask::M1),
        (Modifiers::SUPER, ModMask::M4),
    ];
    masks.into_iter().filter(|(held, _)| modifiers.contains(*held)).fold(ModMask::default(), |all, (_, one)| all | one)
}

fn keycode(connection: &RustConnection, key: Code) -> Result<u8> {
    let wanted = keysym(key).ok_or_else(|| Error::invalid("it must end in a letter, a digit, Space or an F key"))?;
    let (first, last) = (connection.setup().min_keycode, connection.setup().max_keycode);
    let layout = connection.get_keyboard_mapping(first, last - first + 1)?.reply()?;
    let mut keys = (first..=last).zip(layout.keysyms.chunks(layout.keysyms_per_keycode.max(1).into()));
    let found = keys.find(|(_, symbols)| symbols.contains(&wanted));
    found.map(|(code, _)| code).ok_or_else(|| Error::not_found("your keyboard layout lacks that key"))
}

/// X numbers a letter or a digit as ASCII does.
fn keysym(key: Code) -> Option<u32> {
    const BEFORE_F1: u32 = 0xffbd;
    let name = key.to_string().to_lowercase();
    match name.strip_prefix("key").or_else(|| name.strip_prefix("digit")).map(str::as_bytes) {
        Some(&[character]) => Some(character.into()),
        _ if key == Code::Space => Some(b' '.into()),
        _ => Some(BEFORE_F1 + name.strip_prefix('f')?.parse::<u32>().ok()?),
    }
}
