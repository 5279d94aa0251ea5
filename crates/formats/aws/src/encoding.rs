//! The fields that take user data, and the base64 that each wants.

use touchpaper_core::{Gzip, Rule, Span, Stage, Unknown};
use touchpaper_fleet::user_data::{Base64Field, Written};

use crate::resource::{Kind, Resource, Tool};

macro_rules! in_terraform {
    ($user_data:literal) => {
        concat!(
            "locals {\n  settings = \"[settings.ecs]\\ncluster = \\\"demo\\\"\\n\"\n}\n\n",
            "resource \"aws_launch_template\" \"tasks\" {\n  user_data = ",
            $user_data,
            "\n}\n"
        )
    };
}

macro_rules! in_cloudformation {
    ($tag:literal) => {
        concat!(
            "Resources:\n  Tasks:\n    Type: AWS::EC2::LaunchTemplate\n    Properties:\n",
            "      LaunchTemplateData:\n        UserData: ",
            $tag,
            "|\n          [settings.ecs]\n          cluster = \"demo\"\n"
        )
    };
}

/// The rule for Terraform's source and plans.
pub static TERRAFORM_ENCODING: Rule = Rule::error(
    "terraform-encoding",
    Stage::Delivery,
    "This argument takes user data under exactly one layer of base64. That holds for a launch template's \
     `user_data` and an instance's `user_data_base64`. With none, nothing is launched; with two, the node cannot read it.",
)
.examples(in_terraform!("local.settings"), in_terraform!("base64encode(local.settings)"))
.in_file("main.tf");

/// The rule for CloudFormation.
pub static CLOUDFORMATION_ENCODING: Rule = Rule::error(
    "cloudformation-encoding",
    Stage::Delivery,
    "The `UserData` of a launch template, a launch configuration or an instance takes exactly one layer \
     of base64. CloudFormation does not encode it unless asked, and EC2 refuses plain text. A node cannot read a second layer.",
)
.examples(in_cloudformation!(""), in_cloudformation!("!Base64 "))
.in_file("stack.yaml");

impl<'a> Resource<'a> {
    /// Gives it the user data of the field `name`, whose key is at `span`. Of `written`, fill in the
    /// parts, the layers of base64 and whether gzip is applied. A literal is decoded later.
    pub fn set_user_data(&mut self, name: &'static str, span: Span, mut written: Written<'a>) {
        let takes_plain_text = name == "user_data" && self.kind != Kind::LaunchTemplate;
        let (rule, encode, encode_once, compress) = match self.tool {
            Tool::Terraform | Tool::Plan => (
                &TERRAFORM_ENCODING,
                "wrap it in `base64encode()`",
                "encode it once: `filebase64` and `base64gzip` need no `base64encode`",
                "encode it with `base64gzip()`",
            ),
            Tool::CloudFormation => (
                &CLOUDFORMATION_ENCODING,
                "wrap it in `Fn::Base64`",
                "encode it once: text that is base64 already needs no `Fn::Base64`",
                "give it as the base64 of its gzip",
            ),
        };
        written.base64_field = Some(Base64Field {
            name,
            span,
            rule,
            help_to_encode: (!takes_plain_text).then_some(encode),
            help_to_encode_once: encode_once,
        });
        if written.gzip != Gzip::Applied {
            written.gzip = Gzip::By(compress);
        }
        self.user_data = Some(Ok(written));
    }

    /// Gives it user data of which nothing is known.
    pub fn set_unknown_user_data(&mut self, unknown: Unknown) {
        self.user_data = Some(Err(unknown));
    }
}
