//! CloudFormation templates and the AWS CLI's JSON, as node groups.

use touchpaper_format::Format;

/// The format.
pub static FORMAT: Format = Format::new("cloudformation");
