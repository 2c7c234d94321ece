use super::{rejection, stream};
use crate::support::cluster::Cluster;
use crate::support::*;

#[test]
#[ignore = "needs scripts/test"]
fn the_sidecar_patch_fits_argo_cds_install_manifests() {
    let sandbox = Sandbox::with(&["plugins"]);
    sandbox.write("install.yaml", stream("argo-cd-ha-install")).write(
        "kustomization.yaml",
        "resources: [install.yaml]\npatches: [{path: plugins/argocd/repo-server-patch.yaml}]",
    );
    let objects = read_by_kubectl(sandbox.command("kustomize build").run().ok()).unwrap();
    let server = find(&objects, "Deployment", "argocd-repo-server");
    let containers = server["spec"]["template"]["spec"]["containers"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(containers.iter().map(|container| &container["name"])),
        ["unclobber", "argocd-repo-server"]
    );
    assert_eq!(rejection(&Cluster::new(), std::slice::from_ref(server)), None);
}
