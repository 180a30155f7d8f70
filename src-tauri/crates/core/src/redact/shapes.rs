//! Keys that are known by their shape: a provider's prefix, then random characters.

use std::ops::Range;
use std::sync::LazyLock;

use super::cursor::{Cursor, range_of};
use super::finder::Finder;
use super::{Found, looks};

/// No key of any shape is shorter.
const SHORTEST: usize = 20;

#[derive(Clone, Copy, PartialEq)]
enum Body {
    /// At least this many letters, digits, dashes and underscores.
    Plain(usize),
    /// The same, with dots.
    Dotted(usize),
    /// An AWS key id, which its secret often follows with no label.
    AwsKeyId,
    /// Three parts with dots between.
    Jwt,
    /// A Telegram bot's key, after the bot's number and a colon.
    Telegram,
}

const SHAPES: &[(&[&str], Body)] = &[
    // Model providers
    (
        &["sk-", "sk_", "gsk_", "xai-", "pplx-", "hf_", "r8_", "nvapi-", "csk-", "fw_", "tvly-", "pcsk_"],
        Body::Plain(20),
    ),
    (&["lsv2_", "tgp_v1_", "ABSK"], Body::Plain(24)),
    // Code hosts and registries
    (
        &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "npm_", "pypi-", "dckr_pat_", "dckr_oat_"],
        Body::Plain(20),
    ),
    (&["glpat-", "glptt-", "glrt-", "gldt-", "glcbt-", "gloas-"], Body::Dotted(20)),
    (&["rubygems_", "ATATT", "ATBB", "AKCp", "cio", "oy2", "CCIPAT_", "bkua_", "sqp_", "squ_"], Body::Plain(28)),
    // Clouds and hosting
    (&["AKIA", "ASIA", "ABIA", "ACCA"], Body::AwsKeyId),
    (&["AIza", "GOCSPX-", "LTAI", "dop_v1_", "doo_v1_", "dor_v1_", "dapi", "nfp_", "rnd_", "sbp_"], Body::Plain(20)),
    (
        &["sb_secret_", "pscale_tkn_", "pscale_pw_", "pul-", "tskey-", "HRKU-", "fo1_", "fm2_", "vcp_", "napi_"],
        Body::Plain(20),
    ),
    (&["ya29.", "hvs.", "hvb.", "hvr.", "dp.pt.", "dp.st.", "atlasv1.", "AGE-SECRET-KEY-1", "ops_"], Body::Dotted(24)),
    // Payments, messaging and tools
    (
        &["rk_live_", "rk_test_", "whsec_", "sq0atp-", "sq0csp-", "shpat_", "shpss_", "shpca_", "shppa_"],
        Body::Plain(20),
    ),
    (&["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxc-", "xoxe-", "xapp-", "xkeysib-", "re_"], Body::Plain(24)),
    (
        &["lin_api_", "ntn_", "secret_", "figd_", "PMAK-", "NRAK-", "glsa_", "glc_", "sntrys_", "sntryu_"],
        Body::Plain(24),
    ),
    (&["SG.", "sk.eyJ"], Body::Dotted(40)),
    (&["eyJ"], Body::Jwt),
    (&["AA"], Body::Telegram),
];

static PREFIXES: LazyLock<Finder<Body>> = LazyLock::new(|| Finder::new(SHAPES));

pub fn find(text: &str, found: &mut Found) {
    for run in long_runs(text.as_bytes()) {
        let mut from = run.start;
        while let Some((start, prefix, shape)) = PREFIXES.next(&text[..run.end], from) {
            from = start + 1;
            let body_start = start + prefix.len();
            let is_body = |next: char| next.is_ascii() && is_run_byte(next as u8) && (next != '.' || shape.has_dots());
            let before = &text[..start];
            if ends_between_words(before) && shape.fits(before, Cursor::new(text, body_start).take(is_body)) {
                let body = text[body_start..].split(|next| !is_body(next)).next().unwrap_or_default();
                from = body_start + body.trim_end_matches('.').len();
                found.push(start..from);
                found.extend((shape == Body::AwsKeyId).then(|| aws_secret(Cursor::new(text, from))).flatten());
            }
        }
    }
}

impl Body {
    fn has_dots(self) -> bool {
        matches!(self, Self::Dotted(_) | Self::Jwt)
    }

    fn fits(self, before: &str, body: &str) -> bool {
        match self {
            Self::Plain(length) | Self::Dotted(length) => looks::is_random(body, length) && has_random_stretch(body),
            Self::AwsKeyId => body.len() == 16 && body.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'A'..=b'Z')),
            Self::Jwt => {
                body.len() >= 24 && (body.contains(".eyJ") || body.trim_end_matches('.').split('.').count() >= 3)
            }
            Self::Telegram => {
                body.len() >= 30
                    && before.strip_suffix(':').is_some_and(|bot| bot.ends_with(|last: char| last.is_ascii_digit()))
            }
        }
    }
}

/// Tells a key from a name with many numbers in it, such as `npm_config_x86_64_gcc_12`.
fn has_random_stretch(body: &str) -> bool {
    let mixes_case = |part: &str| part.contains(char::is_uppercase) && part.contains(char::is_lowercase);
    body.split(['-', '_', '.'])
        .any(|part| part.len() >= if mixes_case(part) { 6 } else { 12 } && !looks::is_wordy(part))
}

fn aws_secret(mut cursor: Cursor<'_>) -> Option<Range<usize>> {
    cursor.take(|next| next.is_whitespace() || "\"',:;".contains(next));
    let secret = cursor.take(|next| next.is_ascii_alphanumeric() || matches!(next, '+' | '/'));
    (secret.len() == 40 && !looks::is_digest(secret)).then(|| range_of(secret, cursor.text))
}

/// Whether a word can start after `before`. An escape such as `\n` or `%20` ends in a letter or digit, yet parts words.
pub fn ends_between_words(before: &str) -> bool {
    match before.as_bytes() {
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', _, _] | [.., b'[', b'0'..=b'9', b'm'] => true,
        [.., b'[' | b';', b'0'..=b'9', b'0'..=b'9', b'm'] | [] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
    }
}

fn is_run_byte(byte: u8) -> bool {
    /// One bit for each of `-`, `.`, the digits, the letters and `_`. Testing a bit leaves no branch to mispredict.
    const RUN_BYTES: [u64; 4] = [0x03ff_6000_0000_0000, 0x07ff_fffe_87ff_fffe, 0, 0];
    RUN_BYTES[usize::from(byte / 64)] >> (byte % 64) & 1 == 1
}

/// The unbroken runs that are long enough to hold a key. It tests each window from its far end, so that most bytes
/// of ordinary text are never looked at.
fn long_runs(bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        while let Some(gap) = bytes.get(start..start + SHORTEST)?.iter().rposition(|&byte| !is_run_byte(byte)) {
            start += gap + 1;
        }
        let run = start..start + bytes[start..].iter().take_while(|&&byte| is_run_byte(byte)).count();
        start = run.end;
        Some(run)
    })
}
