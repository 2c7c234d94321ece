//! The words that Helm, helm-diff and helm-secrets take.

/// Helm's flags that take no separate value, for the verbs that we guard. A test keeps it
/// current. The last are its logger's, which its help hides.
pub const SWITCHES: &str = "--atomic --cleanup-on-fail --create-namespace --debug --dependency-update \
    --devel --disable-openapi-validation --dry-run --enable-dns --force --force-conflicts \
    --force-replace --generate-name --help --hide-notes --hide-secret --include-crds \
    --insecure-skip-tls-verify --install --is-upgrade --kube-insecure-skip-tls-verify --no-hooks \
    --pass-credentials --plain-http --recreate-pods --release-name --render-subchart-notes \
    --replace --reset-then-reuse-values --reset-values --reuse-values --rollback-on-failure \
    --skip-crds --skip-schema-validation --skip-tests --take-ownership --validate --verify --wait \
    --wait-for-jobs --confirm --diff-only --detailed-exitcode --ignore-not-found --keep-history --quiet \
    --add-dir-header --alsologtostderr --logtostderr --one-output --skip-headers --skip-log-headers";
/// The flags with a value that Helm takes before its verb too, beside those for the cluster.
pub const GLOBAL: &str = "--burst-limit --color --colour --content-cache --namespace --qps \
    --registry-config --repository-cache --repository-config";

pub const SHORT_NAMES: [(char, &str); 12] = [
    ('a', "--api-versions"),
    ('C', "--context"),
    ('D', "--find-renames"),
    ('q', "--quiet"),
    ('c', "--config"),
    ('f', "--values"),
    ('g', "--generate-name"),
    ('h', "--help"),
    ('i', "--install"),
    ('l', "--labels"),
    ('n', "--namespace"),
    ('o', "--output"),
];

/// Flags that we have too, but that are Helm's here.
pub const SHARED: [&str; 6] =
    ["--namespace", "--kubeconfig", "--force-conflicts", "--take-ownership", "--help", "--version"];

/// Ours, which the wrapper works out for itself.
pub const FROM_HELM: &str = "--applier --applyset --prune-selector --argocd-app --context --field-manager --live-file \
    --max-age --release --second-render";

/// helm-diff's own, which `helm upgrade` does not take.
pub const DIFF_SWITCHES: &str = "--allow-unreleased --color --detailed-exitcode \
    --disable-validation --include-crds --include-tests --no-color --normalize-manifests --quiet \
    --show-secrets --show-secrets-decoded --strip-trailing-cr --suppress-secrets --three-way-merge";
pub const DIFF_OPTIONS: &str = "--api-versions --context --find-renames --kube-version --suppress --suppress-output-line-regex";

/// The commands of the three that apply no render and compare none with a release.
pub const HARMLESS: &str = "__complete completion create decrypt dep dependencies dependency dir \
    edit encrypt env fetch get help hist history inspect lint list local ls package plugin pull push \
    registry release repo revision rollback search show status test verify version";

pub fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}
