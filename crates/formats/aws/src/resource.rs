//! One AWS resource, as a format has read it.

use touchpaper_core::{Data, Span, Text, Unknown, Value};
use touchpaper_fleet::{Digest, Image, UserData, user_data::Written};

use crate::fields::{self, is_same_name};

/// What a resource is written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    /// Terraform, as source.
    Terraform,
    /// Terraform, as a plan, which says itself what is recreated.
    Plan,
    /// CloudFormation.
    CloudFormation,
}

/// What a resource is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// It has versions, and groups and instances are launched from one.
    LaunchTemplate,
    /// The older kind of template, which is recreated for any change.
    LaunchConfiguration,
    /// A node group of EKS.
    ManagedGroup,
    /// An autoscaling group.
    AutoScalingGroup,
    /// A lone instance.
    Instance,
}

impl Kind {
    /// By its type in Terraform or in CloudFormation.
    pub fn of(type_name: &str) -> Option<Self> {
        Some(match type_name {
            "aws_launch_template" | "AWS::EC2::LaunchTemplate" => Self::LaunchTemplate,
            "aws_launch_configuration" | "AWS::AutoScaling::LaunchConfiguration" => {
                Self::LaunchConfiguration
            }
            "aws_eks_node_group" | "AWS::EKS::Nodegroup" => Self::ManagedGroup,
            "aws_autoscaling_group" | "AWS::AutoScaling::AutoScalingGroup" => {
                Self::AutoScalingGroup
            }
            "aws_instance" | "aws_spot_instance_request" | "AWS::EC2::Instance" => Self::Instance,
            _ => return None,
        })
    }

    /// Whether others are launched from it.
    pub fn is_template(self) -> bool {
        matches!(self, Self::LaunchTemplate | Self::LaunchConfiguration)
    }
}

/// A resource. Its fields keep the names that its tool has for them.
#[derive(Clone)]
pub struct Resource<'a> {
    /// What it is written for.
    pub tool: Tool,
    /// What it is.
    pub kind: Kind,
    /// Its address or logical ID.
    pub name: String,
    /// Where it is declared.
    pub span: Span,
    /// Its own image, if more is known of that than the text of `image_id` or `ami` says.
    pub image: Option<Image>,
    /// Its provider's region. A field `region` outranks this.
    pub region: Option<Text<'static>>,
    /// The fields whose changes are never applied, as under `ignore_changes`.
    pub ignored: Vec<String>,
    /// Whether a plan destroys it and creates another.
    pub is_recreated: bool,
    pub(crate) fields: Vec<Field<'a>>,
    pub(crate) user_data: Option<Result<Written<'a>, Unknown>>,
}

#[derive(Clone)]
pub(crate) struct Field<'a> {
    pub(crate) name: Text<'a>,
    pub(crate) value: Value<'a>,
    pub(crate) digest: Digest,
}

/// How a group or an instance uses a launch template or a launch configuration.
#[derive(Clone, Copy)]
pub struct TemplateUse<'r, 'a> {
    /// The template, if the input has it.
    pub template: Option<&'r Resource<'a>>,
    /// Which template it is, such as its address, or else the ID or name that is given.
    pub identity: Digest,
    /// Which of its versions is used.
    pub version: Version,
}

/// Which version of its template a group or an instance uses.
#[derive(Clone, Copy)]
pub enum Version {
    /// It is given the number of each new one: `latest_version`, a `default_version` that moves, or
    /// `LatestVersionNumber`. A launch configuration counts as this too.
    Newest,
    /// `$Latest`, or a `$Default` that moves. The group itself never changes.
    Floating,
    /// This number, or a default that does not move.
    Fixed(Digest),
    /// A plan moves it to the newest. Each side has its own number.
    Moved(Digest),
    /// It is computed from this.
    Unknown(Digest),
}

impl<'a> Resource<'a> {
    /// A resource with no fields yet.
    pub fn new(tool: Tool, kind: Kind, name: impl Into<String>, span: Span) -> Self {
        Self {
            tool,
            kind,
            name: name.into(),
            span,
            image: None,
            region: None,
            ignored: Vec::new(),
            is_recreated: false,
            fields: Vec::new(),
            user_data: None,
        }
    }

    /// Adds a field. Add every one that is set, the user data and the template's block too.
    ///
    /// Rules read `value`, which has an unknown wherever something is not known. Changes go by `digest`.
    pub fn set(&mut self, name: Text<'a>, value: Value<'a>, digest: Digest) {
        if !matches!(value.data(), Data::Null) {
            self.fields.push(Field { name, value, digest });
        }
    }

    pub(crate) fn field(&self, name: &str) -> Option<&Field<'a>> {
        self.fields.iter().find(|field| is_same_name(field.name.as_str(), name))
    }

    /// The value of a field, by the AWS provider's name for it.
    pub fn get(&self, name: &str) -> Option<&Value<'a>> {
        self.field(name).map(|field| &field.value)
    }

    /// The text of a field, unless it is empty.
    pub(crate) fn text(&self, name: &str) -> Option<Text<'static>> {
        fields::text(self.get(name)?).filter(|text| !text.as_str().is_empty())
    }

    pub(crate) fn ignores(&self, name: &str) -> bool {
        self.ignored.iter().any(|ignored| ignored == "all" || is_same_name(ignored, name))
    }

    pub(crate) fn own_user_data(&self) -> Option<UserData<'a>> {
        self.user_data.clone().map(|given| given.map_or_else(UserData::Unknown, UserData::from))
    }
}
