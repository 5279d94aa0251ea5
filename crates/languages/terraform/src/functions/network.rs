//! The functions on IPv4 networks. `cidrhost` is the usual way to the cluster's DNS address.

use std::net::Ipv4Addr;

use touchpaper_core::Span;

use super::words::text;
use crate::value::Shape;

pub(super) fn apply<'s>(name: &str, arguments: &[&str], span: Span) -> Option<Shape<'s>> {
    let (network, numbers) = arguments.split_first().filter(|_| name.starts_with("cidr"))?;
    let (address, prefix) = network.split_once('/')?;
    let prefix: i64 = prefix.parse().ok().filter(|prefix| (0..=32).contains(prefix))?;
    let size_of = |prefix: i64| 1_i64 << (32 - prefix);
    let size = size_of(prefix);
    let start = i64::from(address.parse::<Ipv4Addr>().ok()?.to_bits()) / size * size;
    let numbers: Vec<i64> = numbers.iter().map(|own| own.parse().ok()).collect::<Option<_>>()?;
    let shown = |bits: i64| u32::try_from(bits).ok().map(Ipv4Addr::from_bits);
    let result = match (name, &numbers[..]) {
        ("cidrhost", [host]) if (-size..size).contains(host) => {
            shown(start + host.rem_euclid(size))?.to_string()
        }
        ("cidrsubnet", [bits, position]) if (0..=32 - prefix).contains(bits) => {
            let longer = prefix + bits;
            (0..1 << bits).contains(position).then_some(())?;
            format!("{}/{longer}", shown(start + position * size_of(longer))?)
        }
        _ => return None,
    };
    Some(text(&result, span))
}
