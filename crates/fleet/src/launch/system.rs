//! The image and the user data must be for the same operating system.

use touchpaper_core::{Fault, Rule, Span, Stage};

use crate::{Image, System, node_class};

pub(super) static IMAGE_MISMATCH: Rule = Rule::error(
    "image-mismatch",
    Stage::Delivery,
    "The image is Bottlerocket and the user data is made for another operating system, or the reverse. \
     The instance starts, cannot read it, and never joins. An image is known by its public name or SSM \
     path; one that is chosen by ID or by tags cannot be judged.",
)
.examples(
    node_class!(
        "  amiFamily: AL2023\n",
        "  amiSelectorTerms: [{name: bottlerocket-aws-k8s-1.33-x86_64-*}]\n"
    ),
    node_class!(
        "  amiFamily: Bottlerocket\n",
        "  amiSelectorTerms: [{name: bottlerocket-aws-k8s-1.33-x86_64-*}]\n"
    ),
)
.in_file("nodeclass.yaml");

/// The system that a launcher makes user data for.
#[derive(Clone)]
pub struct MadeFor {
    /// What is chosen.
    pub system: System,
    /// Where.
    pub span: Span,
    /// The field that chooses it.
    pub field: String,
    /// How to make it agree with the image.
    pub help: String,
}

impl MadeFor {
    pub(crate) fn check(&self, image: &Image) -> Option<Fault> {
        let message = match (image.system, self.system) {
            (System::Bottlerocket, System::Other) => {
                "the user data is made for another system, so the Bottlerocket image cannot read it and never joins"
            }
            (System::Other, System::Bottlerocket) => {
                "the user data is made for Bottlerocket, so the image of another system cannot read it and never joins"
            }
            _ => return None,
        };
        // A template may choose the two together.
        let fault = Fault::new(&IMAGE_MISMATCH, self.span, message).if_complete();
        let fault = fault.key(&self.field).help(&self.help);
        if image.span == self.span {
            Some(fault)
        } else {
            Some(fault.related(image.span, "the image is chosen"))
        }
    }
}

/// The fault of giving settings, in the `field` at `span`, to an `image` of another system.
pub(crate) fn settings_for_another_system(image: &Image, field: &str, span: Span) -> Option<Fault> {
    let help = "choose a Bottlerocket image, or give user data for this one".to_owned();
    MadeFor { system: System::Bottlerocket, span, field: field.to_owned(), help }.check(image)
}
