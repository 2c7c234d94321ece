# Every section of the first release, with the scalars that YAML's dialects read differently.
---
apiVersion: "unclobber/v1"
kind: Unclobber
metadata: {name: 1.10, anything: [on, ~]}
patches:
  - select: &db {kind: StatefulSet, name: db, group: null}
    merge: {spec: {revisionHistoryLimit: 010, paused: off, note: 1.10, gone: ~}}
  - select: *db
    json: [{op: add, path: /metadata/labels/y, value: "n"}]
namespaces:
  - name: ~
    labels: {on: off, n: y, 1.10: 1.10, 0x10: 0o7, t: True, a: null, b: , c: 1e3, d: 2024-01-01, e: !!str 5}
    annotations:
      folded: >
        one
        two
      tilde: ~
      under: 1_000
    remove:
    intoOperators: FALSE
services:
  - {name: "d?", exclude: {name: no}, annotations: {port: 0443}, optional: True}
storage:
  - {class: 123, onlyUnset: false}
env:
  - lift: ["*password*", y, 1.0]
    except: []
    checksum: plain
keep:
operators:
  - {group: example.test, kind: On, resizes: true}
  - {group: example.test, kind: Off, resizes: [spec.grows=yes]}
namespace: 123
live: {forceConflicts: false}
allow: []
