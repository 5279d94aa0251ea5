//! A boot log among the named files says which image the others are to be checked for.

use touchpaper_core::{Target, Variants};
use touchpaper_files::path::path_of;
use touchpaper_format_console::Boot;

use super::survey::Survey;

impl Survey {
    pub(super) fn learn_from_logs(&mut self) {
        let mut boots = Vec::new();
        for name in &self.named {
            let bytes = self.files.read(path_of(name)).unwrap_or_default();
            if let Some(boot) = Boot::of_log(name, &bytes) {
                self.logs.push(name.clone());
                boots.push(boot);
            }
        }
        let Some(first) = boots.first() else { return };
        // A folder holds other node groups too, which the log says nothing of.
        if self.named.len() == boots.len() || !self.folders.is_empty() {
            self.notes.extend(boots.iter().map(how_to_get_the_user_data));
        } else if boots.iter().any(|boot| boot.target != first.target) {
            self.notes.push("the logs are of different images, so neither is the target".into());
        } else if first.target != Target::default() {
            let options = &mut self.compiler.options;
            options.target = options.target.or(first.target);
        }
    }
}

fn how_to_get_the_user_data(boot: &Boot) -> String {
    const THEN: &str = "name it beside the log, and it is checked for the image that booted";
    if !boot.target.variants().overlaps(Variants::AWS) {
        return format!("if you have the machine's user data, {THEN}");
    }
    let instance = boot.instance.as_deref().unwrap_or("ID");
    format!(
        "fetch the user data with `aws ec2 describe-instance-attribute --instance-id {instance} \
         --attribute userData > user-data.json`; {THEN}"
    )
}
