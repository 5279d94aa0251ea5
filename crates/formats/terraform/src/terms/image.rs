//! Which operating system, variant and release an argument chooses.

use touchpaper_core::{Fingerprint, Sources, Span, Variants};
use touchpaper_fleet::{Digest, Image, System, signs::mentions_bottlerocket};
use touchpaper_lang_terraform::{Shape, Term};
use touchpaper_syntax::template;

use super::value::digest;

/// An image of which nothing is known but its system.
pub(crate) fn of_system(system: System, span: Span) -> Image {
    Image::among(system, Variants::AWS, span)
}

/// What holds in every branch of `selector`. A default is no proof of another system, nor of a variant.
pub(crate) fn chosen(selector: &Term<'_>, read: impl Fn(&Term<'_>) -> Image) -> Image {
    let unknown = of_system(System::Unknown, selector.span);
    let mut images = Vec::new();
    for branch in selector.alternatives() {
        let image = read(&branch.term);
        images.push(match image.system {
            _ if !branch.term.conditions().is_empty() => unknown,
            System::Bottlerocket if branch.is_default => of_system(image.system, image.span),
            _ if branch.is_default => unknown,
            _ => image,
        });
    }
    images.into_iter().reduce(Image::common).unwrap_or(unknown)
}

/// The image that EKS picks for `ami_type`, given the versions of Kubernetes and of the release.
pub(crate) fn of_ami_type(
    ami_type: &Term<'_>,
    kubernetes: Option<&Term<'_>>,
    release: Option<&Term<'_>>,
) -> Image {
    // As a number, 1.30 has lost its zero.
    let kubernetes = kubernetes.filter(|version| version.as_parts().is_some());
    let [kubernetes, release] = [kubernetes, release].map(|term| term?.constant());
    chosen(ami_type, |name| {
        let written = name.as_parts().map(template::outline).unwrap_or_default();
        Image::of_ami_type(&written, kubernetes.as_deref(), release.as_deref(), name.span)
    })
}

/// The image with this `id`, by the SSM path, name or filters that it is found with.
pub(crate) fn of_id(id: &Term<'_>) -> Image {
    chosen(id, |id| {
        let images = names_in(id).into_iter().map(|(name, _)| Image::named(&name, id.span));
        let known = images.filter(|image| image.system != System::Unknown);
        known.reduce(Image::common).unwrap_or(of_system(System::Unknown, id.span))
    })
}

/// Whether any of the names that `term` is found with is Bottlerocket's.
pub(crate) fn may_be_bottlerocket(term: &Term<'_>) -> bool {
    names_in(term).iter().any(|(name, _)| mentions_bottlerocket(name))
}

/// AWS has another image under each public name, so a change to the name is certain to give one.
pub(crate) fn digest_of_lookup(sources: &Sources, term: &Term<'_>) -> Option<Digest> {
    let Shape::Lookup(sought) = &term.shape else { return None };
    let mut names = names_in(sought);
    names.retain(|(name, _)| mentions_bottlerocket(name));
    let [(name, written)] = &names[..] else { return None };
    let image = Image::named(name, Span::NONE);
    let is_exact = image.floats || image.target.stated_release().is_some();
    if !is_exact || !sought.conditions().is_empty() {
        return None;
    }
    let mut others = Fingerprint::of(image.floats);
    for leaf in leaves(sought).into_iter().filter(|leaf| leaf.span != written.span) {
        others = others.and(leaf.fingerprint(sources));
    }
    Some(digest(sources, written).and(Digest::unknown(others)))
}

fn leaves<'t, 's>(term: &'t Term<'s>) -> Vec<&'t Term<'s>> {
    let below: Vec<_> = term.shape.children().flat_map(leaves).collect();
    if below.is_empty() { vec![term] } else { below }
}

fn names_in<'t, 's>(term: &'t Term<'s>) -> Vec<(String, &'t Term<'s>)> {
    let name_of = |leaf: &'t Term<'s>| Some((template::outline(leaf.as_parts()?), leaf));
    leaves(term).into_iter().filter_map(name_of).collect()
}
