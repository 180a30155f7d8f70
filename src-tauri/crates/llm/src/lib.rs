//! Asks models for structured answers, within a budget. [`Session`] is the way in.
//!
//! Invariants: text goes only to a model that the person chose, every call's cost is recorded, an answer that was paid
//! for is stored before it is used, and no key is written anywhere but where the person keeps it.

mod batch;
mod budget;
mod clock;
mod failure;
pub mod http;
pub mod keys;
mod model;
mod plan;
mod question;
mod session;
mod spec;
mod wire;

pub use budget::{Budget, Spending};
pub use clock::{Clock, SystemClock};
pub use failure::{Failure, Outcome, Stop};
pub use model::{Billing, Model, Models, Role, key_variable};
pub use plan::{child, program};
pub use question::Question;
pub use session::Session;
pub use spec::Spec;
