//! The guards of a StatefulSet's claims. The advice of each names the other.

use crate::findings::{About, Id};

pub const CLAIM_TEMPLATE: Id = Id::Guard(&About {
    name: "claim-template",
    summary: "The claim template of an existing StatefulSet or custom resource would change",
    explanation: "The API server rejects this for a StatefulSet. An operator fails, or ignores the change. \
        unclobber keeps the current class and labels, and prints the steps to migrate. It \
        accepts a larger size if the operator grows volumes, and their class allows that. If you have grown every PVC \
        yourself, it keeps the old size in the template. It refuses any other change of size.",
});

pub const LEFTOVER_CLAIM: Id = Id::Guard(&About {
    name: "leftover-claim",
    summary: "A new workload would reuse PVCs of another class",
    explanation: "A workload finds its PVCs by name, so it uses an old PVC even if its template asks for \
        another class. unclobber refuses that. It only warns if the workload already exists, or \
        would reach the PVCs only after scaling up. To keep the data, give the claim template \
        the class of the PVCs. Otherwise back them up, and delete them.",
});
