//! A GitOps repository that needs no program but Git.

use super::Sandbox;

pub const CLAIM: &str = "checkout/notes/claim.yaml";
const URL: &str = "https://git.example.test/platform.git";

/// The folder `checkout` has one commit. Its Application in `apps` has a PVC and a ConfigMap.
pub fn repository_with_an_app() -> Sandbox {
    let sandbox = Sandbox::new();
    let application = format!(
        "{{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {{name: notes, namespace: argocd}},
          spec: {{source: {{repoURL: '{URL}', path: notes}}, destination: {{name: in-cluster, namespace: shop}}}}}}"
    );
    let claim = "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: notes}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}\n";
    let settings = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: notes}\ndata: {a: one}\n";
    sandbox.write("checkout/apps/notes.yaml", format!("---\n{application}\n"));
    sandbox.write(CLAIM, claim).write("checkout/notes/settings.yaml", settings);
    let commit = format!(
        "git init -q -b main && git remote add origin {URL} && git add . &&
         git -c user.name=a -c user.email=a@example.test commit -qm first"
    );
    sandbox.command("sh -c").arg(commit).within("checkout").run().ok();
    sandbox
}
