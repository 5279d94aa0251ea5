//! What is known of the way that TOML takes to the node.

/// What is known of the way that TOML takes to the node.
#[derive(Clone, Copy, Default)]
pub struct Carrier {
    /// Something adds to it, so it need not have a `settings` table of its own.
    pub is_fragment: bool,
    /// Something may put `[settings.kubernetes]` before it.
    pub may_follow_header: bool,
    /// What a module has put before it.
    pub header: Option<Header>,
    /// The field of a manifest that holds it.
    pub field: Option<&'static str>,
}

/// Lines at the start of the text that the user did not write. They open `[settings.kubernetes]`,
/// and only their keys count: the values are the launcher's.
#[derive(Clone, Copy)]
pub struct Header {
    /// Their length in bytes.
    pub length: usize,
    /// The help for repeating their keys.
    pub help: &'static str,
}
