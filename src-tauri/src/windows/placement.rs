//! Works out where the popover stands. Everything is in physical pixels.

/// Left between the popover and a panel or an edge of the screen.
const GAP: i32 = 6;

#[derive(Clone, Copy, Debug)]
pub struct Area {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

/// The popover's top left corner: as near to `icon` as `work_area`, the screen less its panels, allows.
pub fn beside((icon_x, icon_y): (i32, i32), (width, height): (i32, i32), work_area: Area) -> (i32, i32) {
    let within = |wanted: i32, start: i32, room: i32, size: i32| wanted.min(start + room - size - GAP).max(start + GAP);
    let hangs_down = icon_y < work_area.y + work_area.height / 2;
    let top = if hangs_down { icon_y } else { icon_y - height };
    (
        within(icon_x - width / 2, work_area.x, work_area.width, width),
        within(top, work_area.y, work_area.height, height),
    )
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case::under_a_menu_bar((1000, 12), Area { x: 0, y: 24, width: 1440, height: 876 }, (810, 30))]
    #[case::over_a_taskbar_corner((1430, 880), Area { x: 0, y: 0, width: 1440, height: 860 }, (1054, 294))]
    #[case::on_a_screen_to_the_left((-1900, 10), Area { x: -1920, y: 24, width: 1920, height: 1056 }, (-1914, 30))]
    #[case::its_top_stays_on_a_small_screen((300, 470), Area { x: 0, y: 0, width: 640, height: 460 }, (110, 6))]
    fn stands(#[case] icon: (i32, i32), #[case] work_area: Area, #[case] corner: (i32, i32)) {
        assert_eq!(beside(icon, (380, 560), work_area), corner);
    }
}
