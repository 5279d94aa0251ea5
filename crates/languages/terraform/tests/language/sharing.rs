//! A module that several jobs use.

use std::{collections::BTreeMap, path::PathBuf, ptr};

use touchpaper_files::{Dependency, Reader, SharedFiles};
use touchpaper_lang_terraform::Modules;

#[test]
fn it_is_parsed_once_and_each_job_depends_on_it() {
    let code = |name: &str| (PathBuf::from(name), b"variable \"a\" {}\n".to_vec());
    let files = BTreeMap::from(["both/a.tf", "half/a.tf", "half/b.tf"].map(code));
    let shared = SharedFiles::new(["both/a.tf".into(), "half/a.tf".into()].into());
    let sources = [shared.sources(), shared.sources()];
    sources[1].add("another.tf", "");
    let readers = sources.each_ref().map(|own| Reader::new(&files, own).sharing(&shared));
    {
        let [first, second] = readers.each_ref().map(Modules::new);
        assert!(ptr::eq(first.in_folder("both"), second.in_folder("both")));
        let place = first.in_folder("both").files[0].span(0..8);
        assert_eq!(sources[1].text_at(place), Some("variable"));

        assert!(!ptr::eq(first.in_folder("half"), second.in_folder("half")));
        assert_eq!(second.in_folder("half").files.len(), 2);
    }
    let asked = Dependency::Content("both/a.tf".into());
    for reader in readers {
        assert_eq!(reader.into_dependencies().answers[&asked], asked.answer(&files));
    }
}
