//! One list of taints that feeds both EKS and the user data, which spell an effect differently.

use touchpaper_core::{Fault, Sources, Span, rules::INVALID_VALUE};
use touchpaper_fleet::{NodeGroup, UserData};
use touchpaper_format_aws::EFFECTS;
use touchpaper_lang_terraform::{Term, parts};
use touchpaper_syntax::template::{self, Part};

/// Reports each effect of `taints` that is put into `node-taints` as EKS spells it. The usual help,
/// to respell the value, would break the group. The rest of the text is judged as if it were mended.
pub(super) fn check_shared_effects(
    sources: &Sources,
    group: &mut NodeGroup<'_>,
    taints: &Term<'_>,
) {
    let UserData::Written(written) = &mut group.user_data else { return };
    let places = EFFECTS.map(|(in_eks, _)| place_of(taints, in_eks));
    if places == [None; 3] || !template::outline(&written.parts).contains("node-taints") {
        return;
    }
    let mut follows_colon = false;
    written.parts = parts::rewrite(&written.parts, &mut |text, marker, part| {
        let is_put_in = follows_colon && matches!(part, Part::Text(_, _, None));
        follows_colon = text.ends_with(':');
        let shared = EFFECTS.into_iter().zip(places).find(|((in_eks, _), _)| *in_eks == text);
        let Some(((in_eks, in_kubelet), Some(place))) = shared.filter(|_| is_put_in) else {
            return vec![part.clone()];
        };
        let file = sources.file_of(place).map_or("", |file| file.name());
        let message = format!("kubelet refuses the effect `{in_eks}`, so the node never joins");
        let help = format!(
            "leave it as it is in {file}, where EKS needs this spelling for the group's taints; make \
             `{in_kubelet}` of it here, or drop these lines, since EKS adds those taints itself"
        );
        let fault = Fault::new(&INVALID_VALUE, sources.resolve(marker), message);
        let fault = fault.key("settings.kubernetes.node-taints").related(place, "it is written");
        group.diagnostics.report(fault.help(help));
        vec![parts::supplied(in_kubelet, marker)]
    });
}

/// Where `word` is written within `term`.
fn place_of(term: &Term<'_>, word: &str) -> Option<Span> {
    if term.constant().is_some_and(|own| own == word) {
        return Some(term.span);
    }
    term.shape.children().find_map(|inner| place_of(inner, word))
}
