//! The images that the data sources of a plan's prior state have looked up.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::sieve::{Kept, Sift};

#[derive(Deserialize)]
pub(super) struct State {
    values: Option<StateValues>,
}

impl State {
    pub(super) fn list_images(self, images: &mut impl Extend<NamedImage>) {
        if let Some(values) = self.values {
            values.root_module.list_images(images);
        }
    }
}

#[derive(Deserialize)]
struct StateValues {
    root_module: StateModule,
}

#[derive(Deserialize)]
struct StateModule {
    resources: Option<Kept<StateResource>>,
    child_modules: Option<Kept<StateModule>>,
}

/// An image's ID, and the name or SSM path by which a data source found it.
type NamedImage = (String, String);

impl StateModule {
    fn list_images(self, images: &mut impl Extend<NamedImage>) {
        images.extend(self.resources.into_iter().flat_map(|kept| kept.items));
        images.extend(self.child_modules.into_iter().flat_map(|kept| kept.items).flatten());
    }
}

impl Sift for StateModule {
    type Wanted = Vec<NamedImage>;

    fn sift(self) -> serde_json::Result<Option<(Self::Wanted, usize)>> {
        let mut images = Vec::new();
        self.list_images(&mut images);
        let size = images.iter().map(|(id, name)| id.len() + name.len()).sum();
        Ok((!images.is_empty()).then_some((images, size)))
    }
}

#[derive(Deserialize)]
struct StateResource {
    #[serde(rename = "type")]
    type_name: String,
    values: Option<Box<RawValue>>,
}

/// The attributes of `aws_ami` and `aws_ssm_parameter`.
#[derive(Deserialize)]
struct Lookup {
    name: Option<String>,
    image_id: Option<String>,
    value: Option<String>,
    insecure_value: Option<String>,
}

impl Sift for StateResource {
    type Wanted = NamedImage;

    fn sift(self) -> serde_json::Result<Option<(NamedImage, usize)>> {
        let is_lookup = ["aws_ami", "aws_ssm_parameter"].contains(&self.type_name.as_str());
        let Some(values) = self.values.filter(|_| is_lookup) else { return Ok(None) };
        let Lookup { name, image_id, value, insecure_value } = serde_json::from_str(values.get())?;
        let id = image_id.or(value).or(insecure_value).filter(|id| id.starts_with("ami-"));
        Ok(id.zip(name).map(|image| (image, values.get().len())))
    }
}
