//! Opens each chart once.

use std::{
    cell::{Cell, OnceCell},
    collections::HashMap,
    rc::Rc,
};

use touchpaper_fleet::signs::Words;
use touchpaper_format::{Context, Description};
use touchpaper_lang_helm::{Chart, IsWanted};

use crate::{
    Deployment,
    releases::{Opened, Values, shows_signs, values_show_signs},
};

/// The charts that have been opened. Keep one for all releases, so that each chart is parsed once.
pub struct Charts<'s> {
    cx: Context<'s>,
    is_wanted: OnceCell<IsWanted>,
    opened: HashMap<String, Option<Rc<Opened<'s>>>>,
}

/// What shows that a template may print a node's object, its settings or its image.
fn wanted_words(cx: Context<'_>) -> IsWanted {
    let mut words = Vec::from(
        ["[settings", "settings.", "ottlerocket", "ottleRocket", "OTTLEROCKET"].map(String::from),
    );
    for kind in cx.formats.kinds() {
        let key = if kind.has_common_name { "kind: " } else { "" };
        words.extend([format!("{key}{}", kind.name), format!("{}/v", kind.group)]);
    }
    let words = Words::new(words);
    Rc::new(move |text| words.are_in(text))
}

impl<'s> Charts<'s> {
    /// None yet.
    pub fn new(cx: Context<'s>) -> Self {
        Self { cx, is_wanted: OnceCell::new(), opened: HashMap::new() }
    }

    /// The manifests of a release, or `None` if no chart lies where it says.
    ///
    /// The chart and the values files count as judged, so only its other values files make environments.
    pub fn deploy<'a>(&mut self, deployment: &Deployment<'a>) -> Option<Description<'a>>
    where
        's: 'a,
    {
        let opened = self.open(&deployment.chart)?;
        Some(opened.describe(self.cx, std::slice::from_ref(deployment), Values::All))
    }

    pub(crate) fn open(&mut self, folder: &str) -> Option<Rc<Opened<'s>>> {
        let cx = self.cx;
        let open = || {
            let chart = Chart::open(
                cx.files,
                cx.budget,
                folder,
                self.is_wanted.get_or_init(|| wanted_words(cx)).clone(),
            )?;
            let has_signs = chart.template_files().any(|file| shows_signs(cx, file.text()))
                || chart.defaults().any(|defaults| values_show_signs(cx, defaults));
            Some(Rc::new(Opened { chart, has_signs, is_explored: Cell::new(false) }))
        };
        self.opened.entry(folder.to_owned()).or_insert_with(open).clone()
    }
}
