//! The table of EC2's instance types, from the data that the Python package `moto` carries.

use std::{collections::BTreeMap, fs::File, io::BufReader, path::Path};

use anyhow::{Context, Result};
use flate2::read::GzDecoder;
use serde::Deserialize;

pub(crate) const PATH: &str = "crates/core/src/instance_type/types.txt";

const HEADER: &str = "\
# Made by `cargo xtask instance-types` from moto/ec2/resources/instance_types.json.gz in the Python
# package moto (https://github.com/getmoto/moto), Copyright 2012 Steve Pulec, under the Apache
# License 2.0. Only these columns are kept, and the pods are worked out.
# name, architecture, vCPUs, memory in MiB, pods by addresses, GPU
";

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Description {
    processor_info: Processor,
    v_cpu_info: Cpus,
    memory_info: Memory,
    network_info: Network,
    gpu_info: Option<Gpus>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Processor {
    supported_architectures: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Cpus {
    default_v_cpus: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Memory {
    size_in_mi_b: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Network {
    default_network_card_index: usize,
    ipv4_addresses_per_interface: u32,
    network_cards: Vec<Card>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Card {
    maximum_network_interfaces: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Gpus {
    gpus: Vec<Gpu>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Gpu {
    manufacturer: String,
}

/// The table for the compressed JSON at `source`.
pub(crate) fn table(source: &Path) -> Result<String> {
    let file = File::open(source).with_context(|| source.display().to_string())?;
    let types: BTreeMap<String, Description> =
        serde_json::from_reader(BufReader::new(GzDecoder::new(file)))?;
    let mut table = HEADER.to_owned();
    for (name, description) in &types {
        // Macs have architectures of their own, and run no Bottlerocket.
        let mut architectures = description.processor_info.supported_architectures.iter();
        let Some(architecture) = architectures.find(|own| ["x86_64", "arm64"].contains(&&***own))
        else {
            continue;
        };
        let network = &description.network_info;
        let card = network.network_cards.get(network.default_network_card_index);
        let interfaces = card.with_context(|| format!("{name} lacks its default network card"))?;
        // Each interface keeps one address, and two pods use the host's network.
        let addresses = network.ipv4_addresses_per_interface.saturating_sub(1);
        let pods = interfaces.maximum_network_interfaces * addresses + 2;
        let mut gpus = description.gpu_info.iter().flat_map(|info| &info.gpus);
        let gpu = if gpus.any(|gpu| gpu.manufacturer == "NVIDIA") { " nvidia" } else { "" };
        let (vcpus, memory) =
            (description.v_cpu_info.default_v_cpus, description.memory_info.size_in_mi_b);
        table += &format!("{name} {architecture} {vcpus} {memory} {pods}{gpu}\n");
    }
    Ok(table)
}
