//! Settings whose value is one of a few names.

/// Gives an enum the names that it has in config.toml and on the command line, in any letter case.
macro_rules! named {
    ($type:ident, $noun:literal, $($variant:ident = $name:literal),+) => {
        impl $type {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),+ }
            }
        }

        impl std::str::FromStr for $type {
            type Err = $crate::Error;

            fn from_str(name: &str) -> $crate::Result<Self> {
                Self::ALL.iter().copied().find(|known| known.name().eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
                    $crate::Error::invalid(format!("`{name}` is not a {}", $noun))
                        .hint(format!("use one of {}", [$($name),+].join(", ")))
                })
            }
        }

        impl TryFrom<String> for $type {
            type Error = $crate::Error;

            fn try_from(name: String) -> $crate::Result<Self> {
                name.parse()
            }
        }
    };
}
pub(super) use named;
