//! What a bank is drafted from.

use itertools::Itertools;
use recall_core::ChatId;
use recall_core::event::Event;

use crate::dream::excerpt::Excerpt;

/// How the source of a line begins when it is a file.
pub(super) const FILE: &str = "file:";

/// Redacted, and without held text.
pub enum Material {
    Chat { id: ChatId, events: Vec<Event> },
    File { name: String, text: String },
}

impl Material {
    pub fn source(&self) -> String {
        match self {
            Self::Chat { id, .. } => id.to_string(),
            Self::File { name, .. } => format!("{FILE}{name}"),
        }
    }

    /// About `room` bytes of it for a model: the start of a file, and the start and the end of a chat.
    pub(super) fn excerpt(&self, room: usize) -> String {
        let events = match self {
            Self::File { text, .. } => return text[..text.floor_char_boundary(room)].to_owned(),
            Self::Chat { events, .. } => events,
        };
        let length = events.len() as u32;
        let whole = Excerpt::new(events, 0..length, room);
        if whole.end == length {
            return whole.text;
        }
        let start = Excerpt::new(events, 0..length, room / 4);
        let ending = |from: u32| Excerpt::new(events, from..length, room.saturating_sub(start.text.len()));
        let too_early = (start.end..length).collect_vec().partition_point(|&from| ending(from).end < length);
        format!("{}[…]\n{}", start.text, ending(start.end + too_early as u32).text)
    }
}

/// An excerpt of each, within `room` bytes in all. What a short one does not need goes to the longer ones.
pub(super) fn excerpts(materials: &[Material], mut room: usize) -> Vec<String> {
    let mut excerpts = materials.iter().map(|material| material.excerpt(room)).collect_vec();
    let shortest_first = (0..materials.len()).sorted_by_key(|&at| excerpts[at].len()).collect_vec();
    for (done, at) in shortest_first.into_iter().enumerate() {
        let share = room / (materials.len() - done);
        if excerpts[at].len() > share {
            excerpts[at] = materials[at].excerpt(share);
        }
        room = room.saturating_sub(excerpts[at].len());
    }
    excerpts
}

#[cfg(test)]
mod tests {
    use recall_core::Agent;
    use recall_core::event::{EventKind, Said, Speaker};

    use super::*;

    #[test]
    fn a_long_chat_keeps_its_start_and_its_end_and_crowds_out_no_file() {
        let prompt = |number| EventKind::Said(Said { by: Speaker::Person, text: format!("Do step {number}.") });
        let events = (1..=500).map(|number| Event { at: None, kind: prompt(number) }).collect();
        let chat = Material::Chat { id: ChatId::new(Agent::Claude, "c1"), events };
        let file = Material::File { name: "README.md".to_owned(), text: "A shop.".to_owned() };
        let [chat, file] = excerpts(&[chat, file], 1000).try_into().unwrap();
        assert!(chat.starts_with("DEVELOPER: Do step 1.\n") && chat.ends_with("Do step 500.\n"), "{chat}");
        assert!((900..=1010).contains(&chat.len()) && file == "A shop.", "{}", chat.len());
    }
}
