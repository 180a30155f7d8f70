//! Takes a key combination on macOS and Windows.

use global_hotkey::hotkey::HotKey;
use global_hotkey::{GlobalHotKeyEvent, GlobalHotKeyManager, HotKeyState};
use recall_core::Result;

pub struct Grab {
    manager: GlobalHotKeyManager,
    keys: HotKey,
}

impl Grab {
    pub fn new(keys: HotKey, pressed: impl Fn() + Send + Sync + 'static) -> Result<Self> {
        GlobalHotKeyEvent::set_event_handler(Some(move |event: GlobalHotKeyEvent| {
            if event.state() == HotKeyState::Pressed {
                pressed();
            }
        }));
        let manager = GlobalHotKeyManager::new()?;
        manager.register(keys)?;
        Ok(Self { manager, keys })
    }
}

impl Drop for Grab {
    fn drop(&mut self) {
        crate::logged(self.manager.unregister(self.keys));
    }
}
