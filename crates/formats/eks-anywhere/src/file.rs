//! What EKS Anywhere's command line asks of a Cluster's file as a whole.

use std::collections::{HashMap, HashSet};

use touchpaper_core::{Fault, Source};
use touchpaper_fleet::System;
use touchpaper_format::Context;

use crate::{cluster::Cluster, objects::Objects, rules::REFUSES};

pub(crate) fn check(
    cx: Context<'_>,
    objects: &Objects<'_>,
    clusters: &[Cluster<'_>],
) -> Vec<Fault> {
    let mut last_objects = HashMap::new();
    for found in objects.iter() {
        last_objects.insert(found.object.file_name, found.object.span());
    }
    let (mut faults, mut files) = (Vec::new(), HashSet::new());
    for cluster in clusters.iter().filter(|cluster| cluster.os == System::Bottlerocket) {
        let object = cluster.found.object;
        if object.has_gaps {
            continue;
        }
        if files.insert(object.file_name) {
            let (source, last) = (cx.sources.of(object.span()), last_objects.get(object.file_name));
            if let Some((source, last)) = source.zip(last) {
                faults.extend(commented_separators(source, last.range().start));
            }
        } else if !object.is_first {
            // Several in the first document are a List, which only kubectl is ever given.
            let message = "EKS Anywhere's command line refuses a file with a second Cluster";
            let fault = Fault::new(&REFUSES, object.span(), message).key("kind");
            faults.push(fault.help("give each Cluster a file of its own"));
        }
    }
    faults
}

/// Upstream cuts the file at each bare `---`, and reads the first document of each piece. Lines from
/// `end` on hide nothing of ours.
fn commented_separators(source: Source<'_>, end: usize) -> Vec<Fault> {
    let (mut faults, mut start, mut piece_has_document) = (Vec::new(), 0, false);
    for line in source.text().split_inclusive('\n') {
        let content = line.trim_start_matches('\u{feff}').trim_end();
        match content.strip_prefix("---").map(str::trim_start) {
            _ if start >= end => break,
            Some("") => piece_has_document = false,
            Some(rest) if rest.starts_with('#') => {
                if piece_has_document {
                    let message = "EKS Anywhere's command line does not take `---` with a comment for a separator, so it does not find the next object";
                    let fault =
                        Fault::new(&REFUSES, source.span(start..start + content.len()), message);
                    faults.push(fault.key("---").help("move the comment to a line of its own"));
                }
            }
            _ => {
                piece_has_document |= !content.is_empty() && !content.trim_start().starts_with('#')
            }
        }
        start += line.len();
    }
    faults
}
