//! Rules, the faults that break them, and the findings that users read.

mod attribution;
mod concealed;
mod excerpt;
mod fault;
mod finding;
mod locate;
mod naming;
mod not_checked;
mod position;
mod rule;
mod secrets;
mod strings;
mod userinfo;
mod withheld;
mod wording;

pub(crate) use concealed::Concealed;
pub use concealed::conceal;
pub use excerpt::Excerpt;
pub use fault::Fault;
pub use finding::{Edit, Finding, Location};
pub use naming::name_faults;
pub use not_checked::NotChecked;
pub use rule::{Rule, Severity, Stage};
pub use secrets::mentions_secret;
pub(crate) use userinfo::has_userinfo;
pub use wording::{Shown, closest, did_you_mean, one_line, shown_key, shown_path};
pub(crate) use wording::{folded, push_key, shortened};
