//! Images that can change between one pull and the next.

use super::pathways;
use super::report::Blame;
use crate::base::diagnostic::{Sink, codes};
use crate::ir::Workload;
use crate::ir::choices::Forbidden;
use crate::k8s::image;
use crate::k8s::view::{Cursor, PodSet, image_version};

pub fn check(pods: &PodSet, resolved: &Workload, sink: &mut Sink) {
    for container in pods.containers() {
        check_tag(container, resolved, sink);
    }
}

fn check_tag(container: Cursor, resolved: &Workload, sink: &mut Sink) {
    let image = container.get("image");
    let version = image_version(image.text());
    if version.is_some_and(|tag| tag != "latest") || image::check(image.text().trim()).is_err() {
        return;
    }
    // `pathways.version` cannot mend an image that a patch has replaced.
    let is_of_pathways = pathways::is_server(container, resolved) && !image.is_replaced();
    if let Some(ban) = resolved.policy.ban(Forbidden::FloatingTag) {
        let cure = if is_of_pathways { "set `pathways.version`" } else { "name a fixed tag or a digest" };
        image
            .report(sink, codes::AGAINST_POLICY, "this cluster forbids `latest`, and images without a tag")
            .also(ban.span, "the rule")
            .help(cure);
    } else if is_of_pathways {
        image
            .report(
                sink,
                codes::FLOATING_PATHWAYS_TAG,
                "the Pathways images are `latest`, which can change between restarts",
            )
            .help("each release suits one JAX version; name yours, as in `version = \"jax-0.12.0\"`");
    } else {
        image
            .report(sink, codes::FLOATING_TAG, "`latest` can change between one pull and the next")
            .label(if version.is_none() { "no tag means `latest`" } else { "" })
            .help("name a fixed tag or a digest, so that every host runs one build");
    }
}
