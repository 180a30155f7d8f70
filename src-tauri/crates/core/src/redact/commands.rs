//! Passwords behind short options, such as `curl -u user:pass`. What a short option means depends on the program.

use super::cursor::{Cursor, range_of};
use super::{Found, labels, looks};

/// Programs, and the option with which each takes a password.
const PASSWORD_OPTIONS: &[(&[&str], &str)] = &[
    (&["sshpass", " login", "mongo", "ipmitool", "mosquitto_", "7z "], "-p "),
    (&["sshpass", "mysql", "mariadb", "7z "], "-p"),
    (&["redis-cli", "valkey-cli"], "-a "),
    (&["sqlcmd", "zip "], "-P "),
    (&["ldap", "-generic-password"], "-w "),
];

/// The cursor stands at the option, or at the space before it.
pub fn option(mut cursor: Cursor<'_>, found: &mut Found) {
    let command = cursor.line_behind().rsplit(['|', ';', '&']).next().unwrap_or_default();
    cursor.blanks();
    let secret = if cursor.eat(&["--user=", "--user ", "-user ", "-u ", "-u"]).is_some() {
        user_password(word(&mut cursor), command)
    } else if cursor.eat(&["identified by "]).is_some() {
        cursor.ahead().starts_with(['\'', '"']).then(|| word(&mut cursor))
    } else if command.contains("curl") && cursor.eat(&["-b "]).is_some() {
        return labels::cookies(cursor, found);
    } else {
        password(&mut cursor, command)
    };
    found.extend(secret.filter(|secret| !looks::is_stand_in(secret)).map(|secret| range_of(secret, cursor.text)));
}

/// The password of `user:password`. Other programs use `-u` for `user:group` or a time format.
fn user_password<'text>(word: &'text str, command: &str) -> Option<&'text str> {
    let (user, password) = word.split_once(':')?;
    if password.is_empty() {
        return Some(user).filter(|user| looks::is_random(user, 16));
    }
    let is_about_ids = is_pair_of_numbers(word)
        || ["docker", "podman", "chown", "date", "git "].iter().any(|program| command.contains(program));
    let is_user = user.chars().all(|character| character.is_alphanumeric() || "_-.@$/{}".contains(character));
    (is_user && !password.starts_with("//") && (command.contains("curl") || !is_about_ids)).then_some(password)
}

fn password<'text>(cursor: &mut Cursor<'text>, command: &str) -> Option<&'text str> {
    let (_, option) = PASSWORD_OPTIONS.iter().find(|(programs, option)| {
        cursor.ahead().starts_with(option) && programs.iter().any(|program| command.contains(program))
    })?;
    // In `sshpass -p secret ssh -p 22` the second one is a port.
    let is_repeated = command.contains(&format!(" {}", option.trim_end()));
    cursor.at += option.len();
    // `find /var/lib/mysql -print` only names the program.
    let is_find = command.split_whitespace().any(|word| word == "find");
    Some(word(cursor)).filter(|word| !is_repeated && !is_find && !word.starts_with('-') && !is_pair_of_numbers(word))
}

/// Ports, as in `-p 3306:3306`, or ids, as in `-u 1000:1000`.
fn is_pair_of_numbers(word: &str) -> bool {
    word.contains(':') && word.chars().all(|next| next.is_ascii_digit() || matches!(next, ':' | '.'))
}

/// The next shell word, without its quotes.
fn word<'text>(cursor: &mut Cursor<'text>) -> &'text str {
    match cursor.eat(&["\\\"", "\"", "'"]) {
        Some(quote) => cursor.take(|next| !quote.contains(next) && next != '\n'),
        None => cursor.take(|next| !next.is_whitespace() && !"\"'`\\".contains(next)),
    }
}
