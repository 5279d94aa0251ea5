//! Host and bootstrap containers.

use touchpaper_containers::{
    BootstrapContainer, BootstrapContainers, HostContainer, HostContainers,
};
use touchpaper_core::{Fault, Text, rules};
use touchpaper_fleet::Fact;
use touchpaper_format::{manifest::Map, options::Role};

use crate::{lowering::Lowering, mapping::OwnContainer};

const IMAGE: [&str; 2] = ["imageRepository", "imageTag"];

impl<'d> Lowering<'d> {
    /// The image of a mapping that has the two fields. It counts only if both are there.
    fn image_of(&mut self, map: Map<'d>) -> Option<Text<'d>> {
        match IMAGE.map(|field| self.fields.text(map, field)) {
            [Some(repository), Some(tag)] => return Some(repository.join(":", &tag)),
            [None, None] => {}
            [repository, _] => {
                let (given, lacking) =
                    if repository.is_some() { (IMAGE[0], IMAGE[1]) } else { (IMAGE[1], IMAGE[0]) };
                self.fields.no_effect(
                    map.entry(given)?,
                    &format!("without `{lacking}`"),
                    &format!("add `{lacking}`"),
                );
            }
        }
        None
    }

    pub(crate) fn image(&mut self, parent: Map<'d>, key: &str) -> Option<Text<'d>> {
        let map = self.fields.map(parent, key);
        self.fields.only(map, &IMAGE);
        match parent.get(key) {
            Some(placeholder) if map.0.is_none() => Some(Text::unknown(placeholder.span())),
            _ => self.image_of(map),
        }
    }

    pub(crate) fn host_containers(&mut self) {
        let (configuration, span) = (self.configuration, self.configuration_span());
        let with_image = |container: HostContainer<'d>, image: Option<Text<'d>>| {
            image.into_iter().fold(container, HostContainer::source)
        };
        let with_field = |own: OwnContainer<'d>, field, image| {
            let span = configuration.entry(field).map_or(span, |entry| entry.key().span());
            (Text::new(own.name, span), with_image(own.container, image))
        };

        let admin_image = self.image(configuration, "bottlerocketAdmin");
        let admin = OwnContainer::admin(self.ssh_keys());
        let bootstrap_image = self.image(configuration, "bottlerocketBootstrap").unwrap_or_else(|| {
            let fault = Fault::new(&rules::MISSING_VALUE, span, "there is no `bottlerocketBootstrap` image, so the bootstrap container has no `source` and the boot halts");
            self.fields.report(fault.key("bottlerocketBootstrap").help("give it an `imageRepository` and an `imageTag`").if_complete());
            Text::unknown(span)
        });
        let payload = Fact::BootstrapPayload
            .need(self.facts.payload_base64.as_deref(), &mut self.missing_facts);
        let bootstrap = OwnContainer::bootstrap(payload);
        let mut containers = vec![
            with_field(admin, "bottlerocketAdmin", admin_image),
            with_field(bootstrap, "bottlerocketBootstrap", Some(bootstrap_image)),
        ];
        if let Some(image) = self.image(configuration, "bottlerocketControl") {
            containers.push(with_field(
                OwnContainer::control(),
                "bottlerocketControl",
                Some(image),
            ));
        }

        const CUSTOM: &str = "bottlerocketCustomHostContainers";
        for item in self.fields.maps(configuration, CUSTOM) {
            let image = if self.is_v1beta1 {
                self.fields.only(item, &["name", "superpowered", "userData", "source"]);
                self.image(item, "source")
            } else {
                self.fields.only(item, &["name", "superpowered", "userData", IMAGE[0], IMAGE[1]]);
                self.image_of(item)
            };
            if item.get("superpowered").is_none() {
                self.fields.missing(item, "superpowered");
            }
            let superpowered = self
                .fields
                .boolean(item, "superpowered")
                .is_some_and(|(superpowered, _)| superpowered);
            let container = with_image(HostContainer::default().superpowered(superpowered), image);
            let container = self
                .fields
                .text(item, "userData")
                .into_iter()
                .fold(container, HostContainer::user_data_base64);
            containers.push((self.fields.required(item, "name"), container));
        }
        if let Some(entry) =
            configuration.filled(CUSTOM).filter(|_| self.is_v1beta1 && self.role != Role::Init)
        {
            self.defect(entry, "drops it from a v1beta1 `joinConfiguration`");
        }
        self.settings.add(containers.into_iter().collect::<HostContainers<'_>>());
    }

    fn ssh_keys(&mut self) -> Vec<Text<'d>> {
        let mut keys = Vec::new();
        for user in self.fields.maps(self.spec, "users") {
            self.fields.no_typos(user, &["sshAuthorizedKeys"]);
            let own = self.fields.texts(user, "sshAuthorizedKeys");
            let breaks_json = |key: &Text<'_>| {
                key.as_str().bytes().any(|byte| matches!(byte, ..0x20 | b'"' | b'\\'))
            };
            if let Some(entry) =
                user.entry("sshAuthorizedKeys").filter(|_| own.iter().any(breaks_json))
            {
                self.defect(entry, "does not escape a key's quote or line break, so the admin container gets invalid JSON");
            }
            keys.extend(own);
        }
        keys
    }

    pub(crate) fn bootstrap_containers(&mut self) {
        let items = self.fields.maps(self.configuration, "bottlerocketCustomBootstrapContainers");
        let container = |item: Map<'d>| {
            self.fields.only(item, &["name", "mode", "essential", "userData", IMAGE[0], IMAGE[1]]);
            let essential =
                self.fields.boolean(item, "essential").is_some_and(|(essential, _)| essential);
            let container =
                BootstrapContainer::new(self.fields.required(item, "mode")).essential(essential);
            let container =
                self.image_of(item).into_iter().fold(container, BootstrapContainer::source);
            let container = self
                .fields
                .text(item, "userData")
                .into_iter()
                .fold(container, BootstrapContainer::user_data_base64);
            (self.fields.required(item, "name"), container)
        };
        let containers: BootstrapContainers<'d> = items.into_iter().map(container).collect();
        self.settings.add(containers);
    }
}
