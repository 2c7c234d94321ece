//! What the API server makes of the fields of Kubernetes' own kinds, so that two spellings of one
//! value are no change.

use serde_json::Value;

use crate::manifest::{Field, Kind, Object, Pointer, Quantity};

/// The ends of paths, each with a value that the server gives where a manifest has none.
const DEFAULTS: &str = "protocol=TCP dnsPolicy=ClusterFirst restartPolicy=Always \
    schedulerName=default-scheduler terminationGracePeriodSeconds=30 enableServiceLinks=true \
    terminationMessagePath=/dev/termination-log terminationMessagePolicy=File defaultMode=420 \
    fieldRef/apiVersion=v1 divisor=0 scheme=HTTP httpGet/path=/ Probe/timeoutSeconds=1 \
    periodSeconds=10 successThreshold=1 failureThreshold=3 expirationSeconds=3600 priority=0 \
    preemptionPolicy=PreemptLowerPriority replicas=1 revisionHistoryLimit=10 \
    progressDeadlineSeconds=600 trategy/type=RollingUpdate maxSurge=25% maxUnavailable=25% \
    updateStrategy/rollingUpdate/maxSurge=0 updateStrategy/rollingUpdate/maxUnavailable=1 \
    partition=0 podManagementPolicy=OrderedReady whenDeleted=Retain whenScaled=Retain \
    volumeMode=Filesystem backoffLimit=6 completions=1 parallelism=1 completionMode=NonIndexed \
    suspend=false manualSelector=false podReplacementPolicy=TerminatingOrFailed \
    concurrencyPolicy=Allow successfulJobsHistoryLimit=3 failedJobsHistoryLimit=1 minReplicas=1 \
    spec/type=ClusterIP sessionAffinity=None TrafficPolicy=Cluster ipFamilyPolicy=SingleStack \
    allocateLoadBalancerNodePorts=true /type=Opaque apiGroup=rbac.authorization.k8s.io \
    eclaimPolicy=Delete persistentVolumeReclaimPolicy=Retain volumeBindingMode=Immediate \
    failurePolicy=Fail matchPolicy=Equivalent reinvocationPolicy=Never scope=* service/port=443 \
    timeoutSeconds=10 conversion/strategy=None attachRequired=true podInfoOnMount=false \
    volumeLifecycleModes/0=Persistent fsGroupPolicy=ReadWriteOnceWithFSType \
    clientIP/timeoutSeconds=10800 requiresRepublish=false storageCapacity=false seLinuxMount=false";

/// The server fills these in too, with a value that depends on other things.
const DERIVED: &str = "imagePullPolicy clusterIP clusterIPs/0 clusterIPs/1 ipFamilies/0 \
    ipFamilies/1 nodePort healthCheckNodePort targetPort serviceAccount listKind singular \
    policyTypes/0 policyTypes/1 spec/finalizers/0";

/// The server cannot tell false or 0 in these from no value.
const ZERO_IS_UNSET: &str = "hostNetwork hostPID hostIPC hostPort readOnly stdin stdinOnce tty \
    initialDelaySeconds Probe/timeoutSeconds periodSeconds successThreshold failureThreshold \
    minReadySeconds paused publishNotReadyAddresses nodePort healthCheckNodePort targetPort \
    globalDefault insecureSkipTLSVerify unschedulable preserveUnknownFields deprecated nullable \
    uniqueItems exclusiveMinimum exclusiveMaximum embedded-resource int-or-string";

const TEMPLATES: &str = "/spec/volumeClaimTemplates";
const AMOUNTS: &str =
    "/resources/ /sizeLimit /divisor /hard/ /capacity/ /limits/ /overhead/ /target/";

pub fn is_default(kind: Kind, field: &Field) -> bool {
    let is_it = |(path, value): (&str, &str)| {
        field.pointer.as_str().ends_with(path) && field.text().is_some_and(|text| text == value)
    };
    let is_template_key = ["apiVersion", "kind"].contains(&&*field.key())
        && field.pointer.parent().and_then(Pointer::parent).is_some_and(|list| list == TEMPLATES);
    let selects_all =
        ["/webhooks/", "/spec/match"].iter().any(|it| field.pointer.as_str().starts_with(it))
            && field.key().ends_with("Selector")
            && !field.has_content();
    has_schema(kind, &field.pointer)
        && (is_template_key
            || field.key() == "emptyDir" && !field.has_content()
            || selects_all
            || DEFAULTS.split(' ').filter_map(|it| it.split_once('=')).any(is_it))
}

/// Whether `object` rules out the default that the server would otherwise give at `pointer`.
pub fn has_no_default(object: &Object, pointer: &Pointer) -> bool {
    let Some((parent, key)) = pointer.split_back() else { return false };
    let map = object.root().follow(parent);
    match key.encoded() {
        "completions" => map.get("parallelism").is_set(),
        "emptyDir" => map.children().count() > 1,
        "rollingUpdate" => map.get("type").str().is_some_and(|it| it != "RollingUpdate"),
        _ => false,
    }
}

/// Whether a controller puts this finalizer back as soon as it has gone.
pub fn is_restored(finalizer: &Value) -> bool {
    finalizer == "kubernetes.io/pvc-protection" || finalizer == "kubernetes.io/pv-protection"
}

pub fn is_derived(kind: Kind, pointer: &Pointer) -> bool {
    has_schema(kind, pointer) && ends_with_any(pointer, DERIVED)
}

/// Whether the server stores `field` as it would store no value at all.
pub fn is_unset(kind: Kind, field: &Field) -> bool {
    let (key, pointer) = (field.key(), &*field.pointer);
    match field.value {
        Value::Null => true,
        _ if kind.is_custom() && !pointer.as_str().starts_with("/metadata") => false,
        // An empty one of these selects everything, or chooses among alternatives.
        Value::Object(map) if map.is_empty() => {
            !(key == "emptyDir" || key.ends_with("elector") || key.parse::<usize>().is_ok())
                || key == "nodeSelector"
        }
        Value::String(text) if text.is_empty() => {
            has_schema(kind, pointer) && key != "storageClassName" && key.parse::<usize>().is_err()
        }
        value if *value == false || *value == 0 => ends_with_any(pointer, ZERO_IS_UNSET),
        _ => !field.has_content(),
    }
}

pub fn is_same(left: &Field, right: &Field) -> bool {
    let is_amount = || AMOUNTS.split(' ').any(|part| left.pointer.as_str().contains(part));
    left.value == right.value
        || left.value.as_f64().is_some_and(|number| Some(number) == right.value.as_f64())
        || (is_amount() && Quantity::of(left).is_some_and(|it| Some(it) == Quantity::of(right)))
}

/// Whether the keys of the map at `pointer` are the user's own, and no fields.
pub fn is_free_form(pointer: &Pointer) -> bool {
    ends_with_any(pointer, "abels nnotations /data Data /parameters /nodeSelector")
}

fn has_schema(kind: Kind, pointer: &Pointer) -> bool {
    !kind.is_custom() && !pointer.parent().is_some_and(is_free_form)
}

fn ends_with_any(pointer: &Pointer, ends: &str) -> bool {
    ends.split(' ').any(|end| pointer.as_str().ends_with(end))
}
