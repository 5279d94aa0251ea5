//! A section for a setting that only a custom Bottlerocket variant has.

use schemars::JsonSchema;
use serde::Deserialize;
use touchpaper::{
    Effect, Labels, Rule, Stage, Taint, Taints, UserData,
    section::{Block, BlockType, Fault, Group, Kind, Review, Section, Setting, Settings, register},
};

const SETTINGS: &[Group] = &[Group::new(
    "agent",
    &[Setting::new("port", Kind::Integer(1, 65_535), "9100", "Where the agent listens.")],
)
.restarts(&["agent"])];

static PORT_TAKEN: Rule =
    Rule::error("agent-port-taken", Stage::Node, "The agent's port is kubelet's.")
        .examples("[settings.agent]\nport = 10250\n", "[settings.agent]\nport = 9100\n");

static RULES: &[&Rule] = &[&PORT_TAKEN];

/// The monitoring agent.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Agent {
    /// Where it listens.
    port: u16,
}

impl<'a> Block<'a> for Agent {
    fn expand(self, settings: &mut Settings<'a>) {
        settings.set("agent.port", i64::from(self.port));
    }
}

struct AgentSection;

impl Section for AgentSection {
    fn name(&self) -> &'static str {
        "agent"
    }

    fn settings(&self) -> &'static [Group] {
        SETTINGS
    }

    fn blocks(&self) -> &'static [BlockType] {
        const { &[BlockType::of::<Agent>("agent")] }
    }

    fn rules(&self) -> &'static [&'static Rule] {
        RULES
    }

    fn check(&self, review: &mut Review<'_>) {
        if let Some(port) =
            review.get("agent.port").filter(|port| port.as_integer() == Some(10_250))
        {
            review.report(
                Fault::at(&PORT_TAKEN, port, "kubelet listens on this port").help("use 9100"),
            );
        }
    }
}

register!(AgentSection);

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let target = "aws-k8s-1.33".parse()?;
    let user_data = UserData::for_target(target)
        .with(Agent { port: 9100 })
        .with(Labels::from([("team", "ml")]))
        .with(Taints::from([Taint::new("dedicated", "gpu", Effect::NoSchedule)]))
        .render()?;
    print!("{}", user_data.as_toml());

    // The section's rule runs, and a setting of a section that was left out is not called a typo.
    let refused = UserData::for_target(target)
        .with(Agent { port: 10_250 })
        .set("motd", "hi")
        .render()
        .expect_err("both are faults");
    assert!(
        refused
            .findings()
            .iter()
            .map(|finding| finding.code())
            .eq(["agent-port-taken", "not-built-in"])
    );
    assert!(
        touchpaper::schema::nodespec(&touchpaper::default_registry()?)
            .contains("The monitoring agent.")
    );
    Ok(())
}
